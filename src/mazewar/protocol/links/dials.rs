//! Dialling: the HELLOs that go unasked to an address that is not yet validated.
//!
//! A roster can name anybody, so the caps here are all that a third party can be made to receive.

use std::{
    collections::{BTreeMap, VecDeque},
    net::{IpAddr, Ipv6Addr, SocketAddr},
    time::{Duration, Instant},
};

use super::validation::{ATTEMPTS, RETRY};
use crate::mazewar::rules::Id;

/// An introduced address gets this many HELLOs at once.
pub const FIRST_ATTEMPTS: u32 = 8;
/// It gets up to this many more whenever we stop hearing its player, since it may be the only way
/// left. Their gaps triple, so that they outlast an outage of minutes.
pub const SPARE_ATTEMPTS: u32 = 8;
/// An address that the user named gets this many more once another has answered. The gap doubles
/// each time, so they last for about half an hour.
pub const SLOW_ATTEMPTS: u32 = 12;
/// In any period of this length, an introduced address gets only its first and its spare attempts.
pub const RATION_PERIOD: Duration = Duration::from_secs(600);

pub const MAX_DIALS: usize = 256;
/// The cap for one machine, however many of its ports a roster names. A dial that succeeds makes
/// room for the next, so many players can share an address.
pub const MAX_DIALS_PER_NETWORK: usize = 8;
/// Enough for a full game, but too few for one introducer to fill the table.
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
    /// When an introduced address had its attempts of the last [`RATION_PERIOD`], oldest first.
    recent: VecDeque<Instant>,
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
        let allowed = if introduction.is_some() { FIRST_ATTEMPTS } else { ATTEMPTS };
        Self { introduction, sent: 0, allowed, recent: VecDeque::new(), next: now }
    }

    fn note_sent(&mut self, now: Instant) {
        self.sent += 1;
        if self.introduction.is_none() {
            self.next = now + RETRY * 2_u32.pow(self.sent.saturating_sub(ATTEMPTS));
            return;
        }
        self.recent.retain(|&sent| now < sent + RATION_PERIOD);
        self.recent.push_back(now);
        self.next = match (self.recent.len() as u32).saturating_sub(FIRST_ATTEMPTS) {
            SPARE_ATTEMPTS.. => self.recent[0] + RATION_PERIOD,
            spares => now + RETRY * 3_u32.pow(spares.saturating_sub(1)),
        };
    }
}

impl Dials {
    /// Starts with the addresses that the user named.
    pub fn new(now: Instant, named: &[SocketAddr]) -> Self {
        Self(named.iter().map(|&address| (address, Dial::new(now, None))).collect())
    }

    /// Starts a dial, unless the address has been tried lately or a cap is reached.
    pub fn introduce(&mut self, now: Instant, address: SocketAddr, introduction: Introduction) {
        self.0.retain(|_, dial| now < dial.next + RATION_PERIOD);
        let may_start = match self.0.get_mut(&address) {
            None => true,
            // A named address that has had its quick attempts gets more, since it is there now.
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

    /// We have joined through one named address, so the others can be tried for much longer.
    pub fn allow_slow_attempts(&mut self) {
        for dial in self.0.values_mut().filter(|dial| dial.introduction.is_none()) {
            dial.allowed = ATTEMPTS + SLOW_ATTEMPTS;
        }
    }

    /// We have stopped hearing this player, so a failed dial of its host is worth another try.
    pub fn note_lost(&mut self, player: Id) {
        self.allow_spares(player, SPARE_ATTEMPTS);
    }

    /// We hear this player again, so the spare attempts are saved for the next time.
    pub fn note_found(&mut self, player: Id) {
        self.allow_spares(player, 0);
    }

    /// The addresses to which a HELLO must go now.
    pub fn take_due(&mut self, now: Instant) -> Vec<SocketAddr> {
        let mut due = Vec::new();
        for (&address, dial) in &mut self.0 {
            if dial.sent < dial.allowed && dial.next <= now {
                dial.note_sent(now);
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

    fn allow_spares(&mut self, player: Id, spares: u32) {
        let is_its = |dial: &&mut Dial| dial.introduction.is_some_and(|it| it.player == player);
        for dial in self.0.values_mut().filter(is_its) {
            dial.allowed = dial.sent.max(FIRST_ATTEMPTS) + spares;
        }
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
