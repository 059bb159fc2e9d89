//! The live driver, which joins the [`LocalPlayers`] to the real sockets and the real clock.

use std::{
    iter,
    os::fd::BorrowedFd,
    time::{Instant, SystemTime},
};

use super::{
    local_players::{Lineup, LocalPlayers},
    record::GameRecorder,
};
use crate::{
    io::Ready,
    mazewar::{
        net::{
            Endpoint, Sockets, clock,
            notice::{Notice, Place},
        },
        protocol::{
            node::{ChatBacklog, Spectator},
            wire::Ticket,
        },
        rules::{MatchTerms, maze::Maze},
        view::{Moment, Request, View},
    },
    recording::{RecordError, Recorder},
    run::{Context, Driver, Step},
};

/// Dropping it leaves the game, bots and all.
pub struct Session {
    sockets: Sockets,
    players: LocalPlayers,
    maze: Maze,
    has_seat: bool,
    started: Instant,
    recorder: Option<GameRecorder>,
    recording_failure: Option<RecordError>,
}

impl Session {
    /// Nothing is sent until the first [`Self::refresh`], which is due at once.
    pub fn join(
        Endpoint { sockets, mut links }: Endpoint,
        maze: &Maze,
        lineup: Lineup,
        first_match: Option<MatchTerms>,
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
        if let Some(terms) = first_match {
            players
                .handle_request(started, Request::CallMatch(terms))
                .expect("only chat is refused");
        }
        let (maze, recorder) = (maze.clone(), recorder.map(GameRecorder::new));
        Self { sockets, players, maze, has_seat, started, recorder, recording_failure: None }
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

    pub fn has_seat(&self) -> bool {
        self.has_seat
    }

    /// What the user sees, and has seen happen since the last call. A session without a seat
    /// records only when it is asked for this.
    pub fn moment(&mut self) -> Moment {
        if !self.has_seat {
            return self.spectate();
        }
        let events = iter::from_fn(|| self.players.poll_event()).collect();
        Moment { time: clock::now() - self.started, view: self.view(), events }
    }

    pub fn place(&self) -> Place {
        self.sockets.place()
    }

    /// What is wrong right now, causes before their effects.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.sockets.notices(self.players.links());
        if !self.players.expects_others() {
            notices.retain(|notice| !matches!(notice, Notice::NobodyHeard(_)));
        }
        notices.extend(self.players.unheard_by().cloned().map(Notice::NotHeardBy));
        notices
            .extend(self.recording_failure.iter().map(|it| Notice::RecordingEnded(it.to_string())));
        notices
    }

    /// The spectator's moment, which is recorded if the game is.
    fn spectate(&mut self) -> Moment {
        let moment = self.players.spectator().expect("it has one").poll_moment(self.started);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&self.maze, &moment);
            if let Some(failure) = recorder.file.take_failure() {
                self.recording_failure = Some(failure);
            }
        }
        moment
    }

    /// Sends what is due, and records what a player has changed.
    fn flush(&mut self) {
        self.send();
        if self.has_seat && self.recorder.is_some() {
            self.spectate();
        }
    }

    fn send(&mut self) {
        while let Some(transmit) = self.players.poll_transmit() {
            self.sockets.send(&transmit);
        }
    }
}

impl Driver for Session {
    /// There are none while a busy process lets datagrams gather.
    fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.sockets.fds().filter(|_| !self.players.is_resting())
    }

    fn deadline(&self) -> Option<Instant> {
        let deadlines = [self.sockets.next_deadline(), self.players.next_deadline()];
        deadlines.into_iter().flatten().min().map(clock::to_monotonic)
    }

    /// It fails only in the first half second, if the game is full.
    fn refresh(&mut self, _: &Ready) -> Step {
        let datagrams = self.sockets.receive();
        let now = clock::now();
        for datagram in &datagrams {
            self.players.handle_datagram(now, datagram);
        }
        self.players.handle_timeout(now)?;
        self.flush();
        Ok(())
    }

    fn set_away(&mut self, is_away: bool, cx: &mut Context) -> Step {
        if self.has_seat {
            self.request(Request::SetAway(is_away))?;
        } else if is_away {
            cx.quit();
        }
        Ok(())
    }

    fn close(mut self) -> Step {
        let (recorder, failure) = (self.recorder.take(), self.recording_failure.take());
        // The others are told first, since the disk may be slow.
        drop(self);
        recorder.map_or(Ok(()), |recorder| recorder.file.finish())?;
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.players.leave(clock::now());
        // Nothing is recorded here, so that a game that never began leaves no file.
        self.send();
    }
}

/// For a front end that takes the datagrams itself, with [`Endpoint::pump`].
impl Driver for Endpoint {
    fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.sockets.fds()
    }

    fn deadline(&self) -> Option<Instant> {
        self.next_deadline()
    }

    fn close(self) -> Step {
        self.leave();
        Ok(())
    }
}
