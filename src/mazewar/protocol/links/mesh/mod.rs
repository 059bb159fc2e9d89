//! Play by unicast. Every host links directly to all the others that it can reach, and asks a
//! neighbour to relay each player whom it does not hear.
//!
//! `handshake` makes the links, and `forwarding` moves the states over them.

mod forwarding;
mod handshake;

use std::{
    collections::{BTreeMap, VecDeque},
    net::SocketAddr,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

pub use self::handshake::{Joining, MismatchedHost};
use super::{
    Route, STALE_AFTER, Transmit,
    bridge::Audience,
    dials::Dials,
    message::{HostId, Message, Walls},
    neighbours::Neighbours,
    origins::{Origins, Source},
    validation::Validator,
};
use crate::mazewar::{protocol::FAREWELL_COPIES, rules::Maze};

/// Beyond this many unsent datagrams, further ones are lost.
const MAX_OUTBOX: usize = 8192;
/// How often a host that depends on a relay asks for rosters, in case there is a better route.
const ASK_EVERY: Duration = Duration::from_secs(5);

pub struct Mesh {
    host: HostId,
    pub maze: Maze,
    walls: Walls,
    rng: Xoshiro256PlusPlus,
    /// The addresses that the user gave.
    named: Vec<SocketAddr>,
    pub joining: Joining,
    /// Only named addresses are kept here, each until it sends us something that we can use.
    mismatched_hosts: BTreeMap<SocketAddr, MismatchedHost>,

    validator: Validator,
    dials: Dials,
    pub neighbours: Neighbours,
    origins: Origins,
    next_ask: Instant,
    pub audience: Audience,
    outbox: SendQueue,
}

impl Mesh {
    /// With addresses to join, it takes the maze of the game that it finds there.
    pub fn new(maze: &Maze, named: Vec<SocketAddr>, chance: ([u8; 32], u64), now: Instant) -> Self {
        let (secret, seed) = chance;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            host: HostId(rng.random()),
            maze: maze.clone(),
            walls: Walls::of(maze),
            rng,
            joining: if named.is_empty() { Joining::Done } else { Joining::Waiting },
            dials: Dials::new(now, &named),
            mismatched_hosts: BTreeMap::new(),
            named,
            validator: Validator::new(secret, now),
            neighbours: Neighbours::default(),
            origins: Origins::default(),
            next_ask: now + ASK_EVERY,
            audience: Audience::default(),
            outbox: SendQueue::default(),
        }
    }

    pub fn is_linked(&self, now: Instant) -> bool {
        self.neighbours.iter().any(|neighbour| neighbour.is_up(now))
    }

    /// Returns the state that the message carries, if it comes from a validated address.
    pub fn handle_message<'bytes>(
        &mut self,
        now: Instant,
        arrived: Instant,
        from: SocketAddr,
        message: &Message<'bytes>,
    ) -> Option<&'bytes [u8]> {
        // What queued up during a suspension says nothing about the network as it is now.
        let is_current = now < arrived + STALE_AFTER;
        if let Message::Hello(hello) = message {
            if is_current {
                self.handle_hello(now, from, hello);
            }
            return None;
        }
        let host = self.neighbours.at(from)?;
        if is_current {
            self.handle_from_neighbour(now, host, from, message);
        }
        message.state()
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        // Repairs come first, since a player who is found to be lost can make a HELLO due.
        self.send_due_repairs(now);
        self.send_due_hellos(now);
        self.bridge_due_states(now);
    }

    /// Tells the neighbours that we are going, so that they find other relays at once.
    pub fn leave(&mut self, now: Instant) {
        for (_, neighbour) in self.neighbours.up(now) {
            for _ in 0..FAREWELL_COPIES {
                self.outbox.send(neighbour.address(), &Message::Bye(self.host));
            }
        }
    }

    /// The next datagram to send, not yet sealed.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.outbox.0.pop_front()
    }

    /// `now` is the time of the latest call to [`Self::handle_timeout`].
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let deadlines = [
            self.dials.next_deadline(now),
            self.neighbours.next_deadline(now),
            self.origins.next_deadline(),
            self.depends_on_a_relay().then_some(self.next_ask),
            self.next_bridging(now),
        ];
        deadlines.into_iter().flatten().min()
    }

    fn handle_from_neighbour(
        &mut self,
        now: Instant,
        host: HostId,
        from: SocketAddr,
        message: &Message,
    ) {
        self.audience.note_linked(now);
        self.mismatched_hosts.remove(&from);
        if *message == Message::Bye(host) {
            self.neighbours.remove(now, host);
            self.next_ask = now;
            return;
        }
        let Some(neighbour) = self.neighbours.get_mut(host) else { return };
        neighbour.note_heard(now, from);
        neighbour.note_established(now);
        match *message {
            Message::Own(_, state) => self.handle_state(now, Source::Direct(host), state),
            Message::Relayed(_, state) => self.handle_state(now, Source::Relayed(host), state),
            Message::Ask => neighbour.roster_timer.note_disagreement(now),
            Message::Roster(ref entries) => self.handle_roster(now, host, from, entries),
            Message::Want(ref ids) => self.handle_want(host, ids),
            Message::Ping(_) | Message::Hello(_) | Message::Bye(_) => {}
        }
        // If it hears other players than we do, our roster shows it whom it is missing.
        if let Message::Own(theirs, _) | Message::Relayed(theirs, _) | Message::Ping(theirs) =
            message
            && *theirs != self.origins.digest()
            && let Some(neighbour) = self.neighbours.get_mut(host)
        {
            neighbour.roster_timer.note_disagreement(now);
        }
    }
}

#[derive(Debug, Default)]
struct SendQueue(VecDeque<Transmit>);

impl SendQueue {
    fn send(&mut self, to: SocketAddr, message: &Message) {
        self.push(Route::Unicast(to), message.encode());
    }

    fn push(&mut self, to: Route, bytes: Vec<u8>) {
        if self.0.len() < MAX_OUTBOX {
            self.0.push_back(Transmit { to, bytes });
        }
    }
}
