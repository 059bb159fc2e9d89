//! A line of limited capacity, which loses what it cannot carry.

use std::time::{Duration, Instant};

use super::Who;

/// The IP and UDP headers, which take up the line too.
pub const HEADER_BYTES: usize = 28;

/// What becomes of a datagram while the line is busy. Each has the longest backlog that it allows.
#[derive(Clone, Copy, Debug)]
pub enum Overflow {
    /// It waits its turn, as in a router.
    Queue(Duration),
    /// It passes at once and is paid for later, as in a firewall's token bucket.
    Police(Duration),
}

pub struct Bottleneck {
    /// All that these send shares the line.
    senders: Vec<Who>,
    bytes_per_second: f64,
    overflow: Overflow,
    busy_until: Option<Instant>,
}

impl Bottleneck {
    pub fn new(senders: &[Who], bytes_per_second: f64, overflow: Overflow) -> Self {
        Self { senders: senders.to_vec(), bytes_per_second, overflow, busy_until: None }
    }

    /// When the datagram leaves the line, unless it is lost.
    pub fn admit(&mut self, now: Instant, from: Who, length: usize) -> Option<Instant> {
        if !self.senders.contains(&from) {
            return Some(now);
        }
        let (Overflow::Queue(limit) | Overflow::Police(limit)) = self.overflow;
        let start = self.busy_until.map_or(now, |until| until.max(now));
        if now + limit < start {
            return None;
        }
        let seconds = (length + HEADER_BYTES) as f64 / self.bytes_per_second;
        let end = *self.busy_until.insert(start + Duration::from_secs_f64(seconds));
        Some(if matches!(self.overflow, Overflow::Queue(_)) { end } else { now })
    }
}
