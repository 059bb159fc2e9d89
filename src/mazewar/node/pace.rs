//! When to send: rarely on a clean network, and often enough to get through on a lossy one.

use std::time::{Duration, Instant};

/// A change goes out at once, but a burst of changes shares datagrams.
const MIN_GAP: Duration = Duration::from_millis(10);
const REPEAT: Duration = Duration::from_millis(50);
/// At 30% loss, 25 of these in a row are lost about once in 10^13 tries, so nobody live is dropped.
const LOSSY_HEARTBEAT: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Nine copies of a change: at 30% loss, all of 63 listeners get one 99.9% of the time.
const REPEAT_FOR: Duration = Duration::from_millis(400);
/// How long one sign of loss counts.
const LOSS_MEMORY: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub struct Pace {
    last_sent: Instant,
    has_news: bool,
    owes_answer: bool,
    repeat_until: Instant,
    /// We lost something ourselves, and say so.
    complain_until: Instant,
    /// We lost something, or somebody complained.
    lossy_until: Instant,
}

impl Pace {
    /// The first datagram is due at once.
    pub fn new(now: Instant) -> Self {
        let past = now - HEARTBEAT;
        Self {
            last_sent: past,
            has_news: true,
            owes_answer: false,
            repeat_until: past,
            complain_until: past,
            lossy_until: past,
        }
    }

    pub fn note_change(&mut self, now: Instant) {
        self.has_news = true;
        self.repeat_until = now + REPEAT_FOR;
    }

    pub fn note_question(&mut self) {
        self.owes_answer = true;
    }

    pub fn note_loss(&mut self, now: Instant) {
        self.complain_until = now + LOSS_MEMORY;
        self.note_complaint(now);
    }

    /// A complaint is never passed on, or two players would keep each other busy for ever.
    pub fn note_complaint(&mut self, now: Instant) {
        self.lossy_until = now + LOSS_MEMORY;
    }

    pub fn note_sent(&mut self, now: Instant) {
        (self.last_sent, self.has_news, self.owes_answer) = (now, false, false);
    }

    pub fn is_complaining(&self, now: Instant) -> bool {
        now < self.complain_until
    }

    pub fn next_send(&self, awaits_answer: bool) -> Instant {
        let is_lossy = self.last_sent < self.lossy_until;
        let is_repeating = is_lossy && self.last_sent < self.repeat_until;
        let gap = if self.has_news {
            MIN_GAP
        } else if awaits_answer || self.owes_answer || is_repeating {
            REPEAT
        } else if is_lossy {
            LOSSY_HEARTBEAT
        } else {
            HEARTBEAT
        };
        self.last_sent + gap
    }
}
