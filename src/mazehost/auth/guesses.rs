//! The pace at which passwords may be guessed.

use std::{collections::HashMap, net::IpAddr, sync::Arc, time::Duration};

use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};

/// After a wrong password, no guess from the same address is checked for this long.
pub const ADDRESS_PAUSE: Duration = Duration::from_secs(1);
/// And none from anywhere for this long.
const OVERALL_PAUSE: Duration = Duration::from_millis(250);

/// When the next guess may be checked. The lock is fair, so guesses wait their turn.
type NextGuess = Arc<Mutex<Instant>>;

pub struct GuessPacer {
    overall: NextGuess,
    /// Only addresses that are logging in or pausing, so the cap on logins bounds this too.
    addresses: HashMap<IpAddr, NextGuess>,
}

/// Checks one connection's guesses at the permitted pace.
pub struct Guesses {
    address: NextGuess,
    overall: NextGuess,
}

impl GuessPacer {
    pub fn new() -> Self {
        Self { overall: at_once(), addresses: HashMap::new() }
    }

    pub fn guesses_from(&mut self, address: IpAddr) -> Guesses {
        self.addresses.retain(|_, next| {
            Arc::get_mut(next).is_none_or(|unshared| *unshared.get_mut() > Instant::now())
        });
        let address = Arc::clone(self.addresses.entry(address).or_insert_with(at_once));
        Guesses { address, overall: Arc::clone(&self.overall) }
    }
}

fn at_once() -> NextGuess {
    Arc::new(Mutex::new(Instant::now()))
}

impl Guesses {
    /// The pause comes before the check, and binds a right guess too. If only refusals were slow,
    /// a guesser would hang up on any answer that did not come at once.
    pub async fn check<Verdict>(&self, judge: impl FnOnce() -> Option<Verdict>) -> Option<Verdict> {
        let mut address = self.address.lock().await;
        wait_until(*address).await;
        let mut overall = self.overall.lock().await;
        wait_until(*overall).await;

        let verdict = judge();
        if verdict.is_none() {
            *address = Instant::now() + ADDRESS_PAUSE;
            *overall = Instant::now() + OVERALL_PAUSE;
        }
        verdict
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

    #[test]
    fn addresses_that_have_left_are_forgotten() {
        let mut pacer = GuessPacer::new();
        for last in 0..=255 {
            pacer.guesses_from([192, 0, 2, last].into());
        }
        assert_eq!(pacer.addresses.len(), 1);
    }

    #[tokio::test]
    async fn a_wrong_guess_delays_the_next_connection_from_there_and_less_so_from_elsewhere() {
        let mut pacer = GuessPacer::new();
        let mut guesses = |last| pacer.guesses_from([192, 0, 2, last].into());
        let start = Instant::now();
        assert!(guesses(1).check(|| None::<()>).await.is_none());
        assert!(guesses(2).check(|| Some(())).await.is_some());
        assert!(start.elapsed() >= OVERALL_PAUSE);
        assert!(guesses(1).check(|| Some(())).await.is_some());
        assert!(start.elapsed() >= ADDRESS_PAUSE);
    }
}
