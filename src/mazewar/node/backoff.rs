//! Deciding whether repeats help. They do on a network that loses datagrams at random, but on a
//! line that is full they cause the very loss that calls for them.
//!
//! The two can be told apart only by trying. So all players repeat for a short round, and then all
//! back off and probe. Only a datagram that is lost while nobody repeats starts another round.

use std::time::{Duration, Instant};

const ROUND: Duration = Duration::from_secs(2);
/// Whoever starts a round sets the LOSS flag for this long: enough for all to hear it, and so
/// short that no flag is still on its way when the round ends.
const FLAG_FOR: Duration = Duration::from_millis(600);
/// The time for a full line to make room once the repeats have stopped.
const DRAIN_TIME: Duration = Duration::from_millis(400);
const PROBE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Clean,
    Repeating,
    /// Repeats have just stopped, and we wait to see whether the loss goes on without them.
    Probing,
}

#[derive(Debug)]
pub struct Backoff {
    flag_until: Instant,
    round_ends: Instant,
    /// When the last repeats stop, as far as we know: ours, or anybody's.
    repeats_end: Instant,
}

impl Backoff {
    pub fn new(now: Instant) -> Self {
        let past = now - 2 * PROBE;
        Self { flag_until: past, round_ends: past, repeats_end: past }
    }

    pub fn mode(&self, now: Instant) -> Mode {
        if now < self.round_ends {
            Mode::Repeating
        } else if now < self.repeats_end + PROBE {
            Mode::Probing
        } else {
            Mode::Clean
        }
    }

    pub fn sets_loss_flag(&self, now: Instant) -> bool {
        now < self.flag_until
    }

    /// We have missed a state of a peer that was last heard at `since`.
    pub fn note_loss(&mut self, since: Instant, now: Instant) {
        if self.mode(now) == Mode::Clean || self.repeats_end + DRAIN_TIME <= since {
            self.call_round(now);
        }
    }

    /// Starts a round, and asks everybody else to.
    pub fn call_round(&mut self, now: Instant) {
        self.flag_until = now + FLAG_FOR;
        self.start_round(now);
    }

    /// Hearing the flag does not set ours, or two players would keep each other busy for ever.
    pub fn note_loss_flag(&mut self, now: Instant) {
        if self.round_ends <= now {
            self.start_round(now);
        }
    }

    /// Somebody is repeating at this time.
    pub fn note_repeats(&mut self, when: Instant) {
        self.repeats_end = self.repeats_end.max(when);
    }

    fn start_round(&mut self, now: Instant) {
        self.round_ends = now + ROUND;
        self.note_repeats(self.round_ends);
    }
}
