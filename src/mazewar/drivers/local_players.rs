//! Everyone who plays or watches in one process, and their links to other processes.
//!
//! Like a node, this does no I/O and reads no clock, so the real loop and the simulator drive the
//! same code. Each wake-up is [`LocalPlayers::handle_datagram`] for all that has arrived, then
//! [`LocalPlayers::handle_timeout`], then [`LocalPlayers::poll_transmit`] until nothing is left.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::mazewar::{
    protocol::{
        links::{Links, Received, Transmit},
        node::{ChatBacklog, Newcomer, Node, Spectator},
        wire::Ticket,
    },
    robot::Robot,
    rules::{
        Pose,
        maze::Maze,
        player::{Name, bot_name},
    },
    view::{Event, Request},
};

/// How long a player who brought bots is taken to be looking for other people too.
const LOOKING_FOR: Duration = Duration::from_secs(10);

/// Who plays in this process.
#[derive(Clone, Debug)]
pub struct Lineup {
    /// `None` if the user takes no seat.
    pub name: Option<Name>,
    pub start: Option<Pose>,
    /// Whether a robot steers the player's own rat.
    pub is_robot: bool,
    pub bots: usize,
    pub robot_interval: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("the game is full: it has {0} players")]
pub struct GameFull(usize);

#[derive(Debug)]
pub struct LocalPlayers {
    /// The player's rat if there is one, and then the bots.
    rats: Vec<LocalRat>,
    first_bot: usize,
    /// It hears all that the rats hear and say.
    spectator: Option<Spectator>,
    links: Links,
    throttle: Throttle,
    started: Instant,
}

/// A rat's node, and the robot that steers it unless a person or a program does.
#[derive(Debug)]
pub struct LocalRat {
    pub node: Node,
    pub robot: Option<Robot>,
}

impl LocalRat {
    /// A user who steers along with a robot shares its top speed, so a step just after the robot's
    /// is dropped.
    fn handle_request(&mut self, now: Instant, request: Request) -> Result<(), ChatBacklog> {
        if self.robot.is_some() && matches!(request, Request::Command(it) if it.is_step()) {
            self.node.handle_timeout(now);
            if !self.node.view().step_delay.is_zero() {
                return Ok(());
            }
        }
        self.node.handle_request(now, request)
    }

    /// Lets time pass, and the robot take its turn if that is due.
    pub fn handle_timeout(&mut self, now: Instant) {
        let Self { node, robot } = self;
        node.handle_timeout(now);
        if let Some(robot) = robot.as_mut().filter(|robot| robot.next_turn() <= now)
            && let Some(command) = robot.take_turn(now, node.maze(), &node.view())
        {
            node.handle_command(now, command);
        }
    }
}

