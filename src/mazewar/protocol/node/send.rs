//! What a node sends, and when.

use std::time::Instant;

use super::{Node, backoff::LossMode, chat, pace::REPEAT_FOR};
use crate::mazewar::{
    protocol::{
        FAREWELL_COPIES,
        wire::{Claim, Extensions, Shot, State, Verdict},
    },
    rules::{Coat, Missile, Tally},
};

/// About how many datagrams a receiver's socket can hold.
const MAX_BURST: usize = 128;

impl Node {
    pub fn poll_datagram(&mut self) -> Option<Vec<u8>> {
        (self.next_send() <= self.now).then(|| self.next_state().encode())
    }

    /// The last datagrams to send. They hold any chat that is still waiting.
    pub fn leave(&mut self) -> Vec<Vec<u8>> {
        let wanted = if self.outbox.needs_more_copies() { chat::COPIES } else { FAREWELL_COPIES };
        let mut states = Vec::new();
        let mut is_last = false;
        while !is_last {
            let state = self.next_state();
            is_last = !self.outbox.skip_window();
            states.push(State { leaving: is_last, ..state }.encode());
        }
        let copies = wanted.min(MAX_BURST / states.len()).max(FAREWELL_COPIES);
        states.into_iter().flat_map(|state| vec![state; copies]).collect()
    }

    pub fn next_send(&self) -> Instant {
        let awaits_answer = self.joining.is_some() || self.claims_to_send().next().is_some();
        let must_repeat = awaits_answer
            || self.outbox.needs_more_copies()
            || self.verdict_to_repeat(self.pace.last_sent).is_some();
        self.pace.next_send(self.backoff.mode(self.pace.last_sent), must_repeat)
    }

    /// The victim asks until it hears the verdict, but the other players only overhear it.
    fn verdict_to_repeat(&self, now: Instant) -> Option<Verdict> {
        let (verdict, awarded) = self.last_award?;
        (self.backoff.mode(now) != LossMode::Clean && now < awarded + REPEAT_FOR).then_some(verdict)
    }

    /// A claim on a player who has gone waits, unsent, in case that player comes back.
    fn claims_to_send(&self) -> impl Iterator<Item = Claim> {
        self.ledger.open_claims().filter(|claim| self.knowledge.peers.get(claim.shooter).is_some())
    }

    fn next_state(&mut self) -> State {
        let now = self.now;
        self.sequence = self.sequence.wrapping_add(1);
        self.pace.note_sent(now);
        let loss = self.backoff.sets_loss_flag(now);
        if loss {
            self.backoff.note_loss_flag(now);
        }
        self.missiles.retain(|(_, missile)| !missile.has_expired(&self.knowledge.maze, now));
        if let Some(verdict) = self.verdict_to_repeat(now) {
            self.ledger.queue(verdict);
        }
        let shot = |&(number, Missile { origin, fired })| {
            let age_ms = (now - fired).as_millis().try_into().expect("it expires within 8 s");
            Shot { number, origin, age_ms }
        };
        State {
            id: self.me.id,
            sequence: self.sequence,
            maze: self.maze().fingerprint(),
            score: self.ledger.tally().score(),
            pose: self.pose,
            leaving: false,
            loss,
            repeating: self.backoff.mode(now) == LossMode::Repeating,
            name: self.me.name.clone(),
            joining: self.joining,
            shots: self.missiles.iter().map(shot).collect(),
            claims: self.claims_to_send().collect(),
            verdicts: self.ledger.take_verdicts(),
            extensions: self.next_extensions(),
        }
    }

    /// Each record is left out unless a peer may need it, so an idle state has none but its coat.
    fn next_extensions(&mut self) -> Extensions {
        let (now, tally, peers) = (self.now, self.ledger.tally(), &self.knowledge.peers);
        let reports = |id, ticket| {
            peers.get(id).is_some_and(|peer| peer.in_match == Some(ticket) && !peer.is_lagging(now))
        };
        // A returning player reports nothing yet, so that the others relay its old tally to it.
        let report = (!self.is_returning())
            .then(|| self.knowledge.matches.poll_report(self.me.id, reports, now));
        let is_tally_needed = self.tally_known_to_all != tally
            || (self.backoff.mode(now) == LossMode::Repeating && tally != Tally::default());
        self.tally_known_to_all = tally;
        Extensions {
            tally: is_tally_needed.then_some(tally),
            chat: self.outbox.poll(now),
            answers_contact: true,
            contacts: self.knowledge.peers.poll_contacts(now),
            coat: Some(self.me.coat).filter(|&coat| coat != Coat::default_for(self.me.id)),
            away: self.is_away,
            ..report.flatten().unwrap_or_default()
        }
    }
}
