//! The layer beneath the nodes, which decides where each datagram goes. It does no I/O and reads no
//! clock. `docs/mazewar-protocol-extensions.md` is the specification.
//!
//! With no options it passes states to and from the LAN unchanged. `mesh` adds play by unicast,
//! with relays and bridges, and `seal` makes a game private on either kind of link.

mod bridge;
mod dials;
mod mesh;
mod message;
mod neighbours;
mod origins;
mod route;
mod seal;
#[cfg(test)]
mod tests;
mod validation;

use std::{
    collections::VecDeque,
    fmt,
    net::SocketAddr,
    time::{Duration, Instant},
};

use rand::{RngExt, rngs::StdRng};

use self::{
    mesh::Mesh,
    message::{HELLO_BYTES, HelloRefusal, Message},
    neighbours::Neighbour,
    origins::Source,
};
pub use self::{
    mesh::{Joining, MismatchedHost},
    route::{LanId, Received, Route, Transmit},
    seal::{GameKey, is_sealed},
};
use super::wire::{LinkFlag, State};
use crate::mazewar::{protocol::DROPPED_AFTER, rules::Maze};

/// The most that this layer adds to a state.
pub const MAX_OVERHEAD: usize = message::STATE_HEADER_BYTES + seal::OVERHEAD;

/// Every host is heard at least once a second, so a route that is silent for this long has failed.
const STALE_AFTER: Duration = Duration::from_millis(1500);
/// A player who is there answers a newcomer well within this time.
const ANSWERED_WITHIN: Duration = Duration::from_secs(1);

/// The default is an open game on the LAN alone.
#[derive(Clone, Default)]
pub struct Config {
    pub key: Option<GameKey>,
    /// `Some` plays by unicast too, and joins the game at these addresses if there are any.
    pub unicast: Option<Vec<SocketAddr>>,
    /// Play only with those on this machine, even if one of them could bridge for us.
    pub is_local: bool,
}

/// How another game differs from ours: in its passphrase, or else in its maze.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    NeedsPassphrase,
    HasNoPassphrase,
    OtherPassphrase,
    OtherMaze,
}

/// Completes a sentence that begins with the other game.
impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NeedsPassphrase => "needs a passphrase: set MAZEWAR_PASSPHRASE",
            Self::HasNoPassphrase => "has no passphrase, but you gave one",
            Self::OtherPassphrase => "has a different passphrase: is yours wrong?",
            Self::OtherMaze => "is in another maze",
        })
    }
}

/// Shared by all the nodes of one process.
pub struct Links {
    key: Option<GameKey>,
    /// Draws nonces and secrets, so it must be a cryptographic generator.
    rng: StdRng,
    mesh: Option<Mesh>,
    is_local: bool,
    /// Not yet sealed.
    outbox: VecDeque<Transmit>,
    /// The latest time that we were told.
    now: Instant,
    /// Another game on the LAN, and when we last heard it.
    other_game: Option<(Mismatch, Instant)>,
    /// From then on we count as alone, unless we hear a player first.
    alone_from: Instant,
    /// When we may next ask to be bridged for. `None` unless we are a spectator.
    next_request: Option<Instant>,
}

impl Links {
    pub fn new(config: Config, maze: &Maze, mut rng: StdRng, now: Instant) -> Self {
        let Config { key, unicast, is_local } = config;
        let mesh = unicast.map(|named| Mesh::new(maze, named, rng.random(), now));
        let (outbox, other_game, next_request) = Default::default();
        let alone_from = now + ANSWERED_WITHIN;
        Self { key, rng, mesh, is_local, outbox, now, other_game, alone_from, next_request }
    }

    /// We have no player, so bridges on the LAN will know of us only if we tell them.
    pub fn become_spectator(&mut self) {
        self.next_request = (!self.is_local).then_some(self.now);
    }

    pub fn has_unicast(&self) -> bool {
        self.mesh.is_some()
    }

    /// No node may start until this is [`Joining::Done`], since the maze is not yet known.
    pub fn joining(&self) -> Joining {
        self.mesh.as_ref().map_or(Joining::Done, |mesh| mesh.joining)
    }

    /// The maze of the game that we play by unicast.
    pub fn maze(&self) -> Option<&Maze> {
        self.mesh.as_ref().map(|mesh| &mesh.maze)
    }

    /// Returns the state that the datagram carries for the nodes, if any.
    pub fn handle_datagram(&mut self, now: Instant, datagram: &Received) -> Option<Vec<u8>> {
        self.now = now;
        let Received { from, arrived, ref bytes, .. } = *datagram;
        let state = match (from, self.open(bytes)) {
            (Route::Lan(lan), Some(plaintext)) if plaintext == bridge::SPECTATOR => {
                self.mesh.as_mut()?.audience.note_heard(lan, arrived);
                return None;
            }
            (Route::Lan(_), Some(state)) if self.is_local && LinkFlag::Bridged.is_set(&state) => {
                return None;
            }
            (Route::Lan(lan), Some(state)) => {
                self.handle_lan_state(now, arrived, lan, &state);
                state
            }
            (Route::Lan(_), None) => {
                if is_sealed(bytes) || State::decode(bytes).is_ok() {
                    self.other_game = Some((self.mismatch(is_sealed(bytes)), arrived));
                }
                // With no key, it is passed on for `--sniff` to explain, like any other stray.
                return self.key.is_none().then(|| bytes.clone());
            }
            (Route::Unicast(sender), plaintext) => {
                let Some(message) = plaintext.as_deref().and_then(Message::decode) else {
                    self.handle_unreadable(now, sender, bytes);
                    return None;
                };
                self.mesh.as_mut()?.handle_message(now, arrived, sender, &message)?.to_vec()
            }
        };
        self.alone_from = arrived + DROPPED_AFTER;
        Some(state)
    }

