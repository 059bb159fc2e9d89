//! Follows a game without taking a seat. It has no way to send.

use std::{iter, time::Instant};

use super::knowledge::Knowledge;
use crate::mazewar::{
    protocol::wire::Decoded,
    rules::Maze,
    view::{Moment, View},
};

/// Driven as a [`Node`](super::Node) is.
#[derive(Debug)]
pub struct Spectator {
    knowledge: Knowledge,
    started: Instant,
    /// The latest time that we were told.
    now: Instant,
}

impl Spectator {
    pub fn new(maze: Maze, now: Instant) -> Self {
        Self { knowledge: Knowledge::new(maze, None), started: now, now }
    }

    pub fn handle_state(&mut self, now: Instant, arrived: Instant, decoded: &Decoded) {
        self.now = now;
        self.knowledge.handle_state(now, arrived, decoded, None);
    }

    pub fn player_count(&self) -> usize {
        self.knowledge.peers.iter().count()
    }

    /// Call it after each batch of datagrams, and at [`Self::next_deadline`] if none comes.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.now = now;
        self.knowledge.handle_timeout(now);
        self.knowledge.poll_phase(now);
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.knowledge.next_deadline(self.now)
    }

    /// The game as of the latest input.
    pub fn view(&self) -> View {
        self.knowledge.view(None, self.now)
    }

    /// The view, with the events since the last call.
    pub fn poll_moment(&mut self) -> Moment {
        let events = iter::from_fn(|| self.knowledge.poll_event()).collect();
        Moment { time: self.now - self.started, view: self.view(), events }
    }
}