impl LocalPlayers {
    /// The ticket is the first rat's, and the others queue up behind it. The seed decides all chance.
    pub fn new(
        maze: &Maze,
        lineup: Lineup,
        links: Links,
        (Ticket(ticket), seed): (Ticket, u64),
        now: Instant,
    ) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut rat = |index: usize, name, start, is_robot: bool| {
            let ticket = Ticket(ticket + index as u64);
            let newcomer = Newcomer { name, start, ticket, seed: rng.random() };
            let robot = is_robot.then(|| Robot::new(lineup.robot_interval, rng.random(), now));
            LocalRat { node: Node::new(maze.clone(), newcomer, now), robot }
        };
        let player = lineup.name.map(|name| rat(0, name, lineup.start, lineup.is_robot));
        let first_bot = usize::from(player.is_some());
        let bots = (1..=lineup.bots).map(|n| rat(n, bot_name(n), None, true));
        let rats = player.into_iter().chain(bots).collect();
        let rest = if links.has_unicast() { Throttle::SHORT_REST } else { Throttle::REST };
        let throttle = Throttle::new(rest, now);
        Self { rats, first_bot, spectator: None, links, throttle, started: now }
    }

    pub fn add_spectator(&mut self, spectator: Spectator) {
        self.spectator = Some(spectator);
    }

    pub fn spectator(&mut self) -> Option<&mut Spectator> {
        self.spectator.as_mut()
    }

    /// The player's node. It panics if the lineup had no name.
    pub fn node(&self) -> &Node {
        &self.rats[..self.first_bot].first().expect("the user has a seat").node
    }

    pub fn links(&self) -> &Links {
        &self.links
    }

    /// Whether the user expects other people, and so should be told if none is heard.
    pub fn expects_others(&self, now: Instant) -> bool {
        self.rats[self.first_bot..].is_empty() || now < self.started + LOOKING_FOR
    }

    /// Those whom the player hears, and who do not hear the player.
    pub fn unheard_by(&self) -> impl Iterator<Item = &Name> {
        self.rats[..self.first_bot].iter().flat_map(|player| player.node.unheard_by())
    }

    /// It goes to the player's rat, or with no player to the first bot.
    pub fn handle_request(&mut self, now: Instant, request: Request) -> Result<(), ChatBacklog> {
        if let Some(rat) = self.rats.first_mut() {
            rat.handle_request(now, request)?;
            self.send_if_due(now, 0);
        }
        Ok(())
    }

    /// Hands the player's rat to a robot, or takes it back.
    #[cfg(test)]
    pub fn set_robot(&mut self, robot: Option<Robot>) {
        self.rats[0].robot = robot;
    }

    pub fn handle_datagram(&mut self, now: Instant, datagram: &Received) {
        self.throttle.count_datagram(now);
        if let Some(state) = self.links.handle_datagram(now, datagram) {
            self.deliver(now, datagram.arrived, &state);
        }
    }

    /// Lets time pass, and the robots take their turns.
    ///
    /// It can fail only in the first half second. The caller must then [`Self::leave`].
    pub fn handle_timeout(&mut self, now: Instant) -> Result<(), GameFull> {
        self.throttle.handle_timeout(now);
        self.links.handle_timeout(now);
        let first_bot = self.first_bot;
        if let Some(player) = self.rats[..first_bot].iter().find(|it| it.node.is_turned_away()) {
            return Err(GameFull(player.node.seats()));
        }
        let turned_away = self.rats.extract_if(first_bot.., |bot| bot.node.is_turned_away());
        let farewells: Vec<_> = turned_away.flat_map(|mut bot| bot.node.leave()).collect();
        for farewell in farewells {
            self.broadcast(now, &farewell);
        }
        // The user goes last, so that after a suspension they hear their bots before missing them.
        for index in (first_bot..self.rats.len()).chain(0..first_bot) {
            self.rats[index].handle_timeout(now);
            self.send_if_due(now, index);
        }
        if let Some(spectator) = &mut self.spectator {
            spectator.handle_timeout(now);
        }
        Ok(())
    }

    /// Queues everybody's farewells. Nothing but [`Self::poll_transmit`] may follow.
    pub fn leave(&mut self, now: Instant) {
        for farewell in self.rats.iter_mut().flat_map(|rat| rat.node.leave()) {
            self.links.send(now, &farewell);
        }
        self.links.leave(now);
    }

    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.links.poll_transmit()
    }

    /// The next thing that has happened to the player.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.rats[..self.first_bot].first_mut()?.node.poll_event()
    }

    /// Whether arriving datagrams should be left to wait for the deadline, which is then near.
    pub fn is_resting(&self) -> bool {
        self.throttle.resting_until.is_some()
    }

    /// The latest time for the next [`Self::handle_timeout`]. Every step of a missile is one.
    pub fn next_deadline(&self) -> Option<Instant> {
        let protocol = self.throttle.resting_until.or_else(|| {
            let nodes = self.rats.iter().map(|rat| rat.node.next_deadline());
            let spectator = self.spectator.as_ref().and_then(Spectator::next_deadline);
            nodes.chain(spectator).chain(self.links.next_deadline()).min()
        });
        let robots = self.rats.iter().filter_map(|rat| rat.robot.as_ref());
        robots.map(Robot::next_turn).chain(protocol).min()
    }

    fn send_if_due(&mut self, now: Instant, index: usize) {
        if let Some(state) = self.rats[index].node.poll_datagram() {
            self.broadcast(now, &state);
        }
    }

    /// The other local nodes get the state directly, so that bots play on whatever the network does.
    fn broadcast(&mut self, now: Instant, state: &[u8]) {
        self.links.send(now, state);
        self.throttle.count_datagram(now);
        self.deliver(now, now, state);
    }

    /// A node ignores its own states, so every one can be given every state.
    fn deliver(&mut self, now: Instant, arrived: Instant, state: &[u8]) {
        // An invalid datagram is no concern of theirs. `--sniff` explains it.
        for rat in &mut self.rats {
            let _ = rat.node.handle_datagram(now, arrived, state);
        }
        if let Some(spectator) = &mut self.spectator {
            let _ = spectator.handle_datagram(now, arrived, state);
        }
    }
}

/// Waking up costs more than reading a datagram, so a busy process rests while datagrams gather.
///
/// "Busy" is judged by a leaky bucket. A small game never fills it, and so is never delayed.
#[derive(Debug)]
struct Throttle {
    rest: Duration,
    /// When the bucket will have drained. Each datagram adds one [`Self::DRAIN_TIME`].
    empty_at: Instant,
    resting_until: Option<Instant>,
}

impl Throttle {
    const REST: Duration = Duration::from_millis(20);
    /// For a process that may be a relay, since the rests along a route add up.
    const SHORT_REST: Duration = Duration::from_millis(3);
    /// The bucket loses one datagram in this time.
    const DRAIN_TIME: Duration = Duration::from_millis(10);
    /// The bucket holds this many datagrams.
    const BURST: u32 = 24;

    fn new(rest: Duration, now: Instant) -> Self {
        Self { rest, empty_at: now, resting_until: None }
    }

    fn count_datagram(&mut self, now: Instant) {
        self.handle_timeout(now);
        let full = now + Self::DRAIN_TIME * Self::BURST;
        self.empty_at = full.min(self.empty_at.max(now) + Self::DRAIN_TIME);
        if self.empty_at == full {
            self.resting_until.get_or_insert(now + self.rest);
        }
    }

    fn handle_timeout(&mut self, now: Instant) {
        self.resting_until.take_if(|until| *until <= now);
    }
}
