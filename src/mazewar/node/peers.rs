//! The other players, as each last described itself, and those who have just gone.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use crate::{
    grid::Pos,
    mazewar::{
        player::{Id, Name},
        rules::{Missile, Pose},
        wire::{Claim, Shot, State, Ticket},
    },
};

const LAGGING_AFTER: Duration = Duration::from_secs(2);
pub const DROPPED_AFTER: Duration = Duration::from_secs(5);
/// Long enough for any stray duplicate to have arrived.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30);

/// Twice the seats, less our own: two full games that were apart can merge and lose nobody.
pub const MAX_PEERS: usize = 2 * super::SEATS - 1;
pub const MAX_DEPARTED: usize = 256;

/// Who keeps a cell or a seat that two want: the lesser. So a newcomer yields to those who play
/// already and to earlier newcomers, and everybody agrees without asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub joining: Option<Ticket>,
    pub id: Id,
}

#[derive(Debug)]
pub struct Peer {
    pub rank: Rank,
    pub name: Name,
    pub pose: Pose,
    pub score: i32,
    sequence: u32,
    heard: Instant,
    threats: Vec<Threat>,
}

/// A peer's missile, timed by our clock.
#[derive(Clone, Copy, Debug)]
struct Threat {
    number: u32,
    missile: Missile,
    /// It hit us or somebody else, though its owner may not know yet.
    is_claimed: bool,
}

impl Peer {
    fn new(state: &State, known: &[Threat], now: Instant) -> Self {
        let threat = |&Shot { number, origin, age_ms }| {
            let known = known.iter().find(|threat| threat.number == number);
            let fired = now - Duration::from_millis(age_ms.into());
            // Delay only ever makes a missile look younger, so the earliest estimate is the best.
            let fired = known.map_or(fired, |known| known.missile.fired.min(fired));
            let is_claimed = known.is_some_and(|known| known.is_claimed);
            Threat { number, missile: Missile { origin, fired }, is_claimed }
        };
        Self {
            rank: Rank { joining: state.joining, id: state.id },
            name: state.name.clone(),
            pose: state.pose,
            score: state.score,
            sequence: state.sequence,
            heard: now,
            threats: state.shots.iter().map(threat).collect(),
        }
    }

    pub fn is_lagging(&self, now: Instant) -> bool {
        self.heard + LAGGING_AFTER <= now
    }

    /// The missiles that can still hit us, each with the claim that we would then make.
    pub fn missiles(&self) -> impl Iterator<Item = (Claim, Missile)> {
        let unclaimed = self.threats.iter().filter(|threat| !threat.is_claimed);
        unclaimed
            .map(|threat| (Claim { shooter: self.rank.id, number: threat.number }, threat.missile))
    }
}

/// What a state turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// A duplicate, overtaken by a later one, or from one player too many.
    Ignored,
    InOrder,
    AfterGap,
}

#[derive(Debug, Default)]
pub struct Peers {
    playing: BTreeMap<Id, Peer>,
    /// With the time at which each went, oldest first. A late duplicate must not bring one back.
    departed: VecDeque<(Instant, Peer)>,
}

impl Peers {
    pub fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.playing.values()
    }

    pub fn get(&self, id: Id) -> Option<&Peer> {
        self.playing.get(&id)
    }

    pub fn occupy(&self, pos: Pos) -> bool {
        self.iter().any(|peer| peer.pose.pos == pos)
    }

    pub fn update(&mut self, state: &State, now: Instant) -> Arrival {
        let id = state.id;
        let departed =
            || self.departed.iter().map(|(_, peer)| peer).find(|peer| peer.rank.id == id);
        let known = self.get(id).or_else(departed);
        // Signed, so that the count may wrap around.
        let advance = known.map_or(1, |peer| state.sequence.wrapping_sub(peer.sequence) as i32);
        let is_playing = self.playing.contains_key(&id);
        if advance <= 0 || (!is_playing && self.playing.len() == MAX_PEERS) {
            return Arrival::Ignored;
        }

        let peer = Peer::new(state, known.map_or(&[], |peer| &peer.threats), now);
        if !is_playing {
            self.departed.retain(|(_, peer)| peer.rank.id != id);
        }
        self.playing.insert(id, peer);
        if state.leaving {
            self.depart(id, now);
        }
        if advance == 1 { Arrival::InOrder } else { Arrival::AfterGap }
    }

    /// Takes a missile out of the air, because it has hit somebody.
    pub fn mark_claimed(&mut self, Claim { shooter, number }: Claim) {
        let threats = self.playing.get_mut(&shooter).into_iter().flat_map(|peer| &mut peer.threats);
        threats
            .filter(|threat| threat.number == number)
            .for_each(|threat| threat.is_claimed = true);
    }

    pub fn expire(&mut self, now: Instant) {
        let silent = self.iter().filter(|peer| peer.heard + DROPPED_AFTER <= now);
        for id in silent.map(|peer| peer.rank.id).collect::<Vec<_>>() {
            self.depart(id, now);
        }
        self.departed.retain(|&(went, _)| now < went + FORGOTTEN_AFTER);
    }

    /// When the next one starts to lag, or is dropped.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let patience =
            |peer: &Peer| if peer.is_lagging(now) { DROPPED_AFTER } else { LAGGING_AFTER };
        self.iter().map(|peer| peer.heard + patience(peer)).min()
    }

    fn depart(&mut self, id: Id, now: Instant) {
        self.departed.extend(self.playing.remove(&id).map(|peer| (now, peer)));
        if self.departed.len() > MAX_DEPARTED {
            self.departed.pop_front();
        }
    }
}
