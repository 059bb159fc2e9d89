//! Connections that have yet to log in. A newcomer always gets a place, but guesses wait their turn.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{sync::Mutex, time::sleep};
use tokio_util::sync::CancellationToken;

/// After a wrong password, no guess from the same address is checked for this long.
pub const ADDRESS_PAUSE: Duration = Duration::from_secs(1);
/// And none from anywhere for this long.
const OVERALL_PAUSE: Duration = Duration::from_millis(250);

/// Held while a guess is checked, and for the pause after a wrong one. The lock is fair.
type Turn = Arc<Mutex<()>>;

#[derive(Default)]
pub struct PendingLogins {
    /// Oldest first.
    logins: Vec<Arc<PendingLogin>>,
    overall_turn: Turn,
    /// Only addresses that are connected or pausing, so the caps on connections bound this too.
    address_turns: HashMap<IpAddr, Turn>,
}

pub struct PendingLogin {
    pub peer: SocketAddr,
    /// The peer's address, or its network for IPv6.
    pub address: IpAddr,
    /// To be set once the client has come as far as asking to log in.
    pub has_named_user: AtomicBool,
    /// Cancelled to evict the connection, or by the connection to give its place up.
    pub released: CancellationToken,
    address_turn: Turn,
    overall_turn: Turn,
}

impl PendingLogins {
    pub fn admit(&mut self, peer: SocketAddr, max: usize) -> Arc<PendingLogin> {
        self.logins.retain(|login| !login.released.is_cancelled());
        self.address_turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        if self.logins.len() >= max {
            self.evict();
        }
        let address = subscriber(peer.ip());
        let login = Arc::new(PendingLogin {
            peer,
            address,
            has_named_user: AtomicBool::new(false),
            released: CancellationToken::new(),
            address_turn: Arc::clone(self.address_turns.entry(address).or_default()),
            overall_turn: Arc::clone(&self.overall_turn),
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

impl PendingLogin {
    /// The pause comes before the check, and binds a right guess too. If only refusals were slow,
    /// a guesser would hang up on any answer that did not come at once.
    pub async fn pace<Verdict>(&self, judge: impl FnOnce() -> Option<Verdict>) -> Option<Verdict> {
        let address = Arc::clone(&self.address_turn).lock_owned().await;
        let overall = Arc::clone(&self.overall_turn).lock_owned().await;
        let verdict = judge();
        if verdict.is_none() {
            for (turn, pause) in [(address, ADDRESS_PAUSE), (overall, OVERALL_PAUSE)] {
                tokio::spawn(async move {
                    sleep(pause).await;
                    drop(turn);
                });
            }
        }
        verdict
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
    use std::time::Instant;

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

    #[test]
    fn addresses_that_have_left_are_forgotten() {
        let mut pending = PendingLogins::default();
        for last in 0..=255 {
            pending.admit(([192, 0, 2, last], 1).into(), 512).released.cancel();
        }
        assert_eq!(pending.address_turns.len(), 1);
    }

    #[tokio::test]
    async fn a_wrong_guess_delays_the_next_connection_from_there_and_less_so_from_elsewhere() {
        let mut pending = PendingLogins::default();
        let mut login = |last| {
            let login = pending.admit(([192, 0, 2, last], 1).into(), 512);
            login.released.cancel();
            login
        };
        let start = Instant::now();
        assert!(login(1).pace(|| None::<()>).await.is_none());
        assert!(login(2).pace(|| Some(())).await.is_some());
        assert!(start.elapsed() >= OVERALL_PAUSE);
        assert!(login(1).pace(|| Some(())).await.is_some());
        assert!(start.elapsed() >= ADDRESS_PAUSE);
    }
}
