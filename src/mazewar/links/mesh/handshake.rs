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
use crate::mazewar::links::{
    Mismatch, Route,
    message::{Cookie, Hello, Message, Refusal},
};

/// How far `--join` has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joining {
    /// With the reason for the latest refusal, if there was one.
    Waiting(Option<Mismatch>),
    Failed(Option<Mismatch>),
    Done,
}

impl Mesh {
    pub fn refuse(&mut self, now: Instant, to: SocketAddr, refusal: Refusal) {
        if self.validator.may_answer(now, to) {
            self.outbox.push(Route::Unicast(to), refusal.encode());
        }
    }

    pub fn handle_refusal(&mut self, from: SocketAddr, reason: Mismatch) {
        if matches!(self.joining, Joining::Waiting(_)) && self.named.contains(&from) {
            self.joining = Joining::Waiting(Some(reason));
            self.dials.cut_short(from);
        }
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
        let shares_our_maze = hello.joining || hello.walls == self.walls;
        if is_validated && shares_our_maze && self.joining == Joining::Done {
            self.link(now, from, hello);
        }
    }

    pub(super) fn send_due_hellos(&mut self, now: Instant) {
        self.neighbours.forget_the_long_silent();
        let mut due = self.dials.take_due(now);
        for (_, neighbour) in self.neighbours.iter_mut() {
            due.extend(neighbour.take_due_hellos(now));
        }
        for address in due {
            self.send_hello(now, address, Cookie::default(), false);
        }
        if let Joining::Waiting(refusal) = self.joining
            && self.dials.next_deadline(now).is_none()
        {
            self.joining = Joining::Failed(refusal);
        }
    }

    /// Takes the other's maze. If two hosts join each other, the one with the lower id keeps its own.
    fn finish_joining(&mut self, hello: &Hello) {
        if hello.joining && self.host < hello.host {
            self.joining = Joining::Done;
        } else if let Some(maze) = hello.walls.maze() {
            (self.maze, self.walls, self.joining) = (maze, hello.walls, Joining::Done);
        }
    }

    fn link(&mut self, now: Instant, address: SocketAddr, hello: &Hello) {
        let was_up = self.neighbours.is_up(now, hello.host);
        let Some(neighbour) = self.neighbours.admit(now, hello.host, address) else { return };
        neighbour.is_named |= self.named.contains(&address);
        neighbour.ping_now(now);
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
