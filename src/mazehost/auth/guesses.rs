//! The pace at which passwords may be guessed.

use std::{collections::HashMap, net::IpAddr, sync::Arc, time::Duration};

use tokio::{sync::Mutex, time::sleep};

/// After a wrong password, no guess from the same address is checked for this long.
pub const ADDRESS_PAUSE: Duration = Duration::from_secs(1);
/// And none from anywhere for this long.
const OVERALL_PAUSE: Duration = Duration::from_millis(250);

/// Held while a guess is checked, and for the pause after a wrong one. The lock is fair.
type Turn = Arc<Mutex<()>>;

#[derive(Default)]
pub struct GuessPacer {
    overall: Turn,
    /// Only addresses that are connected or pausing, so the caps on connections bound this too.
    addresses: HashMap<IpAddr, Turn>,
}

/// Checks one connection's guesses at the permitted pace.
pub struct Guesses {
    address: Turn,
    overall: Turn,
}

impl GuessPacer {
    pub fn guesses_from(&mut self, address: IpAddr) -> Guesses {
        self.addresses.retain(|_, turn| Arc::strong_count(turn) > 1);
        let address = Arc::clone(self.addresses.entry(address).or_default());
        Guesses { address, overall: Arc::clone(&self.overall) }
    }
}

impl Guesses {
    /// The pause comes before the check, and binds a right guess too. If only refusals were slow,
    /// a guesser would hang up on any answer that did not come at once.
    pub async fn check<Verdict>(&self, judge: impl FnOnce() -> Option<Verdict>) -> Option<Verdict> {
        let address = Arc::clone(&self.address).lock_owned().await;
        let overall = Arc::clone(&self.overall).lock_owned().await;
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

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn addresses_that_have_left_are_forgotten() {
        let mut pacer = GuessPacer::default();
        for last in 0..=255 {
            pacer.guesses_from([192, 0, 2, last].into());
        }
        assert_eq!(pacer.addresses.len(), 1);
    }

    #[tokio::test]
    async fn a_wrong_guess_delays_the_next_connection_from_there_and_less_so_from_elsewhere() {
        let mut pacer = GuessPacer::default();
        let mut guesses = |last| pacer.guesses_from([192, 0, 2, last].into());
        let start = Instant::now();
        assert!(guesses(1).check(|| None::<()>).await.is_none());
        assert!(guesses(2).check(|| Some(())).await.is_some());
        assert!(start.elapsed() >= OVERALL_PAUSE);
        assert!(guesses(1).check(|| Some(())).await.is_some());
        assert!(start.elapsed() >= ADDRESS_PAUSE);
    }
}
