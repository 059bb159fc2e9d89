//! One player's side of the protocol. It does no I/O and reads no clock: inputs are `handle_*`
//! and outputs are `poll_*`, so the real loop and the simulator drive the very same code.
//!
//! Every fact has one owner. A player alone says where its rat is, what it has scored, when it
//! was hit and whom its missiles tagged.
//!
//! A [`Node`] has a rat of its own, and `knowledge` of the others from what they send. A
//! [`Spectator`] has only that knowledge.

mod backoff;
mod chat;
mod contact;
mod knowledge;
mod ledger;
mod matches;
mod pace;
mod peers;
mod send;
mod snapshot;
mod spectator;
mod standings;
mod strangers;
mod tags;

use std::{
    mem,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use self::{
    backoff::Backoff,
    chat::Outbox,
    knowledge::Knowledge,
    ledger::Ledger,
    pace::Pace,
    peers::{Accepted, Peer, Rank},
};
pub use self::{chat::ChatBacklog, peers::SEATS, spectator::Spectator};
use super::wire::{DecodeError, State, Ticket, Verdict};
use crate::mazewar::{
    rules,
    rules::{
        Command, MatchLength, Missile, Phase, Pose, Schedule, Tally, Trail,
        maze::Maze,
        player::{Coat, Id, Name},
    },
    view::{ChatLine, ChatText, Event, Hit, Identity, Request},
};

pub const JOINING_FOR: Duration = Duration::from_millis(500);
/// A datagram that has waited longer than this was queued while we were not running.
const FRESH_FOR: Duration = Duration::from_millis(100);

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
    knowledge: Knowledge,
    rng: Xoshiro256PlusPlus,
    /// When we started, by the caller's clock and by the calendar.
    started: (Instant, Ticket),
    /// The latest time that we were told.
    now: Instant,

    me: Identity,
    /// Our ticket, for as long as we are a newcomer.
    joining: Option<Ticket>,
    pose: Pose,
    trail: Trail,
    last_step: Option<Instant>,
    is_away: bool,
    /// With their numbers, oldest first. Only the last can still be in flight.
    missiles: Vec<(u32, Missile)>,
    ledger: Ledger,
    last_hit: Option<Hit>,
    last_award: Option<(Verdict, Instant)>,
    /// A match to call as soon as we have finished joining.
    wanted_match: Option<MatchLength>,
    outbox: Outbox,

    pace: Pace,
    backoff: Backoff,
    sequence: u32,
    /// What every peer takes our tally to be, if nothing was lost. A new one takes it to be zero.
    tally_known_to_all: Tally,
}

