//! Tells new datagrams from copies.
//!
//! One datagram can come in on several interfaces, and each of our own comes back on all of them.
//! A sender may also really repeat itself, as a leaving player does. So the same bytes count as
//! often as they arrived on any one interface, less the times that we sent them ourselves.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

/// Copies arrive close together. The same bytes after this long were sent again.
const WINDOW: Duration = Duration::from_secs(2);
/// How many of the latest datagrams are remembered. A copy that slips through is only a duplicate,
/// which a node ignores.
const CAPACITY: usize = 1024;

#[derive(Debug, Default)]
pub struct CopyFilter {
    hasher: RandomState,
    /// By the hash of a datagram's bytes.
    counts: HashMap<u64, Counts>,
    /// The keys of `counts`, oldest first.
    order: VecDeque<u64>,
}

#[derive(Debug)]
struct Counts {
    since: Instant,
    /// How often the bytes were sent by us or passed as new.
    accounted: u32,
    /// How often they arrived, by the index of the interface.
    arrivals: BTreeMap<u32, u32>,
}

impl Counts {
    fn new(since: Instant) -> Self {
        Self { since, accounted: 0, arrivals: BTreeMap::new() }
    }
}

impl CopyFilter {
    pub fn note_sent(&mut self, now: Instant, bytes: &[u8]) {
        self.counts_of(now, bytes).accounted += 1;
    }

    /// Counts an arrival, and says whether it is more than a copy.
    pub fn admit(&mut self, arrived: Instant, interface: u32, bytes: &[u8]) -> bool {
        let Counts { accounted, arrivals, .. } = self.counts_of(arrived, bytes);
        let here = arrivals.entry(interface).or_default();
        *here += 1;
        let is_new = *here > *accounted;
        *accounted += u32::from(is_new);
        is_new
    }

    fn counts_of(&mut self, time: Instant, bytes: &[u8]) -> &mut Counts {
        let key = self.hasher.hash_one(bytes);
        if !self.counts.contains_key(&key) {
            self.order.push_back(key);
        }
        if self.order.len() > CAPACITY
            && let Some(oldest) = self.order.pop_front()
        {
            self.counts.remove(&oldest);
        }
        let counts = self.counts.entry(key).or_insert_with(|| Counts::new(time));
        if counts.since + WINDOW < time {
            *counts = Counts::new(time);
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_passes_and_its_copies_on_other_interfaces_do_not() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        let admitted = [1, 2, 2, 1, 3, 1].map(|interface| filter.admit(now, interface, b"bye"));
        assert_eq!(admitted, [true, false, true, false, false, true]);
        assert!(filter.admit(now, 2, b"other"));
        assert!(filter.admit(now + 2 * WINDOW, 3, b"bye"));
    }

    #[test]
    fn our_own_datagram_is_dropped_once_on_each_interface() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        filter.note_sent(now, b"ours");
        let admitted = [1, 2, 2].map(|interface| filter.admit(now, interface, b"ours"));
        assert_eq!(admitted, [false, false, true]);
    }

    #[test]
    fn a_flood_does_not_grow_the_table() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        assert!((0..3 * CAPACITY).all(|number| filter.admit(now, 1, &number.to_be_bytes())));
        assert_eq!((filter.counts.len(), filter.order.len()), (CAPACITY, CAPACITY));
    }
}
