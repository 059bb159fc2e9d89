//! The places for connections that have yet to log in. A newcomer always gets one.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use tokio::sync::oneshot;

use super::guesses::{GuessPacer, Guesses};

pub struct PendingLogins {
    max: usize,
    /// Oldest first.
    places: Vec<Place>,
    pacer: GuessPacer,
}

struct Place {
    address: IpAddr,
    has_named_user: Arc<AtomicBool>,
    /// Dropping it evicts the connection.
    stay: oneshot::Sender<()>,
}

/// One connection's place. Dropping `evicted` gives it up.
pub struct PendingLogin {
    pub guesses: Guesses,
    /// To be set once the client has come as far as asking to log in.
    pub has_named_user: Arc<AtomicBool>,
    /// Resolves if the place is needed for another.
    pub evicted: oneshot::Receiver<()>,
}

impl PendingLogins {
    pub fn new(max: usize) -> Self {
        Self { max, places: Vec::new(), pacer: GuessPacer::new() }
    }

    pub fn admit(&mut self, address: IpAddr) -> PendingLogin {
        self.places.retain(|place| !place.stay.is_closed());
        if self.places.len() >= self.max {
            self.evict();
        }
        let (address, has_named_user) = (subscriber(address), Arc::default());
        let (stay, evicted) = oneshot::channel();
        self.places.push(Place { address, has_named_user: Arc::clone(&has_named_user), stay });
        PendingLogin { guesses: self.pacer.guesses_from(address), has_named_user, evicted }
    }

    /// The address that holds most loses its oldest. Those at a password prompt go last, since a
    /// class may share its address with whoever is flooding.
    fn evict(&mut self) {
        let mut held = HashMap::<IpAddr, usize>::new();
        for place in &self.places {
            *held.entry(place.address).or_default() += 1;
        }
        let rank = |place: &Place| (held[&place.address], !place.has_named_user.load(Relaxed));
        // Of equals, `max_by_key` gives the last.
        let oldest = (0..self.places.len()).rev().max_by_key(|&index| rank(&self.places[index]));
        self.places.remove(oldest.expect("there is at least one place"));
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
    use tokio::sync::oneshot::error::TryRecvError;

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
        let mut pending = PendingLogins::new(4);
        let mut logins =
            Vec::from([1, 2, 2, 2].map(|last| pending.admit([192, 0, 2, last].into())));
        logins[1].has_named_user.store(true, Relaxed);
        logins.push(pending.admit(address("192.0.2.3")));
        let evicted =
            logins.iter_mut().map(|it| it.evicted.try_recv() == Err(TryRecvError::Closed));
        assert_eq!(Vec::from_iter(evicted), [false, false, true, false, false]);
    }
}
