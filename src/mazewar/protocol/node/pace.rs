//! When to send: rarely on a clean network, and often enough to get through on a lossy one.

use std::time::{Duration, Instant};

use super::backoff::LossMode;

/// A change goes out at once, but a burst of changes shares datagrams.
const MIN_GAP: Duration = Duration::from_millis(10);
const REPEAT: Duration = Duration::from_millis(50);
/// At 30% loss, 25 of these in a row are lost about once in 10^13 tries, so loss drops no player.
const LOSSY_HEARTBEAT: Duration = Duration::from_millis(200);
/// Slower than a player moves, so that a link with room for the game has room for these too.
const PROBING_HEARTBEAT: Duration = Duration::from_millis(400);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Nine copies of a change: at 30% loss, all of 63 listeners get one 99.9% of the time.
pub const REPEAT_FOR: Duration = Duration::from_millis(400);

#[derive(Debug)]
pub struct Pace {
    pub last_sent: Instant,
    has_unsent_change: bool,
    owes_answer: bool,
    repeat_until: Instant,
    /// Our last change came after a pause, and no peer has changed since. During a probe only such
    /// a change is repeated, which keeps a quiet game reliable and adds nothing to a busy one.
    is_change_isolated: bool,
}

impl Pace {
    /// The first datagram is due at once.
    pub fn new(now: Instant) -> Self {
        let past = now - HEARTBEAT;
        Self {
            last_sent: past,
            has_unsent_change: true,
            owes_answer: false,
            repeat_until: past,
            is_change_isolated: false,
        }
    }

    pub fn note_change(&mut self, now: Instant) {
        self.has_unsent_change = true;
        self.is_change_isolated = self.repeat_until <= now;
        self.repeat_until = now + REPEAT_FOR;
    }

    pub fn note_peer_change(&mut self) {
        self.is_change_isolated = false;
    }

    /// Somebody waits for our next state.
    pub fn note_question(&mut self) {
        self.owes_answer = true;
    }

    pub fn note_sent(&mut self, now: Instant) {
        (self.last_sent, self.has_unsent_change, self.owes_answer) = (now, false, false);
    }

    /// `must_repeat` is for a state with something to deliver even if no loss has been seen.
    pub fn next_send(&self, mode: LossMode, must_repeat: bool) -> Instant {
        let (repeats_changes, heartbeat) = match mode {
            LossMode::Clean => (false, HEARTBEAT),
            LossMode::Repeating => (true, LOSSY_HEARTBEAT),
            LossMode::Probing => (self.is_change_isolated, PROBING_HEARTBEAT),
        };
        let repeats_change = repeats_changes && self.last_sent < self.repeat_until;
        let gap = if self.has_unsent_change {
            MIN_GAP
        } else if must_repeat || self.owes_answer || repeats_change {
            REPEAT
        } else {
            heartbeat
        };
        self.last_sent + gap
    }
}
