//! The live driver, which joins the [`LocalPlayers`] to the real sockets and the real clock.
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
    local::{GameFull, Lineup, LocalPlayers},
    maze::Maze,
    net::{Endpoint, Sockets},
    node::{ChatBacklog, Spectator},
    notice::Notice,
    wire::Ticket,
    world::{Event, Moment, Request, World},
};

/// Dropping it leaves the game, bots and all.
#[derive(Debug)]
pub struct Session {
    sockets: Sockets,
    players: LocalPlayers,
    maze: Maze,
    started: Instant,
}

impl Session {
    /// Nothing is sent until the first [`Self::pump`], which is due at once.
    pub fn join(Endpoint { sockets, mut links }: Endpoint, maze: &Maze, lineup: Lineup) -> Self {
        let ticket =
            Ticket(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64);
        let (started, is_watching) = (clock::now(), lineup.name.is_none());
        if is_watching && lineup.bots == 0 {
            links.become_spectator();
        }
        let mut players = LocalPlayers::new(maze, lineup, links, (ticket, rand::random()), started);
        if is_watching {
            players.add_spectator(Spectator::new(maze.clone(), started));
        }
        Self { sockets, players, maze: maze.clone(), started }
    }

    /// The descriptors to wait on for reading. There are none while the players rest.
    pub fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.sockets.fds().filter(|_| !self.players.is_resting())
    }

    /// The latest time for the next [`Self::pump`].
    pub fn next_deadline(&self) -> Option<Instant> {
        let deadlines = [self.sockets.next_deadline(), self.players.next_deadline()];
        deadlines.into_iter().flatten().min().map(clock::to_monotonic)
    }

    /// Reads what has arrived, lets time pass and sends what is due. It never blocks.
    ///
    /// It can fail only in the first half second, and the front end then ends with that error.
    pub fn pump(&mut self) -> Result<(), GameFull> {
        let datagrams = self.sockets.receive();
        let now = clock::now();
        for datagram in &datagrams {
            self.players.handle_datagram(now, datagram);
        }
        self.players.handle_timeout(now)?;
        self.flush();
        Ok(())
    }

    /// Applies what the player asks for, and tells the others.
    pub fn request(&mut self, request: Request) -> Result<(), ChatBacklog> {
        let outcome = self.players.handle_request(clock::now(), request);
        self.flush();
        outcome
    }

    pub fn maze(&self) -> &Maze {
        &self.maze
    }

    /// The game as the player sees it. Only a session with a seat has one.
    pub fn world(&self) -> World {
        self.players.node().world()
    }

    /// What has happened since the last call, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        iter::from_fn(|| self.players.poll_event())
    }

    /// What a spectator sees, and has seen happen since the last call. Only a session without a
    /// seat has one.
    pub fn moment(&mut self) -> Moment {
        self.players.spectator().expect("the user is watching").poll_moment(self.started)
    }

    /// What is wrong with the network right now, causes before their effects.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.sockets.notices(self.players.links());
        if !self.players.expects_others(clock::now()) {
            notices.retain(|notice| !matches!(notice, Notice::NobodyHeard(_)));
        }
        notices.extend(self.players.unheard_by().cloned().map(Notice::NotHeardBy));
        notices
    }

    fn flush(&mut self) {
        while let Some(transmit) = self.players.poll_transmit() {
            self.sockets.send(&transmit);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.players.leave(clock::now());
        self.flush();
    }
}
