//! Tells new datagrams from copies.
//!
//! One datagram can come in on several interfaces, and each of our own comes back where it left.
//! A sender may also really repeat itself, as a leaving player does. So the same bytes count as
//! often as they arrived on any one interface, less the times that we sent them there.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    hash::{BuildHasher, RandomState},
    time::{Duration, Instant},
};

use crate::mazewar::protocol::links::LanId;

/// Copies arrive close together. The same bytes after this long were sent again.
const WINDOW: Duration = Duration::from_secs(2);
/// How many of the latest datagrams are remembered. A copy that slips through is only a duplicate,
/// which a node ignores.
const CAPACITY: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatagramKind {
    New,
    /// Another process sent it, and it has already come in on another interface.
    Copy,
    /// We sent it.
    Echo,
}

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
    /// How often the bytes have passed as new.
    passed: u32,
    /// How often we sent them, by destination.
    sent: BTreeMap<LanId, u32>,
    /// How often they arrived, by the index of the interface.
    arrivals: BTreeMap<u32, u32>,
}

impl Counts {
    fn new(since: Instant) -> Self {
        Self { since, passed: 0, sent: BTreeMap::new(), arrivals: BTreeMap::new() }
    }
}

impl CopyFilter {
    pub fn note_sent(&mut self, now: Instant, to: LanId, bytes: &[u8]) {
        *self.counts_of(now, bytes).sent.entry(to).or_default() += 1;
    }

    /// Counts a datagram that arrived on a LAN, through the interface with this index.
    pub fn classify(
        &mut self,
        arrived: Instant,
        (lan, index): (LanId, u32),
        bytes: &[u8],
    ) -> DatagramKind {
        let Counts { passed, sent, arrivals, .. } = self.counts_of(arrived, bytes);
        let here = arrivals.entry(index).or_default();
        *here += 1;
        let ours = sent.iter().filter(|(to, _)| to.includes(lan)).map(|(_, count)| count).sum();
        match here.saturating_sub(ours) {
            0 => DatagramKind::Echo,
            theirs if theirs <= *passed => DatagramKind::Copy,
            _ => {
                *passed += 1;
                DatagramKind::New
            }
        }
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
    use super::{DatagramKind::*, *};

    /// An interface with a LAN to itself.
    fn on(index: u32) -> (LanId, u32) {
        (LanId(index), index)
    }

    #[test]
    fn a_repeat_is_new_and_its_copies_on_other_interfaces_are_not() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        let kinds = [1, 2, 2, 1, 3, 1].map(|index| filter.classify(now, on(index), b"bye"));
        assert_eq!(kinds, [New, Copy, New, Copy, Copy, New]);
        assert_eq!(filter.classify(now, on(2), b"other"), New);
        assert_eq!(filter.classify(now + 2 * WINDOW, on(3), b"bye"), New);
    }

    #[test]
    fn our_own_datagram_is_an_echo_once_on_each_interface() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        filter.note_sent(now, LanId::ALL, b"ours");
        let kinds = [1, 2, 2].map(|index| filter.classify(now, on(index), b"ours"));
        assert_eq!(kinds, [Echo, Echo, New]);
    }

    #[test]
    fn what_we_bridge_onto_one_lan_is_no_echo_on_another() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        assert_eq!(filter.classify(now, on(1), b"theirs"), New);
        filter.note_sent(now, LanId(2), b"theirs");
        assert_eq!([2, 3].map(|index| filter.classify(now, on(index), b"theirs")), [Echo, Copy]);
    }

    #[test]
    fn a_flood_does_not_grow_the_table() {
        let (mut filter, now) = (CopyFilter::default(), Instant::now());
        for number in 0..3 * CAPACITY {
            assert_eq!(filter.classify(now, on(1), &number.to_be_bytes()), New);
        }
        assert_eq!((filter.counts.len(), filter.order.len()), (CAPACITY, CAPACITY));
    }
}
