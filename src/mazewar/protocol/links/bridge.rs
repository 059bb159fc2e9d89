//! Bridging: repeating on each LAN the states that came another way, for players who have no link.
//!
//! Several hosts on one LAN may be able to do it, and the player itself may be there too. They need
//! no election: each waits a random time before it repeats a state, and keeps quiet if it hears
//! that state on that LAN meanwhile. Once one has repeated a state, it repeats later ones at once,
//! until it hears another host do so.

use std::{
    collections::BTreeMap,
    ops::Range,
    time::{Duration, Instant},
};

use rand::{Rng, RngExt};

use super::LanId;
use crate::mazewar::protocol::{DROPPED_AFTER, is_after};

const MAX_LANS: usize = 256;

/// The wait for a player whom nobody has put on the LAN yet.
const FIRST_WAIT: Range<Duration> = Duration::from_millis(10)..Duration::from_millis(40);
/// The wait once somebody else has. Wi-Fi can hold multicast back for a few hundred milliseconds.
const STANDBY_WAIT: Range<Duration> = Duration::from_millis(300)..Duration::from_millis(600);

/// "Somebody on this LAN is watching." A bridge repeats nothing on a LAN where it hears nobody, and
/// a spectator is otherwise silent.
pub const SPECTATOR: &[u8] = b"MZO\x01";
/// Somewhat less than a heartbeat, so that each heartbeat of a bridge can be answered.
pub const SPECTATOR_GAP: Duration = Duration::from_millis(900);

/// Decides on which LANs we bridge: those where we hear somebody, while we have a link.
#[derive(Debug, Default)]
pub struct Audience {
    /// When each LAN will count as empty.
    lans: BTreeMap<LanId, Instant>,
    /// It outlasts a BYE, so that the farewells which came just before are still bridged.
    linked_until: Option<Instant>,
}

impl Audience {
    /// A player or a spectator is on this LAN. False if the table has no room for it.
    pub fn note_heard(&mut self, lan: LanId, heard: Instant) -> bool {
        let has_room = self.lans.len() < MAX_LANS || self.lans.contains_key(&lan);
        if has_room {
            let until = self.lans.entry(lan).or_insert(heard);
            *until = (*until).max(heard + DROPPED_AFTER);
        }
        has_room
    }

    pub fn note_linked(&mut self, now: Instant) {
        self.linked_until = Some(now + DROPPED_AFTER);
    }

    pub fn lans(&self, now: Instant) -> impl Iterator<Item = LanId> {
        let is_linked = self.linked_until.is_some_and(|until| now < until);
        self.lans.iter().filter(move |&(_, &until)| is_linked && now < until).map(|(&lan, _)| lan)
    }

    /// Removes and returns a LAN that has fallen silent, if there is one.
    pub fn pop_empty(&mut self, now: Instant) -> Option<LanId> {
        let (&lan, _) = self.lans.iter().find(|&(_, &until)| until <= now)?;
        self.lans.remove(&lan);
        Some(lan)
    }
}

/// Our part in putting one player's states on the LANs.
#[derive(Debug)]
pub struct Standby {
    first_wait: Duration,
    /// For the LANs of the [`Audience`] that have carried this player.
    lans: BTreeMap<LanId, Carried>,
}

#[derive(Clone, Copy, Debug)]
struct Carried {
    /// The latest that has been on the LAN.
    sequence: u32,
    /// How long we hold a later one back.
    wait: Duration,
}

impl Standby {
    pub fn new(rng: &mut impl Rng) -> Self {
        Self { first_wait: rng.random_range(FIRST_WAIT), lans: BTreeMap::new() }
    }

    /// When a state must go on this LAN, unless it has been there.
    pub fn due(&self, lan: LanId, sequence: u32, arrived: Instant) -> Option<Instant> {
        match self.lans.get(&lan) {
            None => Some(arrived + self.first_wait),
            Some(latest) => is_after(sequence, latest.sequence).then(|| arrived + latest.wait),
        }
    }

    /// Somebody else has put this state on this LAN.
    pub fn note_heard(&mut self, lan: LanId, sequence: u32, rng: &mut impl Rng) {
        let wait = rng.random_range(STANDBY_WAIT);
        let latest = self.lans.entry(lan).or_insert(Carried { sequence, wait });
        latest.wait = wait;
        if is_after(sequence, latest.sequence) {
            latest.sequence = sequence;
        }
    }

    pub fn note_sent(&mut self, lan: LanId, sequence: u32) {
        self.lans.insert(lan, Carried { sequence, wait: Duration::ZERO });
    }

    pub fn forget(&mut self, lan: LanId) {
        self.lans.remove(&lan);
    }
}
