//! Waking up costs more than reading a datagram, so a busy process rests while datagrams gather.

use std::time::{Duration, Instant};

/// "Busy" is judged by a leaky bucket. A small game never fills it, and so is never delayed.
#[derive(Debug)]
pub struct Throttle {
    rest: Duration,
    /// When the bucket will have drained. Each datagram adds one [`Self::DRAIN_TIME`].
    empty_at: Instant,
    pub resting_until: Option<Instant>,
}

impl Throttle {
    const REST: Duration = Duration::from_millis(20);
    /// For a process that may be a relay, since the rests along a route add up.
    const SHORT_REST: Duration = Duration::from_millis(3);
    /// The bucket loses one datagram in this time.
    const DRAIN_TIME: Duration = Duration::from_millis(10);
    /// The bucket holds this many datagrams.
    const BURST: u32 = 24;

    pub fn new(may_relay: bool, now: Instant) -> Self {
        let rest = if may_relay { Self::SHORT_REST } else { Self::REST };
        Self { rest, empty_at: now, resting_until: None }
    }

    pub fn count_datagram(&mut self, now: Instant) {
        self.handle_timeout(now);
        let full = now + Self::DRAIN_TIME * Self::BURST;
        self.empty_at = full.min(self.empty_at.max(now) + Self::DRAIN_TIME);
        if self.empty_at == full {
            self.resting_until.get_or_insert(now + self.rest);
        }
    }

    pub fn handle_timeout(&mut self, now: Instant) {
        self.resting_until.take_if(|until| *until <= now);
    }
}
