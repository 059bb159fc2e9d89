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
mod movement;
mod pace;
mod peers;
mod receive;
mod send;
mod snapshot;
mod spectator;
mod standings;
mod strangers;
mod tags;
mod teams;

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use self::{
    backoff::Backoff,
    chat::Outbox,
    knowledge::Knowledge,
    ledger::Ledger,
    pace::Pace,
    peers::{Peer, Rank},
};
pub use self::{
    chat::ChatBacklog,
    peers::{SEATS, seats},
    spectator::Spectator,
};
use super::wire::{Ticket, Verdict};
use crate::mazewar::{
    rules::{self, Coat, Id, MatchTerms, Maze, Missile, Name, Phase, Pose, Tally, Trail},
    view::{ChatLine, Event, Hit, Identity, Request},
};

pub const JOINING_FOR: Duration = Duration::from_millis(500);

/// Who is joining.
#[derive(Clone, Debug)]
pub struct Newcomer {
    pub name: Name,
    /// On the floor of the maze. `None` is anywhere.
    pub start: Option<Pose>,
    pub ticket: Ticket,
    /// That of a player who may have been here before. It gets its tally in the match back.
    pub id: Option<Id>,
    /// Decides where the rat appears, and the id if none is given.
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
    has_fixed_id: bool,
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
    wanted_match: Option<MatchTerms>,
    outbox: Outbox,

    pace: Pace,
    backoff: Backoff,
    sequence: u32,
    /// What every peer takes our tally to be, if nothing was lost. A new one takes it to be zero.
    tally_known_to_all: Tally,
}

impl Node {
    pub fn new(maze: Maze, newcomer: Newcomer, now: Instant) -> Self {
        let Newcomer { name, start, ticket, id: fixed_id, seed } = newcomer;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let id = fixed_id.unwrap_or_else(|| Id(rng.random_range(1..=u32::MAX)));
        // Peers ignore a state, a missile or a line of chat whose number they have already had from
        // this id. So, as in TCP, numbering starts from a clock that counts faster than we can.
        let last_number = fixed_id.map_or(0, |_| (ticket.0 / 10_000) as u32 & (u32::MAX >> 1));
        let anywhere = || rules::spawn(&maze, |_| false, &mut rng);
        let pose = start.or_else(anywhere).expect("every maze has room for one rat");
        Self {
            knowledge: Knowledge::new(maze, Some(id)),
            rng,
            started: (now, ticket),
            now,
            me: Identity { id, name, coat: Coat::default_for(id) },
            joining: Some(ticket),
            has_fixed_id: fixed_id.is_some(),
            pose,
            trail: Trail::new(pose.pos, now),
            last_step: None,
            is_away: false,
            missiles: Vec::new(),
            ledger: Ledger::after(last_number),
            last_hit: None,
            last_award: None,
            wanted_match: None,
            outbox: Outbox::after(last_number),
            pace: Pace::new(now),
            backoff: Backoff::new(now),
            sequence: last_number,
            tally_known_to_all: Tally::default(),
        }
    }

    /// The same player, joining again after it has left.
    pub fn rejoin(&mut self, now: Instant) -> Self {
        let (name, id, ticket) = (self.me.name.clone(), Some(self.me.id), self.ticket_at(now));
        let newcomer = Newcomer { name, start: None, ticket, id, seed: self.rng.random() };
        Self::new(self.maze().clone(), newcomer, now)
    }

    pub fn maze(&self) -> &Maze {
        &self.knowledge.maze
    }

    /// True if we are a newcomer and every seat is taken. The caller must then [`Self::leave`].
    pub fn is_turned_away(&self) -> bool {
        self.joining.is_some() && self.peers_ranked_ahead().count() >= seats(self.maze())
    }

    /// It takes effect at once. The caller keeps to the top speed, by `View::step_delay`.
    pub fn handle_request(&mut self, now: Instant, request: Request) -> Result<(), ChatBacklog> {
        match request {
            Request::Command(command) => self.handle_command(now, command),
            Request::Say(text) => {
                self.handle_timeout(now);
                let number = self.outbox.push(text.clone(), now)?;
                self.knowledge.add_chat(ChatLine { from: self.me.clone(), number, text });
                self.pace.note_change(now);
            }
            Request::CallMatch(terms) => {
                self.wanted_match = Some(terms);
                self.handle_timeout(now);
            }
            Request::SetAway(is_away) => {
                self.handle_timeout(now);
                self.set_away(is_away);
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
            let taken = self.peers_ranked_ahead().map(|peer| peer.who.coat);
            self.me.coat = Coat::least_used(taken, Coat::default_for(self.me.id));
        }
        if self.joining_ends().is_some_and(|end| end <= now) && !self.is_turned_away() {
            if self.is_returning()
                && let Some(row) = self.knowledge.matches.enter(&self.me)
            {
                self.ledger.restore(row.tally);
            }
            self.joining = None;
            self.pace.note_change(now);
        }
        self.call_wanted_match();
        self.follow_match();
        self.choose_team();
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

    fn call_wanted_match(&mut self) {
        if self.knowledge.matches.is_on(self.now) {
            self.wanted_match = None;
        } else if let Some(terms) = self.wanted_match.take_if(|_| self.joining.is_none()) {
            self.knowledge.matches.call(self.ticket_at(self.now), terms, self.now);
        }
    }

    fn ticket_at(&self, now: Instant) -> Ticket {
        let (started, Ticket(started_micros)) = self.started;
        Ticket(started_micros.wrapping_add((now - started).as_micros() as u64))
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

    fn peers_ranked_ahead(&self) -> impl Iterator<Item = &Peer> {
        let ours = Rank { joining: self.joining, id: self.me.id };
        self.knowledge.peers.iter().filter(move |peer| peer.rank() < ours)
    }

    /// Whether we are joining under an id that may have a tally in the match already.
    fn is_returning(&self) -> bool {
        self.has_fixed_id && self.joining.is_some()
    }

    fn joining_ends(&self) -> Option<Instant> {
        self.joining.map(|_| self.started.0 + JOINING_FOR)
    }
}
