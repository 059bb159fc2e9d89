//! Bridging: repeating on the LAN the states that came by unicast, for players who have no link.
//!
//! Several hosts on one LAN may be able to do it, and the player itself may be there too. They need
//! no election: each waits a random time before it repeats a state, and keeps quiet if it hears
//! that state on the LAN meanwhile. The first to speak waits no more, until it hears somebody else.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use rand::{Rng, RngExt};

use crate::mazewar::wire::State;

/// The wait for a player whom nobody has put on the LAN yet.
const FIRST_WAIT: Range<Duration> = Duration::from_millis(10)..Duration::from_millis(40);
/// The wait once somebody else has. Wi-Fi can hold multicast back for a few hundred milliseconds.
const STANDBY_WAIT: Range<Duration> = Duration::from_millis(300)..Duration::from_millis(600);

/// "Somebody on this LAN is watching." A bridge repeats nothing on a LAN where it hears nobody, and
/// a spectator is otherwise silent.
pub const SPECTATOR: &[u8] = b"MZO\x01";
/// Somewhat less than a heartbeat, so that each heartbeat of a bridge can be answered.
pub const SPECTATOR_GAP: Duration = Duration::from_millis(900);

/// Where a state has its flags.
const FLAGS_AT: usize = 23;
/// The flag by which a host tells spectators that it could bridge for them.
const LINKED: u8 = 0x08;

pub fn set_linked(state: &mut [u8]) {
    if let Some(flags) = state.get_mut(FLAGS_AT) {
        *flags |= LINKED;
    }
}

pub fn is_linked(state: &[u8]) -> bool {
    state.get(FLAGS_AT).is_some_and(|flags| flags & LINKED != 0) && State::decode(state).is_ok()
}

/// Our part in putting one player's states on the LAN.
#[derive(Debug)]
pub struct Standby {
    /// The latest sequence number that has been on the LAN.
    carried: Option<u32>,
    wait: Duration,
}

impl Standby {
    pub fn new(rng: &mut impl Rng) -> Self {
        Self { carried: None, wait: rng.random_range(FIRST_WAIT) }
    }

    /// When a state must go on the LAN, unless it has been there.
    pub fn due(&self, sequence: u32, arrived: Instant) -> Option<Instant> {
        self.lacks(sequence).then(|| arrived + self.wait)
    }

    /// Somebody else has put this state on the LAN.
    pub fn note_heard(&mut self, sequence: u32, rng: &mut impl Rng) {
        if self.lacks(sequence) {
            self.carried = Some(sequence);
        }
        self.wait = rng.random_range(STANDBY_WAIT);
    }

    pub fn note_sent(&mut self, sequence: u32) {
        *self = Self { carried: Some(sequence), wait: Duration::ZERO };
    }

    fn lacks(&self, sequence: u32) -> bool {
        self.carried.is_none_or(|carried| super::is_after(sequence, carried))
    }
}
