//! Everyone who plays or watches in one process, and their links to other processes.
//!
//! Like a node, this does no I/O and reads no clock, so the real loop and the simulator drive the
//! same code. Each wake-up is [`LocalPlayers::handle_datagram`] for all that has arrived, then
//! [`LocalPlayers::handle_timeout`], then [`Links::poll_transmit`] until nothing is left.

use std::time::Instant;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{local_rats::LocalRats, throttle::Throttle};
use crate::mazewar::{
    protocol::{
        links::{Links, Received},
        node::{self, ChatBacklog, Newcomer, Node, Spectator},
        wire::Ticket,
    },
    robot::{Robot, RobotSettings},
    rules::{Id, Maze, Name, Pose, bot_name},
    view::{Event, Request},
};

/// Who plays in this process.
#[derive(Clone, Debug, Default)]
pub struct Lineup {
    /// `None` if the user takes no seat.
    pub name: Option<Name>,
    pub start: Option<Pose>,
    /// For a player who may leave and come back to the same match.
    pub id: Option<Id>,
    /// Whether a robot steers the player's own rat.
    pub is_robot: bool,
    pub bots: usize,
    /// Whether each other player after the first takes the place of a bot. It needs a spectator.
    pub bots_give_way: bool,
    pub robots: RobotSettings,
}

#[derive(Debug, thiserror::Error)]
#[error("the game is full: it has {0} players")]
pub struct GameFull(usize);

pub struct LocalPlayers {
    /// The player's rat if there is one, and then the bots.
    pub local: LocalRats,
    first_bot: usize,
    /// The bots that have given way to people, or `None` if they never do.
    displaced: Option<Vec<usize>>,
    pub links: Links,
    throttle: Throttle,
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
        let (mut local, mut rng) = (LocalRats::new(maze), Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut add = |number: usize, name, start, id, is_robot: bool| {
            let ticket = Ticket(ticket + number as u64);
            let newcomer = Newcomer { name, start, ticket, id, seed: rng.random() };
            let robot = is_robot.then(|| Robot::new(lineup.robots, rng.random(), now));
            local.add(newcomer, robot, now);
        };
        let first_bot = usize::from(lineup.name.is_some());
        if let Some(name) = lineup.name {
            add(0, name, lineup.start, lineup.id, lineup.is_robot);
        }
        for number in 1..=lineup.bots {
            add(number, bot_name(number), None, None, true);
        }
        let throttle = Throttle::new(links.has_unicast(), now);
        Self { local, first_bot, displaced: lineup.bots_give_way.then(Vec::new), links, throttle }
    }

    /// The user's node, if they have a seat.
    pub fn player(&self) -> Option<&Node> {
        self.local.rats[..self.first_bot].first().map(|rat| &rat.node)
    }

    /// Whether the user expects other people, and so should be told if none is heard.
    pub fn expects_others(&self) -> bool {
        self.local.rats.len() == self.first_bot
    }

    /// It goes to the player's rat, or with no player to the first bot.
    pub fn handle_request(&mut self, now: Instant, request: Request) -> Result<(), ChatBacklog> {
        let Some((index, rat)) = self.local.playing().next() else { return Ok(()) };
        // A user who steers along with a robot shares its top speed, so a step just after the
        // robot's is dropped.
        let is_step = matches!(request, Request::Command(it) if it.is_step());
        if rat.robot.is_none() || !is_step || rat.node.step_delay(now).is_zero() {
            self.local.handle_request(index, now, request)?;
            self.send(now);
        }
        Ok(())
    }

    pub fn handle_datagram(&mut self, now: Instant, datagram: &Received) {
        self.throttle.count_datagram(now);
        if let Some(state) = self.links.handle_datagram(now, datagram) {
            self.local.handle_datagram(now, datagram.arrived, &state);
        }
    }

    /// Lets time pass, and the robots take their turns.
    ///
    /// It can fail only in the first half second. The caller must then [`Self::leave`].
    pub fn handle_timeout(&mut self, now: Instant) -> Result<(), GameFull> {
        self.throttle.handle_timeout(now);
        self.links.handle_timeout(now);
        if let Some(player) = self.player().filter(|player| player.is_turned_away()) {
            return Err(GameFull(node::seats(player.maze())));
        }
        // The user goes last, so that after a suspension they hear their bots before dropping them.
        for index in (self.first_bot..self.local.rats.len()).chain(0..self.first_bot) {
            if index >= self.first_bot && self.local.rats[index].node.is_turned_away() {
                self.local.leave(index, now);
            }
            self.local.handle_timeout(index, now);
        }
        for (index, command) in self.local.poll_robots(now) {
            self.local.handle_command(index, now, command);
        }
        if let Some(spectator) = &mut self.local.spectator {
            spectator.handle_timeout(now);
        }
        self.give_way_to_people(now);
        self.send(now);
        Ok(())
    }

    /// Queues everybody's farewells. Nothing but [`Links::poll_transmit`] may follow.
    pub fn leave(&mut self, now: Instant) {
        for index in 0..self.local.rats.len() {
            self.local.leave(index, now);
        }
        self.send(now);
        self.links.leave(now);
    }

    /// The next thing that has happened to the player.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.local.rats[..self.first_bot].first_mut()?.node.poll_event()
    }

    /// Whether arriving datagrams should be left to wait for the deadline, which is then near.
    pub fn is_resting(&self) -> bool {
        self.throttle.resting_until.is_some()
    }

    /// The latest time for the next [`Self::handle_timeout`]. Every step of a missile is one.
    pub fn next_deadline(&self) -> Option<Instant> {
        let protocol = self.throttle.resting_until.or_else(|| {
            let nodes = self.local.playing().map(|(_, rat)| rat.node.next_deadline());
            let spectator = self.local.spectator.as_ref().and_then(Spectator::next_deadline);
            nodes.chain(spectator).chain(self.links.next_deadline()).min()
        });
        let robots = self.local.playing().filter_map(|(_, rat)| rat.robot.as_ref());
        robots.map(Robot::next_turn).chain(protocol).min()
    }

    /// Keeps one bot out of the game for each person after the first. With teams, a bot of the
    /// larger side goes, and one of the smaller side comes back, with the score that it had.
    fn give_way_to_people(&mut self, now: Instant) {
        let (Some(displaced), Some(spectator)) = (&mut self.displaced, &self.local.spectator)
        else {
            return;
        };
        let wanted = spectator.player_count().saturating_sub(self.local.playing().count() + 1);
        while displaced.len() != wanted {
            let everybody = self.local.spectator.iter().flat_map(|it| it.view().others);
            let teams: Vec<_> = everybody.map(|rat| rat.team).collect();
            let side_size = |&index: &usize| {
                let team = self.local.rats[index].node.view().my_rat().team;
                teams.iter().filter(|&&other| other == team).count()
            };
            if displaced.len() < wanted {
                let bots = self.local.playing().map(|it| it.0).filter(|&it| it >= self.first_bot);
                let Some(index) = bots.max_by_key(side_size) else { return };
                self.local.leave(index, now);
                displaced.push(index);
            } else if let Some(index) = displaced.iter().copied().rev().min_by_key(side_size) {
                displaced.retain(|&other| other != index);
                let rat = &mut self.local.rats[index];
                (rat.node, rat.has_left) = (rat.node.rejoin(now), false);
                self.local.handle_timeout(index, now);
            }
        }
    }

    fn send(&mut self, now: Instant) {
        for state in self.local.outgoing.drain(..) {
            self.links.send(now, &state);
            self.throttle.count_datagram(now);
        }
    }
}
