//! Making links. Each side sends a cookie, and trusts the other's address once it comes back.
//!
//! ```text
//!  joiner                                     listener
//!    | HELLO cookie a                            |
//!    |------------------------------------------>|
//!    |              HELLO cookie b, echo a, maze |
//!    |<------------------------------------------|
//!    | HELLO echo b, VALIDATED; then states      |
//!    |------------------------------------------>|
//! ```

use std::{net::SocketAddr, time::Instant};

use super::Mesh;
use crate::mazewar::protocol::links::{
    Mismatch, Route,
    message::{Cookie, Hello, HelloRefusal, Message},
};

/// How far `--join` has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joining {
    Waiting,
    Failed,
    Done,
}

/// A host that the user named, and that makes no link with us because it plays another game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MismatchedHost {
    pub address: SocketAddr,
    pub mismatch: Mismatch,
    /// When it first gave this reason.
    pub since: Instant,
}

impl Mesh {
    pub fn refuse(&mut self, now: Instant, to: SocketAddr, refusal: HelloRefusal) {
        if self.validator.may_answer(now, to) {
            self.outbox.push(Route::Unicast(to), refusal.encode());
        }
    }

    /// The host at this address plays another game than ours.
    pub fn handle_mismatch(&mut self, now: Instant, address: SocketAddr, mismatch: Mismatch) {
        if !self.named.contains(&address) {
            return;
        }
        if self.mismatched_hosts.get(&address).is_none_or(|known| known.mismatch != mismatch) {
            self.mismatched_hosts.insert(address, MismatchedHost { address, mismatch, since: now });
        }
        if self.joining == Joining::Waiting {
            self.dials.cut_short(address);
        }
    }

    /// A refusal can be forged, so one from a neighbour whose link is up counts for nothing.
    pub fn mismatched_hosts(&self, now: Instant) -> impl Iterator<Item = MismatchedHost> {
        self.mismatched_hosts.values().copied().filter(move |named| {
            self.neighbours.at(named.address).is_none_or(|host| !self.neighbours.is_up(now, host))
        })
    }

    pub(super) fn handle_hello(&mut self, now: Instant, from: SocketAddr, hello: &Hello) {
        // Until we are in a game, we have no maze to give to a stranger.
        let is_welcome = self.joining == Joining::Done || self.named.contains(&from);
        if hello.host == self.host || !is_welcome {
            return;
        }
        let is_validated = hello.echo == self.validator.cookie(now, from);
        if is_validated && self.joining != Joining::Done {
            self.finish_joining(hello);
        }
        let needs_answer = !(is_validated && hello.validated);
        if needs_answer && (is_validated || self.may_answer(now, from)) {
            self.send_hello(now, from, hello.cookie, is_validated);
        }
        if is_validated && self.joining == Joining::Done {
            if hello.joining || hello.walls == self.walls {
                self.link(now, from, hello);
            } else {
                self.handle_mismatch(now, from, Mismatch::OtherMaze);
            }
        }
    }

    pub(super) fn send_due_hellos(&mut self, now: Instant) {
        self.neighbours.forget_unanswering();
        let dialled = self.dials.take_due(now).into_iter();
        let mut due: Vec<_> = dialled.map(|address| (address, Cookie::default())).collect();
        for (_, neighbour) in self.neighbours.iter_mut() {
            let echo = neighbour.cookie;
            due.extend(neighbour.take_due_hellos(now).iter().map(|&address| (address, echo)));
        }
        for (address, echo) in due {
            self.send_hello(now, address, echo, false);
        }
        if self.joining == Joining::Waiting && self.dials.next_deadline(now).is_none() {
            self.joining = Joining::Failed;
        }
    }

    /// Takes the other's maze. If two hosts join each other, the one with the lower id keeps its own.
    fn finish_joining(&mut self, hello: &Hello) {
        let keeps_ours = hello.joining && self.host < hello.host;
        if !keeps_ours {
            let Some(maze) = hello.walls.maze() else { return };
            (self.maze, self.walls) = (maze, hello.walls);
        }
        self.joining = Joining::Done;
        self.dials.allow_slow_attempts();
    }

    fn link(&mut self, now: Instant, address: SocketAddr, hello: &Hello) {
        let was_up = self.neighbours.is_up(now, hello.host);
        let Some(neighbour) = self.neighbours.admit(now, hello.host, address) else { return };
        neighbour.is_named |= self.named.contains(&address);
        neighbour.cookie = hello.cookie;
        neighbour.next_ping = now;
        self.dials.finish(address);
        if !was_up {
            let digest = self.origins.digest();
            let ours = self.origins.live().filter(|(_, origin)| origin.is_local);
            for recent in ours.flat_map(|(_, origin)| &origin.backlog) {
                self.outbox.send(address, &Message::Own(digest, &recent.bytes));
            }
        }
    }

    /// Whether a datagram from this address may be answered, which then counts as done.
    fn may_answer(&mut self, now: Instant, address: SocketAddr) -> bool {
        self.neighbours.at(address).is_some() || self.validator.may_answer(now, address)
    }

    fn send_hello(&mut self, now: Instant, to: SocketAddr, echo: Cookie, validated: bool) {
        let (host, walls, joining) = (self.host, self.walls, self.joining != Joining::Done);
        let cookie = self.validator.cookie(now, to);
        let hello = Hello { host, validated, joining, cookie, echo, walls };
        self.outbox.send(to, &Message::Hello(hello));
    }
}
