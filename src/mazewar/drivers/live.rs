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
        net::{Endpoint, Sockets, clock},
        protocol::{
            node::{ChatBacklog, Node},
            wire::Ticket,
        },
        rules::{MatchTerms, Maze},
        view::{Moment, Request},
    },
    recording::{RecordError, Recorder},
    run::{Context, Driver, Step},
};

/// Dropping it leaves the game, bots and all.
pub struct Session {
    pub sockets: Sockets,
    players: LocalPlayers,
    started: Instant,
    recorder: Option<GameRecorder>,
    recording_failure: Option<RecordError>,
}

impl Session {
    /// Nothing is sent until the first [`Self::refresh`], which is due at once.
    pub fn join(
        Endpoint { sockets, mut links, is_user_away, .. }: Endpoint,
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
        // A player records through a spectator too, so that all recordings are alike.
        if !has_seat || recorder.is_some() {
            players.local.add_spectator(started);
        }
        let away = (has_seat && is_user_away).then_some(Request::SetAway(true));
        for request in away.into_iter().chain(first_match.map(Request::CallMatch)) {
            players.handle_request(started, request).expect("only chat is refused");
        }
        let recorder = recorder.map(GameRecorder::new);
        Self { sockets, players, started, recorder, recording_failure: None }
    }

    /// Applies what the player asks for, and tells the others.
    pub fn request(&mut self, request: Request) -> Result<(), ChatBacklog> {
        let outcome = self.players.handle_request(clock::now(), request);
        self.flush();
        outcome
    }

    pub fn maze(&self) -> &Maze {
        &self.players.local.maze
    }

    pub fn has_seat(&self) -> bool {
        self.players.player().is_some()
    }

    /// What the user sees, and has seen happen since the last call. A session without a seat
    /// records only when it is asked for this.
    pub fn moment(&mut self) -> Moment {
        let Some(view) = self.players.player().map(Node::view) else { return self.spectate() };
        let events = iter::from_fn(|| self.players.poll_event()).collect();
        Moment { time: clock::now() - self.started, view, events }
    }

    /// What is wrong right now, causes before their effects.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.network_notices(self.players.expects_others());
        let deaf = self.players.player().into_iter().flat_map(Node::unheard_by);
        notices.extend(deaf.map(|name| format!("{name} cannot hear you")));
        notices.extend(self.recording_failure.as_ref().map(RecordError::to_string));
        notices
    }

    pub fn network_notices(&self, expects_others: bool) -> Vec<String> {
        self.sockets.notices(&self.players.links, expects_others)
    }

    /// The spectator's moment, which is recorded if the game is.
    fn spectate(&mut self) -> Moment {
        let moment = self.players.local.spectator.as_mut().expect("it has one").poll_moment();
        if let Some(recorder) = &mut self.recorder {
            recorder.record(&self.players.local.maze, &moment);
            self.recording_failure = recorder.file.take_failure().or(self.recording_failure.take());
        }
        moment
    }

    /// Sends what is due, and records what a player has changed.
    fn flush(&mut self) {
        self.sockets.flush(&mut self.players.links);
        if self.has_seat() && self.recorder.is_some() {
            self.spectate();
        }
    }
}

impl Driver for Session {
    /// There are none while a busy process lets datagrams gather.
    fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.sockets.fds().filter(|_| !self.players.is_resting())
    }

    fn deadline(&self) -> Option<Instant> {
        self.sockets.deadline(self.players.next_deadline())
    }

    /// It fails only in the first half second, if the game is full.
    fn refresh(&mut self, _: &Ready) -> Step {
        let (datagrams, now) = (self.sockets.receive(&self.players.links), clock::now());
        for datagram in &datagrams {
            self.players.handle_datagram(now, datagram);
        }
        self.players.handle_timeout(now)?;
        self.flush();
        Ok(())
    }

    fn set_away(&mut self, is_away: bool, cx: &mut Context) -> Step {
        if self.has_seat() {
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
        self.sockets.flush(&mut self.players.links);
    }
}
