//! Caps on connections, and the pace at which passwords may be guessed.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use tokio::{
    sync::{Mutex, OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep_until},
};

/// Connections with a game. Those that are logging in have their own caps, and take no guest's place.
pub const MAX_GUESTS: usize = 80;
const MAX_PENDING: usize = 48;
const MAX_PENDING_PER_ADDRESS: usize = 16;
/// From connecting until the game starts, as in OpenSSH. A first visit has a host key to compare.
pub const TIME_TO_LOG_IN: Duration = Duration::from_secs(120);

/// After a wrong password, no guess from the same address is checked for this long.
pub const ADDRESS_PAUSE: Duration = Duration::from_secs(1);
/// And none from anywhere for this long.
const OVERALL_PAUSE: Duration = Duration::from_millis(250);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{MAX_PENDING} connections are already logging in")]
    Overall,
    #[error("{MAX_PENDING_PER_ADDRESS} connections from this address are already logging in")]
    Address,
}

/// The limits on all connections together, or on those from one address.
#[derive(Clone)]
struct Limits {
    pending: Arc<Semaphore>,
    /// When the next guess may be checked. The lock is fair, so guesses wait their turn.
    next_guess: Arc<Mutex<Instant>>,
}

impl Limits {
    fn new(max_pending: usize) -> Self {
        let pending = Arc::new(Semaphore::new(max_pending));
        Self { pending, next_guess: Arc::new(Mutex::new(Instant::now())) }
    }

    fn take_place(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.pending).try_acquire_owned().ok()
    }
}

pub struct Admission {
    overall: Limits,
    /// Only addresses that are logging in or pausing, so the caps bound this table too.
    addresses: HashMap<IpAddr, Limits>,
}

/// A connection's place among those that are logging in.
pub struct PendingLogin {
    guesses: Guesses,
    _places: [OwnedSemaphorePermit; 2],
}

/// Checks one connection's guesses at the permitted pace.
#[derive(Clone)]
pub struct Guesses {
    address: Arc<Mutex<Instant>>,
    overall: Arc<Mutex<Instant>>,
}

impl Admission {
    pub fn new() -> Self {
        Self { overall: Limits::new(MAX_PENDING), addresses: HashMap::new() }
    }

    pub fn admit(&mut self, address: IpAddr) -> Result<PendingLogin, Refusal> {
        self.addresses.retain(|_, limits| {
            let is_pausing = !limits.next_guess.try_lock().is_ok_and(|it| *it <= Instant::now());
            is_pausing || limits.pending.available_permits() < MAX_PENDING_PER_ADDRESS
        });
        let overall_place = self.overall.take_place().ok_or(Refusal::Overall)?;
        let limits = self.addresses.entry(subscriber(address));
        let limits = limits.or_insert_with(|| Limits::new(MAX_PENDING_PER_ADDRESS));
        let address_place = limits.take_place().ok_or(Refusal::Address)?;
        let guesses = Guesses {
            address: Arc::clone(&limits.next_guess),
            overall: Arc::clone(&self.overall.next_guess),
        };
        Ok(PendingLogin { guesses, _places: [overall_place, address_place] })
    }
}

/// One IPv6 subscriber has a whole /64 to choose addresses from, so that counts as one address.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl PendingLogin {
    pub fn guesses(&self) -> Guesses {
        self.guesses.clone()
    }
}

impl Guesses {
    /// The pause comes before the check, and binds a right guess too. If only refusals were slow,
    /// a guesser would hang up on any answer that did not come at once.
    pub async fn check(&self, is_right: impl FnOnce() -> bool) -> bool {
        let mut address = self.address.lock().await;
        wait_until(*address).await;
        let mut overall = self.overall.lock().await;
        wait_until(*overall).await;

        let is_right = is_right();
        if !is_right {
            *address = Instant::now() + ADDRESS_PAUSE;
            *overall = Instant::now() + OVERALL_PAUSE;
        }
        is_right
    }
}

/// Unlike a bare timer, which rounds up to its next tick, this does not wait for a time gone by.
async fn wait_until(time: Instant) {
    if time > Instant::now() {
        sleep_until(time).await;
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
    fn addresses_that_have_left_are_forgotten() {
        let mut admission = Admission::new();
        for last in 0..=255 {
            admission.admit([192, 0, 2, last].into()).unwrap();
        }
        assert_eq!(admission.addresses.len(), 1);
    }

    #[tokio::test]
    async fn a_wrong_guess_delays_the_next_connection_from_there_and_less_so_from_elsewhere() {
        let mut admission = Admission::new();
        let mut guesses = |from| admission.admit(address(from)).unwrap().guesses();
        let start = Instant::now();
        assert!(!guesses("192.0.2.1").check(|| false).await);
        assert!(guesses("192.0.2.2").check(|| true).await);
        assert!(start.elapsed() >= OVERALL_PAUSE);
        assert!(guesses("192.0.2.1").check(|| true).await);
        assert!(start.elapsed() >= ADDRESS_PAUSE);
    }
}