    /// Call it after each batch of datagrams, and at [`Self::next_deadline`] if none comes.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.now = now;
        if let Some(mesh) = &mut self.mesh {
            mesh.handle_timeout(now);
        }
    }

    /// Sends the state of one of this process's nodes to all other players.
    pub fn send(&mut self, now: Instant, state: &[u8]) {
        let mut bytes = state.to_vec();
        if let Some(mesh) = &mut self.mesh {
            mesh.handle_state(now, Source::Local, state);
            if mesh.is_linked(now) {
                LinkFlag::Linked.set(&mut bytes);
            }
        }
        if self.is_local {
            LinkFlag::Local.set(&mut bytes);
        }
        self.outbox.push_back(Transmit { to: Route::Lan(LanId::ALL), bytes });
    }

    /// Says goodbye, after the nodes have. Nothing but [`Self::poll_transmit`] may follow.
    pub fn leave(&mut self, now: Instant) {
        if let Some(mesh) = &mut self.mesh {
            mesh.leave(now);
        }
    }

    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        let mut transmit =
            self.outbox.pop_front().or_else(|| self.mesh.as_mut()?.poll_transmit())?;
        // A refusal is for somebody who does not have our key.
        if let Some(key) = &self.key
            && HelloRefusal::decode(&transmit.bytes).is_none()
        {
            transmit.bytes = key.seal(&transmit.bytes, &mut self.rng);
        }
        Some(transmit)
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.mesh.as_ref()?.next_deadline(self.now)
    }

    /// A game on the LAN that the user may have meant to be in. Only a player who is alone is told,
    /// so that outsiders cannot put words on the screens of a private game.
    pub fn other_game(&self) -> Option<Mismatch> {
        let (mismatch, heard) = self.other_game?;
        (self.alone_from <= self.now && self.now < heard + DROPPED_AFTER).then_some(mismatch)
    }

    /// Whether we are in contact with any host by unicast.
    pub fn is_linked(&self) -> bool {
        self.mesh.as_ref().is_some_and(|mesh| mesh.is_linked(self.now))
    }

    /// The host that we joined, if we have lost it and every other link.
    pub fn lost_contact(&self) -> Option<SocketAddr> {
        self.neighbours().find(|it| it.is_named && !self.is_linked()).map(Neighbour::address)
    }

    /// The hosts that `--join` named and that play another game.
    pub fn mismatched_hosts(&self) -> impl Iterator<Item = MismatchedHost> {
        self.mesh.iter().flat_map(|mesh| mesh.mismatched_hosts(self.now))
    }

    /// Where the links that are up lead, or if none is up, all those that we are trying to mend.
    pub fn addresses_in_use(&self) -> impl Iterator<Item = SocketAddr> {
        let is_linked = self.is_linked();
        self.neighbours().filter(move |it| it.is_up(self.now) || !is_linked).map(Neighbour::address)
    }

    fn neighbours(&self) -> impl Iterator<Item = &Neighbour> {
        self.mesh.iter().flat_map(|mesh| mesh.neighbours.iter())
    }

    /// `None` unless the datagram is sealed with our key, or neither side has one.
    fn open(&self, datagram: &[u8]) -> Option<Vec<u8>> {
        match &self.key {
            Some(key) => key.open(datagram),
            None => (!is_sealed(datagram)).then(|| datagram.to_vec()),
        }
    }

    fn handle_lan_state(&mut self, now: Instant, arrived: Instant, lan: LanId, state: &[u8]) {
        let is_to_forward = now < arrived + STALE_AFTER && !LinkFlag::Local.is_set(state);
        if let Some(mesh) = self.mesh.as_mut().filter(|_| is_to_forward) {
            mesh.handle_state(now, Source::Lan(lan), state);
        }
        if self.next_request.is_some_and(|next| next <= now) && LinkFlag::Linked.is_set(state) {
            self.next_request = Some(now + bridge::SPECTATOR_GAP);
            let bytes = bridge::SPECTATOR.to_vec();
            self.outbox.push_back(Transmit { to: Route::Lan(LanId::ALL), bytes });
        }
    }

    /// Refuses what looks like a HELLO with another passphrase, and takes note of refusals.
    fn handle_unreadable(&mut self, now: Instant, sender: SocketAddr, datagram: &[u8]) {
        let mismatch =
            HelloRefusal::decode(datagram).map(|refusal| self.mismatch(refusal.is_private));
        let is_hello = matches!(Message::decode(datagram), Some(Message::Hello(_)))
            || (is_sealed(datagram) && datagram.len() == HELLO_BYTES + seal::OVERHEAD);
        match (&mut self.mesh, mismatch) {
            (Some(mesh), Some(mismatch)) => mesh.handle_mismatch(now, sender, mismatch),
            (Some(mesh), None) if is_hello => {
                mesh.refuse(now, sender, HelloRefusal { is_private: self.key.is_some() });
            }
            _ => {}
        }
    }

    fn mismatch(&self, is_theirs_private: bool) -> Mismatch {
        match (self.key.is_some(), is_theirs_private) {
            (false, _) => Mismatch::NeedsPassphrase,
            (true, false) => Mismatch::HasNoPassphrase,
            (true, true) => Mismatch::OtherPassphrase,
        }
    }
}
