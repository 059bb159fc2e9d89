//! Address validation: what an address may be sent before it has shown that it receives.
//!
//! A source address can be forged, and a roster can name anybody. So until an address has returned
//! a cookie it gets only a few HELLOs, and nobody can turn the game against a third party.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    time::{Duration, Instant},
};

use blake2::{
    Blake2sMac,
    digest::{KeyInit, Mac, consts::U8},
};

use super::message::Cookie;
use crate::address::is_unicast;

/// How many quick HELLOs a joiner sends, and how many answers an address gets in one period.
pub const ATTEMPTS: u32 = 12;
pub const RETRY: Duration = Duration::from_millis(400);
/// A cookie is good until the end of the period in which it was made.
const PERIOD: Duration = Duration::from_secs(60);

pub const MAX_ANSWERED: usize = 1024;

/// Makes cookies and rations answers. Cookies are computed rather than stored, so a flood of forged
/// HELLOs cannot fill a table and keep real players out.
pub struct Validator {
    secret: Blake2sMac<U8>,
    started: Instant,
    period: u32,
    answers: BTreeMap<SocketAddr, u32>,
}

impl Validator {
    pub fn new(secret: [u8; 32], now: Instant) -> Self {
        let secret = Blake2sMac::new(&secret.into());
        Self { secret, started: now, period: 0, answers: BTreeMap::new() }
    }

    /// A keyed hash of the period and the address.
    pub fn cookie(&self, now: Instant, address: SocketAddr) -> Cookie {
        let message = format!("{} {} {}", self.period_at(now), address.ip(), address.port());
        self.secret.clone().chain_update(message).finalize().into_bytes().into()
    }

    /// Counts one answer to an address that is not validated. False if it has had its share.
    pub fn may_answer(&mut self, now: Instant, address: SocketAddr) -> bool {
        let period = self.period_at(now);
        // Clearing the counts allows no amplification, since no answer is longer than its question.
        if period != self.period || self.answers.len() == MAX_ANSWERED {
            self.period = period;
            self.answers.clear();
        }
        let answers = self.answers.entry(address).or_default();
        *answers = answers.saturating_add(1);
        *answers <= ATTEMPTS
    }

    fn period_at(&self, now: Instant) -> u32 {
        (now - self.started).div_duration_f64(PERIOD) as u32
    }
}

/// The address that an introduction from `introducer` means here, unless no player can be there.
pub fn introduced(mut address: SocketAddr, introducer: SocketAddr) -> Option<SocketAddr> {
    // The introducer's loopback is ours only if we are on one machine.
    if address.ip().is_loopback() && !introducer.ip().is_loopback() {
        return None;
    }
    if let SocketAddr::V6(link_local) = &mut address
        && link_local.ip().is_unicast_link_local()
    {
        let SocketAddr::V6(introducer) = introducer else { return None };
        link_local.set_scope_id(introducer.scope_id());
    }
    is_unicast(address).then_some(address)
}
