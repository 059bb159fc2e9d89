//! The places for connections that have yet to log in. A newcomer always gets one.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use tokio_util::sync::CancellationToken;

use super::guesses::{GuessPacer, Guesses};

#[derive(Default)]
pub struct PendingLogins {
    /// Oldest first.
    logins: Vec<Arc<PendingLogin>>,
    pacer: GuessPacer,
}

pub struct PendingLogin {
    pub peer: SocketAddr,
    /// The peer's address, or its network for IPv6.
    pub address: IpAddr,
    pub guesses: Guesses,
    /// To be set once the client has come as far as asking to log in.
    pub has_named_user: AtomicBool,
    /// Cancelled to evict the connection, or by the connection to give its place up.
    pub released: CancellationToken,
}

impl PendingLogins {
    pub fn admit(&mut self, peer: SocketAddr, max: usize) -> Arc<PendingLogin> {
        self.logins.retain(|login| !login.released.is_cancelled());
        if self.logins.len() >= max {
            self.evict();
        }
        let address = subscriber(peer.ip());
        let login = Arc::new(PendingLogin {
            peer,
            address,
            guesses: self.pacer.guesses_from(address),
            has_named_user: AtomicBool::new(false),
            released: CancellationToken::new(),
        });
        self.logins.push(Arc::clone(&login));
        login
    }

    /// The address that holds most loses its oldest. Those at a password prompt go last, since a
    /// class may share its address with whoever is flooding.
    fn evict(&self) {
        let mut held = HashMap::<IpAddr, usize>::new();
        for login in &self.logins {
            *held.entry(login.address).or_default() += 1;
        }
        let rank = |it: &&Arc<PendingLogin>| (held[&it.address], !it.has_named_user.load(Relaxed));
        // Of equals, `max_by_key` gives the last.
        let oldest = self.logins.iter().rev().max_by_key(rank);
        oldest.expect("there is at least one place").released.cancel();
    }
}

/// One IPv6 subscriber has a whole /64 to choose addresses from, so that counts as one address.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn an_ipv6_network_counts_as_one_address_and_ipv4_as_itself() {
        assert_eq!(subscriber(address("2001:db8::1")), subscriber(address("2001:db8::ffff:2")));
        assert_ne!(subscriber(address("2001:db8::1")), subscriber(address("2001:db8:0:1::1")));
        assert_eq!(subscriber(address("::ffff:192.0.2.1")), address("192.0.2.1"));
    }

    #[test]
    fn room_is_made_at_the_cost_of_the_largest_holders_oldest_silent_connection() {
        let mut pending = PendingLogins::default();
        let mut admit = |last| pending.admit(([192, 0, 2, last], 1).into(), 4);
        let mut logins = Vec::from([1, 2, 2, 2].map(&mut admit));
        logins[1].has_named_user.store(true, Relaxed);
        logins.push(admit(3));
        let evicted = logins.iter().map(|it| it.released.is_cancelled());
        assert_eq!(Vec::from_iter(evicted), [false, false, true, false, false]);
    }
}
