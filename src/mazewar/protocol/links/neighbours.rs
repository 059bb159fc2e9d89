//! The hosts that we reach directly by unicast, and when each is owed a message.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::SocketAddr,
    time::{Duration, Instant},
};

use super::{
    STALE_AFTER,
    message::{Cookie, HostId},
    validation,
};
use crate::mazewar::{protocol::DROPPED_AFTER, rules::Id};

pub const MAX_NEIGHBOURS: usize = 128;
/// Enough for IPv4 and IPv6, before and after a move to another network.
const MAX_ADDRESSES: usize = 4;

/// Longer than a player's heartbeat, so only a host with no player needs it.
const KEEP_ALIVE: Duration = Duration::from_millis(1200);
/// The least gap between two messages that repair the same disagreement.
const REPAIR_GAP: Duration = Duration::from_millis(200);
/// The least gap between two messages that bring news, so that a burst of news shares one.
const NEWS_GAP: Duration = Duration::from_millis(20);
/// Unanswered HELLOs, about 12 minutes' worth, after which a neighbour is forgotten.
const MAX_HELLOS: u32 = 240;

#[derive(Debug)]
pub struct Neighbour {
    /// All are validated. We send to the first, which is the one that we last heard from.
    pub addresses: Vec<SocketAddr>,
    /// The user named it with `--join`, so it is never forgotten.
    pub is_named: bool,
    /// From its last valid HELLO. Ours echo it, so that one alone can complete a handshake.
    pub cookie: Cookie,
    /// From then on it is sent nothing but HELLOs.
    up_until: Instant,
    next_hello: Instant,
    unanswered_hellos: u32,
    pub next_ping: Instant,
    /// The players whom it has asked us to relay.
    pub wants: BTreeSet<Id>,
    /// When to send it our roster.
    pub roster_timer: Debounce,
    /// When to tell it whom we want it to relay.
    pub want_timer: Debounce,
}

impl Neighbour {
    fn new(now: Instant) -> Self {
        Self {
            addresses: Vec::new(),
            is_named: false,
            cookie: Cookie::default(),
            up_until: now,
            next_hello: now + validation::RETRY,
            unanswered_hellos: 0,
            next_ping: now,
            wants: BTreeSet::new(),
            roster_timer: Debounce::default(),
            want_timer: Debounce::default(),
        }
    }

    pub fn address(&self) -> SocketAddr {
        self.addresses[0]
    }

    pub fn is_up(&self, now: Instant) -> bool {
        now < self.up_until
    }

    /// Notes a sign of life from one of its addresses.
    pub fn note_heard(&mut self, now: Instant, from: SocketAddr) {
        if self.addresses.first() != Some(&from) {
            self.addresses.retain(|&address| address != from);
            self.addresses.insert(0, from);
            self.addresses.truncate(MAX_ADDRESSES);
        }
        self.up_until = now + DROPPED_AFTER;
    }

    /// Notes a message other than HELLO, which shows that it has validated us too.
    pub fn note_established(&mut self, now: Instant) {
        (self.next_hello, self.unanswered_hellos) = (now + STALE_AFTER, 0);
    }

    pub fn note_digest_sent(&mut self, now: Instant) {
        self.next_ping = now + KEEP_ALIVE;
    }

    /// The addresses to which a HELLO must go now, because it has fallen silent. It may have
    /// restarted, or our own address may have changed, and then only a new handshake will do.
    pub fn take_due_hellos(&mut self, now: Instant) -> &[SocketAddr] {
        if now < self.next_hello {
            return &[];
        }
        self.unanswered_hellos = self.unanswered_hellos.saturating_add(1);
        let gap = match self.unanswered_hellos {
            ..validation::ATTEMPTS => validation::RETRY,
            validation::ATTEMPTS..120 => Duration::from_secs(1),
            _ => Duration::from_secs(5),
        };
        self.next_hello = now + gap;
        &self.addresses
    }

