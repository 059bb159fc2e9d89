//! One player's side of the protocol. It does no I/O and reads no clock: inputs are `handle_*`
//! and outputs are `poll_*`, so the real loop and the simulator drive the very same code.
//!
//! Every fact has one owner. A player alone says where its rat is, what it has scored, when it
//! was hit and whom its missiles tagged.

mod ledger;
mod pace;
mod peers;
mod snapshot;
mod strangers;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use self::{
    ledger::Ledger,
    pace::Pace,
    peers::{Arrival, Peer, Peers, Rank},
    strangers::Strangers,
};
use super::{
    maze::Maze,
    player::{Id, Name},
    rules::{self, Command, Missile, Pose, Trail},
    wire::{Claim, Rejection, Shot, State, Ticket},
    world::Event,
};

/// The most players that a newcomer will make a game, if the maze has room for them.
pub const SEATS: usize = 64;

const JOINING_FOR: Duration = Duration::from_millis(500);
/// A missile is announced this long after it met the wall, for those who missed its flight.
const LINGER: Duration = Duration::from_secs(1);
/// Nobody answers a farewell, so it is simply said several times.
const FAREWELLS: usize = 3;
const MAX_EVENTS: usize = 16;

/// Who is joining.
#[derive(Clone, Debug)]
pub struct Newcomer {
    pub name: Name,
    /// On the floor of the maze. `None` is anywhere.
    pub start: Option<Pose>,
    pub ticket: Ticket,
    /// Decides the id, and where the rat appears.
    pub seed: u64,
}

#[derive(Debug)]
pub struct Node {
    maze: Maze,
    rng: Xoshiro256PlusPlus,
    started: Instant,
    /// The latest time that we were told.
    now: Instant,

    rank: Rank,
    name: Name,
    pose: Pose,
    trail: Trail,
    /// With their numbers, oldest first. Only the last can still be in flight.
    missiles: Vec<(u32, Missile)>,
    ledger: Ledger,

    peers: Peers,
    strangers: Strangers,
    pace: Pace,
    sequence: u32,
    events: VecDeque<Event>,
}

