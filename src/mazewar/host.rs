//! Everyone who plays in one process: the player, its bots, and their links to other processes.
//!
//! Like a node, the host does no I/O and reads no clock, so the real loop and the simulator drive
//! the same code. Each wake-up is [`Host::handle_datagram`] for all that has arrived, then
//! [`Host::handle_timeout`], then [`Host::poll_transmit`] until there is nothing left to send.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{
    links::{Links, Received, Transmit},
    maze::Maze,
    node::{Newcomer, Node},
    player::Name,
    robot::Robot,
    rules::Pose,
    wire::Ticket,
    world::Event,
};

// Indices into `Host::rats`.
const PLAYER: usize = 0;
const FIRST_BOT: usize = 1;

/// How long a player who brought bots is taken to be looking for other people too.
const LOOKING_FOR: Duration = Duration::from_secs(10);

/// Who plays in this process.
#[derive(Clone, Debug)]
pub struct Lineup {
    pub name: Name,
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
pub struct Host {
    rats: Vec<LocalRat>,
    links: Links,
    throttle: Throttle,
    started: Instant,
}

/// A rat's node, and the robot that steers it unless a person or a script does.
#[derive(Debug)]
struct LocalRat {
    node: Node,
    robot: Option<Robot>,
}

impl Host {
    /// The ticket is the player's, and the bots queue up behind it. The seed decides all chance.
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
        let mut rats = vec![rat(PLAYER, lineup.name, lineup.start, lineup.is_robot)];
        rats.extend((1..=lineup.bots).map(|n| rat(n, Name::numbered("bot", n), None, true)));
        let rest = if links.has_unicast() { Throttle::SHORT_REST } else { Throttle::REST };
        Self { rats, links, throttle: Throttle::new(rest, now), started: now }
    }

    /// The player's node.
    pub fn node(&self) -> &Node {
        &self.rats[PLAYER].node
    }

    pub fn links(&self) -> &Links {
        &self.links
    }

    /// Whether the player expects other people, and so should be told if none is heard.
    pub fn expects_others(&self, now: Instant) -> bool {
        self.rats[FIRST_BOT..].is_empty() || now < self.started + LOOKING_FOR
    }

    /// Does something to the player's node, such as giving it a command, and tells the others.
    pub fn act<T>(&mut self, now: Instant, action: impl FnOnce(&mut Node, Instant) -> T) -> T {
        let outcome = action(&mut self.rats[PLAYER].node, now);
        self.send_if_due(now, PLAYER);
        outcome
    }

    /// Hands the player's rat to a robot, or takes it back.
    #[cfg(test)]
    pub fn set_robot(&mut self, robot: Option<Robot>) {
        self.rats[PLAYER].robot = robot;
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
        if self.node().is_turned_away() {
            return Err(GameFull(self.node().seats()));
        }
        let turned_away = self.rats.extract_if(FIRST_BOT.., |bot| bot.node.is_turned_away());
        let farewells: Vec<_> = turned_away.flat_map(|mut bot| bot.node.leave()).collect();
        for farewell in farewells {
            self.broadcast(now, &farewell);
        }
        // The player goes last, so that after a suspension it hears its bots before it misses them.
        for index in (FIRST_BOT..self.rats.len()).chain([PLAYER]) {
            let LocalRat { node, robot } = &mut self.rats[index];
            node.handle_timeout(now);
            if let Some(robot) = robot {
                robot.play(node, now);
            }
            self.send_if_due(now, index);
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
        self.rats[PLAYER].node.poll_event()
    }

    /// Whether arriving datagrams should be left to wait for the deadline, which is then near.
    pub fn is_resting(&self) -> bool {
        self.throttle.resting_until.is_some()
    }

    /// The latest time for the next [`Self::handle_timeout`]. Every step of a missile is one.
    pub fn next_deadline(&self) -> Instant {
        let protocol = self.throttle.resting_until.unwrap_or_else(|| {
            let bots = self.rats[FIRST_BOT..].iter().map(|bot| bot.node.next_deadline());
            bots.chain(self.links.next_deadline()).fold(self.node().next_deadline(), Instant::min)
        });
        let robots = self.rats.iter().filter_map(|rat| rat.robot.as_ref());
        robots.map(Robot::next_turn).fold(protocol, Instant::min)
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
        for rat in &mut self.rats {
            // An invalid datagram is no concern of a player's. `--sniff` explains it.
            let _ = rat.node.handle_datagram(now, arrived, state);
        }
    }
}

/// Waking up costs more than reading a datagram, so a busy host rests while datagrams gather.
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
    /// For a host that may be a relay, since the rests along a route add up.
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
