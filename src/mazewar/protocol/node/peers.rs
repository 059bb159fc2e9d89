//! The other players, as each last described itself, and those who have just gone.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::contact::ContactCheck;
use crate::{
    grid::Pos,
    mazewar::{
        protocol::{
            DROPPED_AFTER, FORGOTTEN_AFTER, is_after,
            wire::{Claim, Contact, Shot, State, Ticket},
        },
        rules::{Id, Maze, Missile, Pose, Tally},
        view::Identity,
    },
};

const LAGGING_AFTER: Duration = Duration::from_secs(2);

/// The most players that a game admits, if its maze has room for them.
pub const SEATS: usize = 64;
/// Twice the seats, less our own: two full games that were apart can merge and lose nobody.
const MAX_PEERS: usize = 2 * SEATS - 1;
const MAX_DEPARTED: usize = 256;

pub fn seats(maze: &Maze) -> usize {
    maze.spawn_cells().take(SEATS).count()
}

/// Of two players who want one cell or seat, the lesser rank keeps it. So a newcomer yields to
/// those who play already and to earlier newcomers, and everybody agrees without asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub joining: Option<Ticket>,
    pub id: Id,
}

#[derive(Debug)]
pub struct Peer {
    pub who: Identity,
    pub joining: Option<Ticket>,
    pub pose: Pose,
    pub is_away: bool,
    pub score: i32,
    /// The last that it sent, unless its score no longer follows from that.
    pub tally: Option<Tally>,
    /// The match that its latest state reported on.
    pub in_match: Option<Ticket>,
    /// The highest-numbered of its missiles that we know to have tagged somebody.
    pub last_award: u32,
    /// `None` if it does not answer such checks.
    pub contact: Option<ContactCheck>,
    pub heard: Instant,
    lags_from: Instant,
    sequence: u32,
    missiles: Vec<PeerMissile>,
    /// Those of its missiles, so that the search for a hit can pass over most peers.
    pub lanes: u64,
}

/// A peer's missile, timed by our clock.
#[derive(Clone, Copy, Debug)]
struct PeerMissile {
    number: u32,
    missile: Missile,
    /// It hit us or somebody else, though its owner may not know yet.
    is_claimed: bool,
}

impl Peer {
    /// A peer of whom nothing else is known. [`Self::update`] fills in the rest.
    fn new(state: &State, arrived: Instant) -> Self {
        Self {
            who: state.identity(),
            joining: None,
            pose: state.pose,
            is_away: false,
            score: state.score,
            tally: Some(Tally::default()),
            in_match: None,
            last_award: 0,
            contact: None,
            sequence: state.sequence,
            heard: arrived,
            lags_from: arrived,
            missiles: Vec::new(),
            lanes: 0,
        }
    }

    fn update(&mut self, state: &State, arrived: Instant) {
        self.missiles.retain(|known| state.shots.iter().any(|shot| shot.number == known.number));
        for &Shot { number, origin, age_ms } in &state.shots {
            let fired = arrived - Duration::from_millis(age_ms.into());
            let (missile, is_claimed) = (Missile { origin, fired }, false);
            match self.missiles.iter_mut().find(|known| known.number == number) {
                // Delay only makes a missile look younger, so the earliest estimate is the best.
                Some(known) => {
                    known.missile = Missile { origin, fired: fired.min(known.missile.fired) }
                }
                None => self.missiles.push(PeerMissile { number, missile, is_claimed }),
            }
        }
        self.lanes = self.missiles.iter().fold(0, |all, it| all | it.missile.lane());
        if self.who.name != state.name {
            self.who.name = state.name.clone();
        }
        (self.who.coat, self.joining) = (state.coat(), state.joining);
        self.is_away = state.extensions.away;
        (self.pose, self.score) = (state.pose, state.score);
        (self.sequence, self.heard) = (state.sequence, arrived.max(self.heard));
        self.lags_from = self.heard + LAGGING_AFTER;

        let tally = state.extensions.tally.or(self.tally);
        self.tally = tally.filter(|tally| tally.score() == state.score);
        self.in_match = state.extensions.match_report.map(|report| report.ticket);
    }

    pub fn rank(&self) -> Rank {
        Rank { joining: self.joining, id: self.who.id }
    }

    pub fn occupies(&self, pos: Pos) -> bool {
        self.pose.pos == pos && !self.is_away
    }

    pub fn is_lagging(&self, now: Instant) -> bool {
        self.lags_from <= now
    }

    pub fn cannot_hear_us(&self, now: Instant) -> bool {
        let has_failed = |check: &ContactCheck| check.has_failed(self.heard);
        !self.is_lagging(now) && self.contact.as_ref().is_some_and(has_failed)
    }

    /// The missiles that can still hit us, each with the claim that we would then make.
    pub fn missiles(&self) -> impl Iterator<Item = (Claim, Missile)> {
        let unclaimed = self.missiles.iter().filter(|it| !it.is_claimed);
        unclaimed.map(|it| (Claim { shooter: self.who.id, number: it.number }, it.missile))
    }
}

