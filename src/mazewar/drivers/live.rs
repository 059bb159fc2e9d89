//! The live driver, which joins the [`LocalPlayers`] to the real sockets and the real clock.
//!
//! Every front end is the same loop. Sleep until one of the session's descriptors is readable or
//! its deadline has come, call [`Session::pump`], pass on any commands, and show the view.

use std::{
    iter,
    os::fd::BorrowedFd,
    time::{Instant, SystemTime},
};

use super::{
    local_players::{GameFull, Lineup, LocalPlayers},
    record::GameRecorder,
};
use crate::{
    io::warn,
    mazewar::{
        PROGRAM,
        net::{Endpoint, Sockets, clock, notice::Notice},
        protocol::{
            node::{ChatBacklog, Spectator},
            wire::Ticket,
        },
        rules::{MatchLength, maze::Maze},
        view::{Event, Moment, Request, View},
    },
    recording::Recorder,
};

/// Dropping it leaves the game, bots and all.
pub struct Session {
    sockets: Sockets,
    players: LocalPlayers,
    maze: Maze,
    has_seat: bool,
    started: Instant,
    recorder: Option<GameRecorder>,
    recording_failure: Option<Notice>,
}

impl Session {
    /// Nothing is sent until the first [`Self::pump`], which is due at once.
    pub fn join(
        Endpoint { sockets, mut links }: Endpoint,
        maze: &Maze,
        lineup: Lineup,
        first_match: Option<MatchLength>,
        recorder: Option<Recorder>,
    ) -> Self {
        let ticket =
            Ticket(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64);
        let (started, has_seat) = (clock::now(), lineup.name.is_some());
        if !has_seat && lineup.bots == 0 {
            links.become_spectator();
        }
        let mut players = LocalPlayers::new(maze, lineup, links, (ticket, rand::random()), started);
        // A player records through a spectator too, and so keeps nothing that only they are told.
        if !has_seat || recorder.is_some() {
            players.add_spectator(Spectator::new(maze.clone(), started));
        }
        if let Some(length) = first_match {
            players
                .handle_request(started, Request::CallMatch(length.into()))
                .expect("it is no chat");
        }
        let (maze, recorder) = (maze.clone(), recorder.map(GameRecorder::new));
        Self { sockets, players, maze, has_seat, started, recorder, recording_failure: None }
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
    pub fn view(&self) -> View {
        self.players.node().view()
    }

    /// What has happened since the last call, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        iter::from_fn(|| self.players.poll_event())
    }

    /// What a spectator sees, and has seen happen since the last call. A session without a seat
    /// must be asked for it after each pump.
    pub fn moment(&mut self) -> Moment {
        let moment = self.players.spectator().expect("it has one").poll_moment(self.started);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&self.maze, &moment);
            if let Some(failure) = recorder.file.take_failure() {
                self.recording_failure = Some(Notice::RecordingEnded(failure.to_string()));
            }
        }
        moment
    }

    /// What is wrong right now, causes before their effects.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.sockets.notices(self.players.links());
        if !self.players.expects_others() {
            notices.retain(|notice| !matches!(notice, Notice::NobodyHeard(_)));
        }
        notices.extend(self.players.unheard_by().cloned().map(Notice::NotHeardBy));
        notices.extend(self.recording_failure.clone());
        notices
    }

    /// Sends what is due, and records what a player has changed.
    fn flush(&mut self) {
        self.send();
        if self.has_seat && self.recorder.is_some() {
            self.moment();
        }
    }

    fn send(&mut self) {
        while let Some(transmit) = self.players.poll_transmit() {
            self.sockets.send(&transmit);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.players.leave(clock::now());
        // Nothing is recorded here, so that a game that never began leaves no file.
        self.send();
        if let Some(Err(failure)) = self.recorder.take().map(|recorder| recorder.file.finish()) {
            warn(PROGRAM, failure);
        }
    }
}