impl Node {
    pub fn new(maze: Maze, Newcomer { name, start, ticket, seed }: Newcomer, now: Instant) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let id = Id(rng.random_range(1..=u32::MAX));
        let anywhere = || rules::spawn(&maze, |_| false, &mut rng);
        let pose = start.or_else(anywhere).expect("every maze has room for one rat");
        Self {
            knowledge: Knowledge::new(maze, Some(id)),
            rng,
            started: (now, ticket),
            now,
            me: Identity { id, name, coat: Coat::default_for(id) },
            joining: Some(ticket),
            pose,
            trail: Trail::new(pose.pos, now),
            last_step: None,
            is_away: false,
            missiles: Vec::new(),
            ledger: Ledger::default(),
            last_hit: None,
            last_award: None,
            wanted_match: None,
            outbox: Outbox::default(),
            pace: Pace::new(now),
            backoff: Backoff::new(now),
            sequence: 0,
            tally_known_to_all: Tally::default(),
        }
    }

    pub fn maze(&self) -> &Maze {
        &self.knowledge.maze
    }

    pub fn seats(&self) -> usize {
        self.maze().spawn_cells().take(SEATS).count()
    }

    /// True if we are a newcomer and every seat is taken. The caller must then [`Self::leave`].
    pub fn is_turned_away(&self) -> bool {
        self.joining.is_some() && self.peers_ranked_ahead().count() >= self.seats()
    }

    /// It takes effect at once. The caller keeps to the top speed, by `View::step_delay`.
    pub fn handle_request(&mut self, now: Instant, request: Request) -> Result<(), ChatBacklog> {
        match request {
            Request::Command(command) => self.handle_command(now, command),
            Request::Say(text) => {
                self.handle_timeout(now);
                self.say(text)?;
            }
            Request::CallMatch(length) => {
                self.wanted_match = Some(length);
                self.handle_timeout(now);
            }
            Request::SetAway(is_away) => {
                self.handle_timeout(now);
                self.set_away(is_away);
            }
        }
        Ok(())
    }

    pub fn handle_command(&mut self, now: Instant, command: Command) {
        self.now = now;
        self.set_away(false);
        self.follow_match();
        self.take_hits();
        if command == Command::Fire {
            return self.fire();
        }
        if command.is_step() {
            self.last_step = Some(now);
        }
        let is_taken = |pos| self.knowledge.peers.is_occupied(pos);
        self.move_to(rules::moved(self.maze(), self.pose, command, is_taken));
        self.take_hits();
    }

    /// `arrived` is when the datagram reached this machine, which is long ago after a suspension.
    pub fn handle_datagram(
        &mut self,
        now: Instant,
        arrived: Instant,
        datagram: &[u8],
    ) -> Result<(), DecodeError> {
        self.now = now;
        if let Some((state, accepted)) =
            self.knowledge.handle_datagram(now, arrived, datagram, self.joining)?
        {
            self.follow_match();
            self.react_to(&state, accepted, arrived);
            // An old state may be overruled by the next in the queue, so `handle_timeout` judges it.
            if now < arrived + FRESH_FOR {
                if state.pose.pos == self.pose.pos {
                    self.give_way();
                }
                self.take_hit_from(state.id);
            }
        }
        Ok(())
    }

    /// Call it after each batch of datagrams, and at [`Self::next_deadline`] if none comes.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.now = now;
        self.knowledge.handle_timeout(now);
        for peer in self.knowledge.peers.iter().filter(|peer| peer.is_lagging(now)) {
            self.backoff.note_loss(peer.heard, now);
        }
        if self.joining.is_some() {
            let taken = self.peers_ranked_ahead().map(|peer| peer.coat);
            self.me.coat = Coat::least_used(taken, Coat::default_for(self.me.id));
        }
        if self.joining_ends().is_some_and(|end| end <= now) && !self.is_turned_away() {
            self.joining = None;
            self.pace.note_change(now);
        }
        self.call_wanted_match();
        self.follow_match();
        self.give_way();
        self.take_hits();
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.knowledge.poll_event()
    }

    /// When something is to be sent, or the view changes by itself.
    pub fn next_deadline(&self) -> Instant {
        let step = self.missiles.last().and_then(|(_, it)| it.next_step(self.maze(), self.now));
        [step, self.joining_ends(), self.knowledge.next_deadline(self.now)]
            .into_iter()
            .flatten()
            .fold(self.next_send(), Instant::min)
    }

    fn say(&mut self, text: ChatText) -> Result<(), ChatBacklog> {
        let number = self.outbox.push(text.clone(), self.now)?;
        self.knowledge.add_chat(ChatLine { from: self.me.clone(), number, text });
        self.pace.note_change(self.now);
        Ok(())
    }

    /// A rat comes back to its cell, or to the nearest free one, where no earlier missile can count.
    fn set_away(&mut self, is_away: bool) {
        if mem::replace(&mut self.is_away, is_away) != is_away {
            let is_taken = |pos| self.knowledge.peers.is_occupied(pos);
            let free = rules::nearest_free(self.maze(), self.pose.pos, is_taken);
            self.pose.pos = free.unwrap_or(self.pose.pos);
            self.trail = Trail::new(self.pose.pos, self.now);
            self.pace.note_change(self.now);
        }
    }

    /// Acts on the parts of a peer's state that concern us.
    fn react_to(&mut self, state: &State, accepted: Accepted, arrived: Instant) {
        if state.loss {
            self.backoff.note_loss_flag(arrived);
        }
        if state.repeating {
            self.backoff.note_repeats(arrived);
        }
        match accepted.gap_since {
            Some(since) if accepted.was_playing => self.backoff.note_loss(since, arrived),
            // A player who comes back has missed far more than repeats can explain.
            Some(_) => self.backoff.call_round(arrived),
            None => {}
        }
        if accepted.has_changed {
            self.pace.note_peer_change();
        }
        if state.joining.is_some() {
            self.pace.note_question();
        }
        if state.joining.is_some() || !accepted.was_playing {
            self.tally_known_to_all = Tally::default();
        }
        for claim in &state.claims {
            if claim.shooter == self.me.id {
                self.judge(claim.number, state);
            }
        }
        for &verdict in &state.verdicts {
            self.accept_verdict(verdict, state);
        }
        if let Some(contact) = state.extensions.contacts.iter().find(|it| it.peer == self.me.id)
            && let Some(peer) = self.knowledge.peers.known_mut(state.id)
            && let Some(check) = &mut peer.contact
        {
            check.handle(contact.hearing, self.now);
        }
    }

    fn call_wanted_match(&mut self) {
        let matches = &mut self.knowledge.matches;
        if matches.is_on(self.now) {
            self.wanted_match = None;
        } else if let Some(length) = self.wanted_match.take_if(|_| self.joining.is_none()) {
            let (started, Ticket(started_micros)) = self.started;
            let ticket = started_micros.wrapping_add((self.now - started).as_micros() as u64);
            matches.call(Ticket(ticket), Schedule { called: self.now, length });
        }
    }

    /// Takes part in the match, when there is a new one or it enters a new phase.
    fn follow_match(&mut self) {
        let Some(phase) = self.knowledge.poll_phase(self.now) else { return };
        self.knowledge.matches.enter(&self.me);
        self.pace.note_change(self.now);
        if phase == Phase::Playing {
            self.ledger.start_match();
            self.missiles.clear();
            // A newcomer's place is fresh already, and may be one that its user chose.
            if self.joining.is_none() {
                self.respawn();
            }
        }
    }

    fn move_to(&mut self, pose: Pose) {
        if pose != self.pose {
            self.pose = pose;
            self.trail.move_to(pose.pos, self.now);
            self.pace.note_change(self.now);
        }
    }

    /// Puts the rat in a random free cell, where no earlier flight of a missile can count.
    fn respawn(&mut self) {
        let Knowledge { maze, peers, .. } = &self.knowledge;
        let is_taken = |pos| pos == self.pose.pos || peers.is_occupied(pos);
        self.pose = rules::spawn(maze, is_taken, &mut self.rng).unwrap_or(self.pose);
        self.trail = Trail::new(self.pose.pos, self.now);
        self.pace.note_change(self.now);
    }

    /// Steps aside if a peer that ranks ahead of us is in our cell.
    fn give_way(&mut self) {
        let Pose { pos, dir } = self.pose;
        let is_taken = |pos| self.knowledge.peers.is_occupied(pos);
        if !self.is_away
            && self.peers_ranked_ahead().any(|peer| peer.occupies(pos))
            && let Some(pos) = rules::nearest_free(self.maze(), pos, is_taken)
        {
            self.move_to(Pose { pos, dir });
        }
    }

    fn peers_ranked_ahead(&self) -> impl Iterator<Item = &Peer> {
        let ours = Rank { joining: self.joining, id: self.me.id };
        self.knowledge.peers.iter().filter(move |peer| peer.rank < ours)
    }

    fn joining_ends(&self) -> Option<Instant> {
        self.joining.map(|_| self.started.0 + JOINING_FOR)
    }
}