    fn next_deadline(&self, now: Instant) -> Instant {
        let timers = [Some(self.next_ping), self.roster_timer.due, self.want_timer.due];
        timers.into_iter().flatten().filter(|_| self.is_up(now)).fold(self.next_hello, Instant::min)
    }
}

/// The timer of a message that can be called for at any moment, but must not be sent too often.
#[derive(Debug, Default)]
pub struct Debounce {
    last: Option<Instant>,
    due: Option<Instant>,
}

impl Debounce {
    /// What the message says has changed.
    pub fn note_news(&mut self, now: Instant) {
        self.schedule(now, NEWS_GAP);
    }

    /// The neighbour seems to have missed the last one.
    pub fn note_disagreement(&mut self, now: Instant) {
        self.schedule(now, REPAIR_GAP);
    }

    /// True if the message must go now.
    pub fn take_due(&mut self, now: Instant) -> bool {
        let is_due = self.due.take_if(|due| *due <= now).is_some();
        if is_due {
            self.last = Some(now);
        }
        is_due
    }

    fn schedule(&mut self, now: Instant, gap: Duration) {
        let earliest = self.last.map_or(now, |last| now.max(last + gap));
        self.due = Some(self.due.map_or(earliest, |due| due.min(earliest)));
    }
}

#[derive(Debug, Default)]
pub struct Neighbours(BTreeMap<HostId, Neighbour>);

impl Neighbours {
    pub fn get(&self, host: HostId) -> Option<&Neighbour> {
        self.0.get(&host)
    }

    pub fn get_mut(&mut self, host: HostId) -> Option<&mut Neighbour> {
        self.0.get_mut(&host)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Neighbour> {
        self.0.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (HostId, &mut Neighbour)> {
        self.0.iter_mut().map(|(&host, neighbour)| (host, neighbour))
    }

    /// Those that we have heard lately, and so send states to.
    pub fn up(&mut self, now: Instant) -> impl Iterator<Item = (HostId, &mut Neighbour)> {
        self.iter_mut().filter(move |(_, neighbour)| neighbour.is_up(now))
    }

    pub fn is_up(&self, now: Instant, host: HostId) -> bool {
        self.get(host).is_some_and(|neighbour| neighbour.is_up(now))
    }

    /// Who has validated this address.
    pub fn at(&self, address: SocketAddr) -> Option<HostId> {
        let mut all = self.0.iter();
        all.find_map(|(&host, neighbour)| neighbour.addresses.contains(&address).then_some(host))
    }

    /// Records that a host has validated an address. `None` if there is no room for it.
    pub fn admit(
        &mut self,
        now: Instant,
        host: HostId,
        address: SocketAddr,
    ) -> Option<&mut Neighbour> {
        // A program that restarts keeps its address, but is a new host.
        for (_, former) in self.iter_mut().filter(|&(other, _)| other != host) {
            former.addresses.retain(|&its| its != address);
        }
        self.0.retain(|_, neighbour| !neighbour.addresses.is_empty());

        if self.0.len() == MAX_NEIGHBOURS && !self.0.contains_key(&host) {
            let down = self.0.iter().filter(|(_, other)| !other.is_up(now) && !other.is_named);
            let (&longest_silent, _) = down.min_by_key(|(_, other)| other.up_until)?;
            self.0.remove(&longest_silent);
        }
        let neighbour = self.0.entry(host).or_insert_with(|| Neighbour::new(now));
        neighbour.note_heard(now, address);
        Some(neighbour)
    }

    /// It has said goodbye. If the user named it, we go on trying in case it is started again.
    pub fn remove(&mut self, now: Instant, host: HostId) {
        match self.0.get_mut(&host) {
            Some(neighbour) if neighbour.is_named => neighbour.up_until = now,
            _ => drop(self.0.remove(&host)),
        }
    }

    pub fn forget_unanswering(&mut self) {
        self.0.retain(|_, other| other.is_named || other.unanswered_hellos < MAX_HELLOS);
    }

    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        self.iter().map(|neighbour| neighbour.next_deadline(now)).min()
    }
}
