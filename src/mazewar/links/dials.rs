//! Dialling: the HELLOs that go unasked to an address that is not yet validated.
//!
//! A roster can name anybody, so the caps here are all that a third party can be made to receive.

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    time::{Duration, Instant},
};

use super::validation::{ATTEMPTS, RETRY};
use crate::mazewar::player::Id;

/// An introduced address that never answered gets this many more HELLOs, two at a time, when its
/// player's relay fails. A firewall may have opened meanwhile.
pub const SPARE_ATTEMPTS: u32 = 4;
/// An address that the user named gets this many more once another has answered. The gap doubles
/// each time, so they last for about half an hour.
pub const SLOW_ATTEMPTS: u32 = 12;
/// An address that never answered is left alone for this long, whoever introduces it again.
const COOL_OFF: Duration = Duration::from_secs(600);

pub const MAX_DIALS: usize = 256;
/// However many ports a roster names. A dial that succeeds makes room for the next, so many players
/// can share an address.
pub const MAX_DIALS_PER_NETWORK: usize = 8;
/// A whole game's worth, and yet one introducer cannot fill the table.
pub const MAX_DIALS_PER_INTRODUCER: usize = 64;

/// The addresses that we are trying to reach for the first time, or have lately failed to reach.
#[derive(Debug)]
pub struct Dials(BTreeMap<SocketAddr, Dial>);

#[derive(Debug)]
struct Dial {
    /// `None` if the user named the address.
    introduction: Option<Introduction>,
    sent: u32,
    allowed: u32,
    /// The time of the next attempt. After the last attempt, the time at which the dial has failed.
    next: Instant,
}

/// A neighbour's word that a player's host is at some address.
#[derive(Clone, Copy, Debug)]
pub struct Introduction {
    pub by: SocketAddr,
    pub player: Id,
}

impl Dial {
    fn new(now: Instant, introduction: Option<Introduction>) -> Self {
        Self { introduction, sent: 0, allowed: ATTEMPTS, next: now }
    }
}

impl Dials {
    /// Starts with the addresses that the user named.
    pub fn new(now: Instant, named: &[SocketAddr]) -> Self {
        Self(named.iter().map(|&address| (address, Dial::new(now, None))).collect())
    }

    /// Starts a dial, unless the address has been tried lately or a cap is reached.
    pub fn introduce(&mut self, now: Instant, address: SocketAddr, introduction: Introduction) {
        self.0.retain(|_, dial| now < dial.next + COOL_OFF);
        let may_start = match self.0.get_mut(&address) {
            None => true,
            // A named address that is down to its slow attempts is evidently there now.
            Some(Dial { introduction: None, sent, .. }) => *sent >= ATTEMPTS,
            // A program that restarts keeps its address, but has a new player.
            Some(Dial { introduction: Some(earlier), .. }) => {
                earlier.player = introduction.player;
                false
            }
        };
        if may_start && self.has_room(address, introduction.by) {
            self.0.insert(address, Dial::new(now, Some(introduction)));
        }
    }

    pub fn finish(&mut self, address: SocketAddr) {
        self.0.remove(&address);
    }

    /// Leaves one more attempt. A refusal can be forged, so a real answer still gets its chance.
    pub fn cut_short(&mut self, address: SocketAddr) {
        if let Some(dial) = self.0.get_mut(&address) {
            dial.allowed = dial.allowed.min(dial.sent + 1);
        }
    }

    /// We are in a game, so nobody waits for the other named addresses to fail.
    pub fn allow_slow_attempts(&mut self) {
        for dial in self.0.values_mut().filter(|dial| dial.introduction.is_none()) {
            dial.allowed = ATTEMPTS + SLOW_ATTEMPTS;
        }
    }

    /// We have stopped hearing this player, so a failed dial of its host is worth another try.
    pub fn retry(&mut self, lost: Id) {
        let is_its = |dial: &&mut Dial| dial.introduction.is_some_and(|it| it.player == lost);
        for dial in self.0.values_mut().filter(is_its) {
            dial.allowed = (dial.sent + 2).clamp(ATTEMPTS, ATTEMPTS + SPARE_ATTEMPTS);
        }
    }

    /// The addresses to which a HELLO must go now.
    pub fn take_due(&mut self, now: Instant) -> Vec<SocketAddr> {
        let mut due = Vec::new();
        for (&address, dial) in &mut self.0 {
            if dial.sent < dial.allowed && dial.next <= now {
                dial.sent += 1;
                let is_named = dial.introduction.is_none();
                let doublings = if is_named { dial.sent.saturating_sub(ATTEMPTS) } else { 0 };
                dial.next = now + RETRY * 2_u32.pow(doublings);
                due.push(address);
            }
        }
        due
    }

    /// When the next HELLO is due, or the last one times out. `None` once every dial has failed.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let pending = self.0.values().filter(|dial| dial.sent < dial.allowed || now < dial.next);
        pending.map(|dial| dial.next).min()
    }

    fn has_room(&self, address: SocketAddr, introducer: SocketAddr) -> bool {
        let introduced = || self.0.iter().filter_map(|(&to, dial)| Some((to, dial.introduction?)));
        let to_there = introduced().filter(|&(to, _)| network(to) == network(address));
        let by_them = introduced().filter(|(_, it)| network(it.by) == network(introducer));
        self.0.len() < MAX_DIALS
            && to_there.count() < MAX_DIALS_PER_NETWORK
            && by_them.count() < MAX_DIALS_PER_INTRODUCER
    }
}

/// What one subscriber has: an IPv4 address, or an IPv6 /64.
fn network(address: SocketAddr) -> IpAddr {
    match address.ip() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip @ IpAddr::V4(_) => ip,
    }
}
