//! The players whose states pass through this host: what each last sent, and how it reaches us.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use rand::Rng;

use super::{
    LanId, STALE_AFTER,
    bridge::Standby,
    message::{Digest, HostId},
};
use crate::mazewar::{
    protocol::{FORGOTTEN_AFTER, is_after, wire::State},
    rules::Id,
};

pub const MAX_ORIGINS: usize = 256;
const MAX_BACKLOG: usize = 16;
/// Longer than a bridge ever holds a state back, and than two routes usually differ in delay.
const BACKLOG_SPAN: Duration = Duration::from_millis(700);
/// How long a relay has to deliver before another's offer is taken instead.
const RELAY_PATIENCE: Duration = Duration::from_millis(500);
/// A relay is dismissed once other routes have been faster for this long.
const REDUNDANT_AFTER: Duration = Duration::from_secs(2);

/// How a state came to this host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// From one of our own players.
    Local,
    Lan(LanId),
    /// Straight from its player's host.
    Direct(HostId),
    Relayed(HostId),
}

/// A state as it came, kept for whoever needs it next.
#[derive(Debug)]
pub struct Recent {
    pub sequence: u32,
    pub arrived: Instant,
    pub is_leaving: bool,
    pub bytes: Vec<u8>,
}

/// The neighbour that we have asked to relay a player.
#[derive(Clone, Copy, Debug)]
pub struct Relay {
    pub host: HostId,
    /// It hears the player straight from that player's host, so no relayed route is shorter.
    is_adjacent: bool,
    /// When we asked it, or when it was last the first to bring a state.
    useful_at: Instant,
}

#[derive(Debug)]
pub struct Origin {
    pub is_local: bool,
    /// It is playing, and its latest state is not stale.
    pub is_live: bool,
    has_left: bool,
    sequence: Option<u32>,
    /// When its latest state came, or when we first heard of it.
    heard: Instant,
    /// Its latest states, oldest first. A new route starts with them, so that changing routes
    /// leaves no gap in the sequence numbers, which would look like loss.
    pub backlog: VecDeque<Recent>,
    /// Its host, and when that last sent us one of its states.
    direct: Option<(HostId, Instant)>,
    pub relay: Option<Relay>,
    pub standby: Standby,
}

impl Origin {
    /// Records a state. True if it is newer than any before, and so must be forwarded.
    pub fn accept(&mut self, now: Instant, source: Source, state: &State, bytes: &[u8]) -> bool {
        let is_new = self.sequence.is_none_or(|latest| is_after(state.sequence, latest));
        if is_new {
            self.is_local = source == Source::Local;
            (self.is_live, self.has_left) = (!state.leaving, state.leaving);
            (self.sequence, self.heard) = (Some(state.sequence), now);
            self.backlog.retain(|recent| now < recent.arrived + BACKLOG_SPAN);
            if self.backlog.len() == MAX_BACKLOG {
                self.backlog.pop_front();
            }
            let (sequence, is_leaving, bytes) = (state.sequence, state.leaving, bytes.to_vec());
            self.backlog.push_back(Recent { sequence, arrived: now, is_leaving, bytes });
        }
        match (source, &mut self.relay) {
            (Source::Direct(host), _) => (self.direct, self.relay) = (Some((host, now)), None),
            _ if !is_new => {}
            _ if state.leaving => self.relay = None,
            (Source::Relayed(host), Some(relay)) if relay.host == host => relay.useful_at = now,
            // Another route is faster. It cannot lead back through us, so the relay is not needed.
            (_, relay) => drop(relay.take_if(|relay| relay.useful_at + REDUNDANT_AFTER <= now)),
        }
        is_new
    }

    /// Its host, if we hear it straight from there.
    pub fn direct_host(&self, now: Instant) -> Option<HostId> {
        self.direct.filter(|&(_, heard)| now < heard + STALE_AFTER).map(|(host, _)| host)
    }

    pub fn relay_host(&self) -> Option<HostId> {
        self.relay.map(|relay| relay.host)
    }

    /// A neighbour could relay this player. True if we take the offer, and so must ask for it.
    pub fn consider_offer(
        &mut self,
        now: Instant,
        host: HostId,
        is_adjacent: bool,
        is_up: impl Fn(HostId) -> bool,
    ) -> bool {
        let is_needed = match self.relay {
            _ if self.has_left || self.is_local => false,
            None => !self.is_live,
            Some(relay) => {
                // A second offer from the same host suggests that our WANT was lost.
                let may_ask = relay.host == host || relay.useful_at + RELAY_PATIENCE <= now;
                let is_shorter = is_adjacent && !relay.is_adjacent;
                (!self.is_live && may_ask) || !is_up(relay.host) || is_shorter
            }
        };
        if is_needed {
            self.relay = Some(Relay { host, is_adjacent, useful_at: now });
        }
        is_needed
    }
}

#[derive(Debug, Default)]
pub struct Origins(BTreeMap<Id, Origin>);

impl Origins {
    pub fn get(&self, id: Id) -> Option<&Origin> {
        self.0.get(&id)
    }

    /// Finds or adds a player. `None` if the table is full of live ones.
    pub fn entry(&mut self, now: Instant, id: Id, rng: &mut impl Rng) -> Option<&mut Origin> {
        if self.0.len() == MAX_ORIGINS && !self.0.contains_key(&id) {
            let absent = self.iter().filter(|(_, origin)| !origin.is_live);
            let (longest_absent, _) = absent.min_by_key(|(_, origin)| origin.heard)?;
            self.0.remove(&longest_absent);
        }
        Some(self.0.entry(id).or_insert_with(|| Origin {
            is_local: false,
            is_live: false,
            has_left: false,
            sequence: None,
            heard: now,
            backlog: VecDeque::new(),
            direct: None,
            relay: None,
            standby: Standby::new(rng),
        }))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &Origin)> {
        self.0.iter().map(|(&id, origin)| (id, origin))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Origin> {
        self.0.values_mut()
    }

    pub fn live(&self) -> impl Iterator<Item = (Id, &Origin)> {
        self.iter().filter(|(_, origin)| origin.is_live)
    }

    pub fn digest(&self) -> Digest {
        self.live().map(|(id, _)| id).collect()
    }

    /// Those whom we have asked this neighbour to relay.
    pub fn wanted_from(&self, host: HostId) -> Vec<Id> {
        let wanted = self.iter().filter(|(_, origin)| origin.relay_host() == Some(host));
        wanted.map(|(id, _)| id).collect()
    }

    /// Lets time pass. Returns the live players who have gone stale.
    pub fn expire(&mut self, now: Instant) -> Vec<Id> {
        self.0.retain(|_, origin| now < origin.heard + FORGOTTEN_AFTER);
        let mut lost = Vec::new();
        for (&id, origin) in self.0.iter_mut().filter(|(_, it)| it.heard + STALE_AFTER <= now) {
            lost.extend(origin.is_live.then_some(id));
            origin.is_live = false;
            origin.backlog.clear();
        }
        lost
    }

    /// When the next one goes stale.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.live().map(|(_, origin)| origin.heard + STALE_AFTER).min()
    }
}
