//! A game in progress: the I/O shell that joins a [`Host`] to the real sockets and the real clock.
//!
//! Every front end is the same loop. Sleep until one of the session's descriptors is readable or
//! its deadline has come, call [`Session::pump`], pass on any commands, and show the world.

use std::{
    iter,
    os::fd::BorrowedFd,
    time::{Instant, SystemTime},
};

use super::{
    clock,
    host::{GameFull, Host, Lineup},
    maze::Maze,
    net::{Endpoint, Sockets},
    node::Node,
    notice::Notice,
    rules::Command,
    wire::Ticket,
    world::{Event, World},
};

/// Dropping it leaves the game, bots and all.
#[derive(Debug)]
pub struct Session {
    sockets: Sockets,
    host: Host,
}

impl Session {
    /// Nothing is sent until the first [`Self::pump`], which is due at once.
    pub fn join(Endpoint { sockets, links }: Endpoint, maze: &Maze, lineup: Lineup) -> Self {
        let ticket =
            Ticket(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64);
        let host = Host::new(maze, lineup, links, (ticket, rand::random()), clock::now());
        Self { sockets, host }
    }

    /// The descriptors to wait on for reading. There are none while the host rests.
    pub fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.sockets.fds().filter(|_| !self.host.is_resting())
    }

    /// The latest time for the next [`Self::pump`].
    pub fn next_deadline(&self) -> Instant {
        let sockets = self.sockets.next_deadline();
        clock::to_monotonic(sockets.into_iter().fold(self.host.next_deadline(), Instant::min))
    }

    /// Reads what has arrived, lets time pass and sends what is due. It never blocks.
    ///
    /// It can fail only in the first half second, and the front end then ends with that error.
    pub fn pump(&mut self) -> Result<(), GameFull> {
        let datagrams = self.sockets.receive();
        let now = clock::now();
        for datagram in &datagrams {
            self.host.handle_datagram(now, datagram);
        }
        self.host.handle_timeout(now)?;
        self.flush();
        Ok(())
    }

    /// Applies a command, and tells the others.
    pub fn command(&mut self, command: Command) {
        self.act(|node, now| node.handle_command(now, command));
    }

    /// Does anything else to the player's node, and tells the others.
    pub fn act<T>(&mut self, action: impl FnOnce(&mut Node, Instant) -> T) -> T {
        let outcome = self.host.act(clock::now(), action);
        self.flush();
        outcome
    }

    /// The player's node.
    pub fn node(&self) -> &Node {
        self.host.node()
    }

    pub fn maze(&self) -> &Maze {
        self.node().maze()
    }

    pub fn world(&self) -> World {
        self.node().world()
    }

    /// What has happened since the last call, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        iter::from_fn(|| self.host.poll_event())
    }

    /// What is wrong with the network right now, causes before their effects.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.sockets.notices(self.host.links());
        if !self.host.expects_others(clock::now()) {
            notices.retain(|notice| !matches!(notice, Notice::NobodyHeard(_)));
        }
        notices.extend(self.node().unheard_by().cloned().map(Notice::NotHeardBy));
        notices
    }

    fn flush(&mut self) {
        while let Some(transmit) = self.host.poll_transmit() {
            self.sockets.send(&transmit);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.host.leave(clock::now());
        self.flush();
    }
}