/// What accepting a state showed, besides its contents.
#[derive(Clone, Copy, Debug)]
pub struct Accepted {
    /// If the sender's previous state never came, when we last heard one that did.
    pub gap_since: Option<Instant>,
    /// Its rat has moved, or its score has changed.
    pub has_changed: bool,
    pub was_playing: bool,
    pub is_playing: bool,
    pub was_away: bool,
}

#[derive(Debug, Default)]
pub struct Peers {
    /// In order of id. It is scanned far more often than it changes, so it is a plain list.
    playing: Vec<Peer>,
    /// Their ids, which are much quicker to search in a list of their own.
    ids: Vec<Id>,
    /// With the time at which each went, oldest first. A late duplicate must not bring one back.
    departed: VecDeque<(Instant, Peer)>,
}

impl Peers {
    pub fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.playing.iter()
    }

    pub fn get(&self, id: Id) -> Option<&Peer> {
        Some(&self.playing[self.index(id).ok()?])
    }

    /// A player who is here, or has just gone.
    pub fn known_mut(&mut self, id: Id) -> Option<&mut Peer> {
        match self.index(id) {
            Ok(index) => Some(&mut self.playing[index]),
            Err(_) => self.departed.iter_mut().map(|(_, peer)| peer).find(|it| it.who.id == id),
        }
    }

    pub fn is_occupied(&self, pos: Pos) -> bool {
        self.iter().any(|peer| peer.occupies(pos))
    }

    /// Returns `None` for a duplicate, a state that a later one overtook, or one player too many.
    pub fn update(&mut self, state: &State, arrived: Instant, now: Instant) -> Option<Accepted> {
        let id = state.id;
        let place = self.index(id);
        let was_playing = place.is_ok();
        let last = match place {
            Ok(index) => Some(self.playing[index].sequence),
            Err(_) if self.playing.len() == MAX_PEERS => return None,
            Err(_) => self.known_mut(id).map(|departed| departed.sequence),
        };
        if last.is_some_and(|last| !is_after(state.sequence, last)) {
            return None;
        }

        let (Ok(place) | Err(place)) = place;
        if !was_playing {
            let index = self.departed.iter().position(|(_, peer)| peer.who.id == id);
            let returning = index.and_then(|index| self.departed.remove(index));
            let peer = returning.map_or_else(|| Peer::new(state, arrived), |(_, peer)| peer);
            let contact = state.extensions.answers_contact.then(|| ContactCheck::new(now));
            self.ids.insert(place, id);
            self.playing.insert(place, Peer { contact, ..peer });
        }
        let peer = &mut self.playing[place];
        let gap_since = (state.sequence.wrapping_sub(peer.sequence) > 1).then_some(peer.heard);
        let has_changed = (peer.pose, peer.score) != (state.pose, state.score);
        let was_away = peer.is_away;
        peer.update(state, arrived);
        // A state that waited in our queue for seconds is no sign that its sender is still there.
        let is_playing = !state.leaving && (was_playing || now < arrived + DROPPED_AFTER);
        if !is_playing {
            self.depart(id, now);
        }
        Some(Accepted { gap_since, has_changed, was_playing, is_playing, was_away })
    }

    /// Takes a missile out of the air, because it has hit somebody.
    pub fn mark_claimed(&mut self, Claim { shooter, number }: Claim) {
        let Ok(index) = self.index(shooter) else { return };
        for missile in &mut self.playing[index].missiles {
            missile.is_claimed |= missile.number == number;
        }
    }

    /// The CONTACT records of our next state.
    pub fn poll_contacts(&mut self, now: Instant) -> Vec<Contact> {
        let contact = |peer: &mut Peer| {
            let is_lagging = peer.is_lagging(now);
            Some(Contact { peer: peer.who.id, hearing: peer.contact.as_mut()?.poll(is_lagging)? })
        };
        self.playing.iter_mut().filter_map(contact).collect()
    }

    /// Drops the peers that have been silent for too long, and returns who they were.
    pub fn expire(&mut self, now: Instant) -> Vec<Identity> {
        let silent = self.iter().filter(|it| it.is_lagging(now) && it.heard + DROPPED_AFTER <= now);
        let dropped: Vec<_> = silent.map(|peer| peer.who.clone()).collect();
        for player in &dropped {
            self.depart(player.id, now);
        }
        self.departed.retain(|&(went, _)| now < went + FORGOTTEN_AFTER);
        dropped
    }

    /// When the next one starts to lag, or is dropped.
    pub fn next_deadline(&self, now: Instant) -> Option<Instant> {
        let next =
            |it: &Peer| if it.is_lagging(now) { it.heard + DROPPED_AFTER } else { it.lags_from };
        self.iter().map(next).min()
    }

    /// Where this peer is in the list, or else where it would go.
    fn index(&self, id: Id) -> Result<usize, usize> {
        self.ids.binary_search(&id)
    }

    fn depart(&mut self, id: Id, now: Instant) {
        if let Ok(index) = self.index(id) {
            self.ids.remove(index);
            self.departed.push_back((now, self.playing.remove(index)));
        }
        if self.departed.len() > MAX_DEPARTED {
            self.departed.pop_front();
        }
    }
}
