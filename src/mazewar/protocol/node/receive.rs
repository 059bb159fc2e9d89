//! What a node does about a peer's state, besides knowing it.

use std::time::{Duration, Instant};

use super::{Node, peers::Accepted};
use crate::mazewar::{
    protocol::wire::{Decoded, State},
    rules::Tally,
};

/// A datagram that has waited longer than this was queued while we were not running.
const FRESH_FOR: Duration = Duration::from_millis(100);

impl Node {
    /// Takes in what [`State::decode_for`] made of a datagram. One decoding serves many nodes.
    ///
    /// `arrived` is when the datagram reached this machine, which is long ago after a suspension.
    pub fn handle_state(&mut self, now: Instant, arrived: Instant, decoded: &Decoded) {
        self.now = now;
        let accepted = self.knowledge.handle_state(now, arrived, decoded, self.joining);
        let (Ok(state), Some(accepted)) = (decoded, accepted) else { return };
        self.follow_match();
        self.react_to(state, accepted, arrived);
        // An old state may be overruled by the next in the queue, so `handle_timeout` judges it.
        if now < arrived + FRESH_FOR {
            if state.pose.pos == self.pose.pos {
                self.give_way();
            }
            if !state.shots.is_empty() {
                self.take_hit_from(state.id);
            }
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
}
