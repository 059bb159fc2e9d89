//! When to send: rarely on a clean network, and often enough to get through on a lossy one.

use std::time::{Duration, Instant};

/// A change goes out at once, but a burst of changes shares datagrams.
const MIN_GAP: Duration = Duration::from_millis(10);
const REPEAT: Duration = Duration::from_millis(50);
/// At 30% loss, 25 of these in a row are lost about once in 10^13 tries, so nobody live is dropped.
const LOSSY_HEARTBEAT: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Nine copies of a change: at 30% loss, all of 63 listeners get one 99.9% of the time.
pub const REPEAT_FOR: Duration = Duration::from_millis(400);
/// How long one sign of loss counts.
const LOSS_MEMORY: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct Pace {
    last_sent: Instant,
    has_unsent_change: bool,
    owes_answer: bool,
    repeat_until: Instant,
    /// Until then we set the LOSS flag, because we missed a datagram ourselves.
    flag_loss_until: Instant,
    /// Until then we repeat ourselves, because we or somebody else missed one.
    lossy_until: Instant,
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
            flag_loss_until: past,
            lossy_until: past,
        }
    }

    pub fn note_change(&mut self, now: Instant) {
        self.has_unsent_change = true;
        self.repeat_until = now + REPEAT_FOR;
    }

    /// Somebody waits for our next state.
    pub fn note_question(&mut self) {
        self.owes_answer = true;
    }

    pub fn note_loss(&mut self, when: Instant) {
        self.flag_loss_until = self.flag_loss_until.max(when + LOSS_MEMORY);
        self.note_loss_flag(when);
    }

    /// Hearing the flag does not set ours, or two players would keep each other busy for ever.
    pub fn note_loss_flag(&mut self, when: Instant) {
        self.lossy_until = self.lossy_until.max(when + LOSS_MEMORY);
    }

    pub fn note_sent(&mut self, now: Instant) {
        (self.last_sent, self.has_unsent_change, self.owes_answer) = (now, false, false);
    }

    pub fn sets_loss_flag(&self, now: Instant) -> bool {
        now < self.flag_loss_until
    }

    pub fn is_lossy(&self, now: Instant) -> bool {
        now < self.lossy_until
    }

    /// `must_repeat` is for a state with something to deliver even if no loss has been seen.
    pub fn next_send(&self, must_repeat: bool) -> Instant {
        let is_lossy = self.is_lossy(self.last_sent);
        let repeats_change = is_lossy && self.last_sent < self.repeat_until;
        let gap = if self.has_unsent_change {
            MIN_GAP
        } else if must_repeat || self.owes_answer || repeats_change {
            REPEAT
        } else if is_lossy {
            LOSSY_HEARTBEAT
        } else {
            HEARTBEAT
        };
        self.last_sent + gap
    }
}
