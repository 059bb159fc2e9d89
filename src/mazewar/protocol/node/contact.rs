//! Finds out whether a peer that we hear also hears us, since a firewall often blocks one way.
//!
//! We ask a new peer until it answers, and ask again if it says that it has lost us. Questions and
//! answers travel in states that are sent anyway, and there are none while all is well.

use std::time::{Duration, Instant};

use crate::mazewar::protocol::wire::Hearing;

/// Time for our next heartbeat to carry the question and the peer's to answer, and one to spare.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);

/// The state of the check with one peer.
#[derive(Debug)]
pub struct ContactCheck {
    asking_since: Option<Instant>,
    owes_answer: bool,
}

impl ContactCheck {
    pub fn new(now: Instant) -> Self {
        Self { asking_since: Some(now), owes_answer: false }
    }

    /// Takes in what the peer says about us.
    pub fn handle(&mut self, hearing: Hearing, now: Instant) {
        self.asking_since = match hearing {
            Hearing::Lost => self.asking_since.or(Some(now)),
            Hearing::Heard | Hearing::Asking => None,
        };
        self.owes_answer |= hearing == Hearing::Asking;
    }

    /// What our next state says to the peer.
    pub fn poll(&mut self, is_lagging: bool) -> Option<Hearing> {
        let owes_answer = std::mem::take(&mut self.owes_answer);
        if is_lagging {
            Some(Hearing::Lost)
        } else if self.asking_since.is_some() {
            Some(Hearing::Asking)
        } else {
            owes_answer.then_some(Hearing::Heard)
        }
    }

    /// Whether a state that came at this time should have brought the answer.
    pub fn has_failed(&self, last_heard: Instant) -> bool {
        self.asking_since.is_some_and(|since| since + ANSWER_WITHIN <= last_heard)
    }
}
