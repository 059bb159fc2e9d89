//! Deciding whether repeats help. They do on a network that loses datagrams at random. On a
//! congested link they cause more loss, which triggers more repeats.
//!
//! The two can be told apart only by trying. So all players repeat for a round, and then all back
//! off and probe. Only a datagram that is lost while nobody repeats starts another round. The
//! longer the loss has lasted the longer the rounds, so a bad network is seldom probed.

use std::time::{Duration, Instant};

/// A player calls a round by setting the LOSS flag. The call lasts as long as the network has been
/// lossy so far, within these limits.
const SHORTEST_CALL: Duration = Duration::from_millis(600);
const LONGEST_CALL: Duration = Duration::from_secs(30);
/// A call ends early once its player has lost nothing for this long.
const LOSS_MEMORY: Duration = Duration::from_secs(5);
/// A round lasts this long after the LOSS flag was last set or heard.
const FLAG_MEMORY: Duration = Duration::from_millis(1400);
/// The time for a congested link's queue to empty once the repeats have stopped. Some routers
/// queue for a second.
const DRAIN_TIME: Duration = Duration::from_millis(1200);
/// Long enough for two players to notice 30% loss once the queue is empty, 99 times in 100.
const PROBE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossMode {
    Clean,
    Repeating,
    /// Repeats have just stopped, and we wait to see whether the loss goes on without them.
    Probing,
}

#[derive(Debug)]
pub struct Backoff {
    /// When the network was last [`LossMode::Clean`].
    lossy_since: Instant,
    /// The last loss during our own call.
    last_loss: Instant,
    call_ends: Instant,
    round_ends: Instant,
    /// When the last repeats stop, as far as we know: ours, or anybody's.
    repeats_end: Instant,
}

impl Backoff {
    pub fn new(now: Instant) -> Self {
        let past = now - 2 * PROBE;
        Self {
            lossy_since: past,
            last_loss: past,
            call_ends: past,
            round_ends: past,
            repeats_end: past,
        }
    }

    pub fn mode(&self, now: Instant) -> LossMode {
        if now < self.round_ends {
            LossMode::Repeating
        } else if now < self.repeats_end + PROBE {
            LossMode::Probing
        } else {
            LossMode::Clean
        }
    }

    pub fn sets_loss_flag(&self, now: Instant) -> bool {
        now < self.call_ends.min(self.last_loss + LOSS_MEMORY)
    }

    /// We have missed a state of a peer that was last heard at `since`.
    pub fn note_loss(&mut self, since: Instant, now: Instant) {
        if self.sets_loss_flag(now) {
            self.last_loss = now;
        } else if self.mode(now) == LossMode::Clean || self.repeats_end + DRAIN_TIME <= since {
            self.call_round(now);
            self.call_ends = self.call_ends.max(now + (now - self.lossy_since).min(LONGEST_CALL));
        }
    }

    /// Starts a short round, and asks everybody else to.
    pub fn call_round(&mut self, now: Instant) {
        self.note_loss_flag(now);
        self.last_loss = now;
        self.call_ends = self.call_ends.max(now + SHORTEST_CALL);
    }

    /// We have sent or heard the flag. Hearing it does not set ours, or two players would keep each
    /// other busy for ever.
    pub fn note_loss_flag(&mut self, now: Instant) {
        self.round_ends = self.round_ends.max(now + FLAG_MEMORY);
        self.note_repeats(now);
    }

    /// Somebody is repeating at this time.
    pub fn note_repeats(&mut self, now: Instant) {
        if self.repeats_end + PROBE <= now {
            self.lossy_since = now;
        }
        self.repeats_end = self.repeats_end.max(self.round_ends).max(now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How long each round lasts in three minutes, if a state is lost every 100 ms while `loses`.
    fn rounds(loses: impl Fn(LossMode) -> bool) -> Vec<Duration> {
        const STEP: Duration = Duration::from_millis(100);
        let start = Instant::now();
        let mut backoff = Backoff::new(start);
        backoff.note_loss(start, start);
        let step = |now| {
            if loses(backoff.mode(now)) {
                backoff.note_loss(now - STEP, now);
            }
            if backoff.sets_loss_flag(now) {
                backoff.note_loss_flag(now);
            }
            backoff.mode(now)
        };
        let modes: Vec<_> = (0..1800).map(|count| start + STEP * count).map(step).collect();
        let rounds = modes.split(|&mode| mode != LossMode::Repeating).filter(|it| !it.is_empty());
        rounds.map(|round| STEP * round.len() as u32).collect()
    }

    #[test]
    fn loss_that_stops_with_the_repeats_gets_one_round() {
        assert_eq!(rounds(|mode| mode == LossMode::Repeating).len(), 1);
    }

    #[test]
    fn loss_that_goes_on_gets_longer_rounds_up_to_a_limit() {
        let seconds: Vec<_> = rounds(|_| true).iter().map(Duration::as_secs).collect();
        assert_eq!(seconds[..6], [1, 4, 10, 21, 31, 31]);
    }
}
