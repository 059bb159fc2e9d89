//! Follows a game without taking a seat. It has no way to send.

use std::{iter, time::Instant};

use super::observer::Observer;
use crate::mazewar::{
    protocol::wire::DecodeError,
    rules::maze::Maze,
    view::{Event, Moment, Overview},
};

/// Driven as a [`Node`](super::Node) is.
#[derive(Debug)]
pub struct Spectator {
    observer: Observer,
    /// The latest time that we were told.
    now: Instant,
}

impl Spectator {
    pub fn new(maze: Maze, now: Instant) -> Self {
        Self { observer: Observer::new(maze, None), now }
    }

    pub fn handle_datagram(
        &mut self,
        now: Instant,
        arrived: Instant,
        datagram: &[u8],
    ) -> Result<(), DecodeError> {
        self.now = now;
        self.observer.handle_datagram(now, arrived, datagram, None).map(drop)
    }

    /// Call it after each batch of datagrams, and at [`Self::next_deadline`] if none comes.
    pub fn handle_timeout(&mut self, now: Instant) {
        self.now = now;
        self.observer.handle_timeout(now);
        self.observer.poll_phase(now);
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.observer.poll_event()
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.observer.next_deadline(self.now)
    }

    /// The game as of the latest input.
    pub fn overview(&self) -> Overview {
        self.observer.overview(None, self.now)
    }

    /// The overview, with the events that have yet to be polled and the time since `start`.
    pub fn poll_moment(&mut self, start: Instant) -> Moment {
        let events = iter::from_fn(|| self.poll_event()).collect();
        Moment { time: self.now - start, overview: self.overview(), events }
    }
}