impl Node {
    pub fn new(maze: Maze, Newcomer { name, start, ticket, seed }: Newcomer, now: Instant) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let id = Id(rng.random_range(1..=u32::MAX));
        let anywhere = || rules::spawn(&maze, |_| false, &mut rng);
        let pose = start.or_else(anywhere).expect("every maze has room for one rat");
        Self {
            maze,
            rng,
            started: now,
            now,
            rank: Rank { joining: Some(ticket), id },
            name,
            pose,
            trail: Trail::new(pose.pos, now),
            missiles: Vec::new(),
            ledger: Ledger::default(),
            peers: Peers::default(),
            strangers: Strangers::default(),
            pace: Pace::new(now),
            sequence: 0,
            events: VecDeque::new(),
        }
    }

    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    pub fn seats(&self) -> usize {
        self.maze.spawn_cells().take(SEATS).count()
    }

    /// True if we are a newcomer and every seat is taken. The caller must then [`Self::leave`].
    pub fn is_turned_away(&self) -> bool {
        let ahead = self.peers.iter().filter(|peer| peer.rank < self.rank);
        self.rank.joining.is_some() && ahead.count() >= self.seats()
    }

    pub fn handle_command(&mut self, now: Instant, command: Command) {
        self.now = now;
        self.take_hits();
        if command == Command::Fire {
            self.fire();
        } else {
            self.move_to(rules::moved(&self.maze, self.pose, command, |pos| {
                self.peers.occupy(pos)
            }));
            self.take_hits();
        }
    }

    pub fn handle_datagram(&mut self, now: Instant, datagram: &[u8]) -> Result<(), Rejection> {
        self.now = now;
        let state = State::decode_for(&self.maze, datagram)
            .inspect_err(|rejection| self.strangers.note(rejection, now))?;
        // Multicast brings our own datagrams back.
        if state.id != self.rank.id {
            self.hear(&state);
        }
        Ok(())
    }

    /// Call it after each batch of datagrams, and at [`Self::next_deadline`] if none comes.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.now = now;
        self.peers.expire(now);
        self.strangers.expire(now);
        if self.peers.iter().any(|peer| peer.is_lagging(now)) {
            self.pace.note_loss(now);
        }
        if self.joining_ends().is_some_and(|end| end <= now) && !self.is_turned_away() {
            self.rank.joining = None;
            self.pace.note_change(now);
        }
        self.give_way();
        self.take_hits();
    }

    pub fn poll_datagram(&mut self) -> Option<Vec<u8>> {
        (self.next_send() <= self.now).then(|| self.next_state().encode())
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When something is to be sent, or the world changes by itself.
    pub fn next_deadline(&self) -> Instant {
        let steps = self.all_missiles().map(|(_, missile)| missile.next_step(&self.maze, self.now));
        [self.joining_ends(), self.peers.next_deadline(self.now), self.strangers.next_deadline()]
            .into_iter()
            .chain(steps)
            .flatten()
            .fold(self.next_send(), Instant::min)
    }

    /// The last datagrams to send.
    pub fn leave(&mut self) -> Vec<Vec<u8>> {
        vec![State { leaving: true, ..self.next_state() }.encode(); FAREWELLS]
    }

    fn hear(&mut self, state: &State) {
        match self.peers.update(state, self.now) {
            Arrival::Ignored => return,
            Arrival::AfterGap => self.pace.note_loss(self.now),
            Arrival::InOrder => {}
        }
        if state.loss {
            self.pace.note_complaint(self.now);
        }
        if state.joining.is_some() {
            self.pace.note_question();
        }
        for &claim in &state.claims {
            if claim.shooter == self.rank.id {
                self.judge(claim.number, state);
            } else {
                self.peers.mark_claimed(claim);
            }
        }
        for verdict in &state.verdicts {
            let claim = Claim { shooter: state.id, number: verdict.number };
            if self.ledger.close(claim, verdict.victim == self.rank.id) {
                self.pace.note_change(self.now);
            }
        }
        self.give_way();
        // Other missiles wait for `handle_timeout`, so a datagram costs little in any crowd.
        if let Some(hit) = self.find_hit(self.peers.get(state.id)) {
            self.take_hit(hit);
        }
    }

    fn judge(&mut self, number: u32, claimant: &State) {
        self.pace.note_question();
        if self.ledger.judge(number, claimant.id) {
            self.missiles.retain(|&(fired, _)| fired != number);
            self.report(Event::Tagged(claimant.name.clone()));
        }
    }

    fn fire(&mut self) {
        let (maze, now) = (&self.maze, self.now);
        if self.missiles.iter().any(|(_, missile)| now < missile.meets_wall(maze)) {
            return;
        }
        self.missiles.retain(|(_, missile)| now < missile.meets_wall(maze) + LINGER);
        let (number, missile) = (self.ledger.fire(), Missile { origin: self.pose, fired: now });
        // One thrown at the wall before our nose costs its point, but never flies.
        if now < missile.meets_wall(maze) {
            self.missiles.push((number, missile));
        }
        self.pace.note_change(now);
    }

    fn move_to(&mut self, pose: Pose) {
        if pose != self.pose {
            self.pose = pose;
            self.trail.move_to(pose.pos, self.now);
            self.pace.note_change(self.now);
        }
    }

    /// Steps aside if somebody with a better right is in our cell.
    fn give_way(&mut self) {
        let Pose { pos, dir } = self.pose;
        if self.peers.iter().any(|peer| peer.pose.pos == pos && peer.rank < self.rank)
            && let Some(pos) = rules::nearest_free(&self.maze, pos, |pos| self.peers.occupy(pos))
        {
            self.move_to(Pose { pos, dir });
        }
    }

    fn take_hits(&mut self) {
        while let Some(hit) = self.find_hit(self.peers.iter()) {
            self.take_hit(hit);
        }
    }

    fn find_hit<'a>(&self, shooters: impl IntoIterator<Item = &'a Peer>) -> Option<(Claim, Name)> {
        let touches = |missile: &Missile| missile.has_touched(&self.maze, &self.trail, self.now);
        shooters.into_iter().find_map(|peer| {
            let (claim, _) = peer.missiles().find(|(_, missile)| touches(missile))?;
            Some((claim, peer.name.clone()))
        })
    }

    /// A hit rat reappears at once and settles the score afterwards, so it never waits on anyone.
    fn take_hit(&mut self, (claim, shooter): (Claim, Name)) {
        self.peers.mark_claimed(claim);
        self.ledger.open(claim);
        self.report(Event::TaggedBy(shooter));

        let is_taken = |pos| pos == self.pose.pos || self.peers.occupy(pos);
        self.pose = rules::spawn(&self.maze, is_taken, &mut self.rng).unwrap_or(self.pose);
        self.trail = Trail::new(self.pose.pos, self.now);
    }

    /// A tag is news for our player and for everyone else.
    fn report(&mut self, event: Event) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
        self.pace.note_change(self.now);
    }

    fn joining_ends(&self) -> Option<Instant> {
        self.rank.joining.map(|_| self.started + JOINING_FOR)
    }

    /// Ours and our peers', with their owners.
    fn all_missiles(&self) -> impl Iterator<Item = (Id, Missile)> {
        let theirs = self.peers.iter().flat_map(|peer| peer.missiles());
        let ours = self.missiles.iter().map(|&(_, missile)| (self.rank.id, missile));
        ours.chain(theirs.map(|(claim, missile)| (claim.shooter, missile)))
    }

    /// A claim on a player who has gone waits, unsent, in case that player comes back.
    fn claims_to_send(&self) -> impl Iterator<Item = Claim> {
        self.ledger.open_claims().filter(|claim| self.peers.get(claim.shooter).is_some())
    }

    fn next_send(&self) -> Instant {
        self.pace.next_send(self.rank.joining.is_some() || self.claims_to_send().next().is_some())
    }

    fn next_state(&mut self) -> State {
        self.sequence = self.sequence.wrapping_add(1);
        self.pace.note_sent(self.now);
        self.missiles.retain(|(_, missile)| self.now < missile.meets_wall(&self.maze) + LINGER);
        let shot = |&(number, Missile { origin, fired })| {
            // At most 31 cells and the linger: 7,200 ms.
            Shot { number, origin, age_ms: self.now.duration_since(fired).as_millis() as u16 }
        };
        State {
            id: self.rank.id,
            sequence: self.sequence,
            maze: self.maze.fingerprint(),
            score: self.ledger.tally().score(),
            pose: self.pose,
            leaving: false,
            loss: self.pace.is_complaining(self.now),
            name: self.name.clone(),
            joining: self.rank.joining,
            shots: self.missiles.iter().map(shot).collect(),
            claims: self.claims_to_send().collect(),
            verdicts: self.ledger.take_verdicts(),
        }
    }
}
