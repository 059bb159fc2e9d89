//! Follows a guest from one connection to the next, and tells their game when they are away.

use std::{ops::ControlFlow, sync::Weak, time::Duration};

use nix::{
    sys::{
        signal::{Signal, killpg},
        termios::{FlushArg, tcflush},
    },
    unistd::tcgetpgrp,
};
use tokio::{
    io::{copy, sink},
    join, select,
    time::{Instant, sleep_until},
};

use super::{
    relay,
    terminal::{GuestTerminal, Master},
};
use crate::mazehost::{
    evening::{Guest, Request},
    log::log,
    ssh::Connection,
};

/// How long a seat waits for a guest whose link is lost.
const MAX_ABSENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Disconnection {
    #[error("the connection closed")]
    Closed,
    #[error("the connection went silent")]
    Silent,
}

struct Attendance<'visit> {
    guest: &'visit Guest,
    master: Master,
    /// It is gone once the guest's last process has ended.
    terminal: Weak<GuestTerminal>,
    /// While the guest is away, when the visit ends.
    deadline: Option<Instant>,
}

/// Gives the connection on which the last output was sent, or fails if the guest is not back in time.
pub async fn follow(
    guest: &Guest,
    master: Master,
    terminal: Weak<GuestTerminal>,
    mut connection: Connection,
) -> Result<Connection, Disconnection> {
    let mut attendance = Attendance { guest, master, terminal, deadline: None };
    loop {
        connection =
            match attendance.attend(connection).await.inspect_err(|_| guest.stop.cancel())? {
                ControlFlow::Continue(successor) => successor,
                ControlFlow::Break(last) => return Ok(last),
            };
        log(format_args!("{} {:?} logged in again", connection.peer, guest.name.as_str()));
        let Master { pty, size } = &mut attendance.master;
        let _ = pty.resize(size.change_to(connection.terminal.size));
        // Discard unsent output, since part of an old frame would garble the new terminal.
        let _ = tcflush(pty, FlushArg::TCIFLUSH);
        attendance.mark_back();
        let present = guest.whereabouts().table().map(|table| table.game);
        if let Some(asked) = connection.game.filter(|&asked| Some(asked) != present) {
            // If that cannot be had, they stay where they were.
            let _ = guest.handle(Request::Play(asked));
        }
    }
}

impl Attendance<'_> {
    /// Serves one connection, and continues with the next.
    async fn attend(
        &mut self,
        mut connection: Connection,
    ) -> Result<ControlFlow<Connection, Connection>, Disconnection> {
        let guest = self.guest;
        let mut successor = guest.state.returns.expect(&guest.login, &connection);
        let Connection { input, output, closed, .. } = &mut connection;
        loop {
            // Restarting the relay drops only output that was waiting for a lost link. That does no
            // harm, since the whole screen is redrawn when the guest comes back.
            let relaying = relay::terminal(&mut self.master, &self.terminal, input, output);
            let deadline = self.deadline;
            select! {
                () = relaying => return Ok(ControlFlow::Break(connection)),
                Ok(next) = &mut successor => return Ok(ControlFlow::Continue(next)),
                _ = &mut *closed => break,
                // In the lobby, a guest whose link is lost holds nobody up.
                () = output.link.until_lost(|| guest.is_in_lobby()), if deadline.is_none() => {
                    self.mark_away(Disconnection::Silent);
                }
                () = output.link.until_recovered(), if deadline.is_some() => self.mark_back(),
                () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                    return Err(Disconnection::Silent);
                }
            }
        }
        // The lobby has no seat to keep, but a guest with an earlier password could not start afresh.
        if guest.is_in_lobby() && guest.state.passwords.is_current(connection.credential) {
            guest.set_away(true);
            connection.linger().await;
            return Err(Disconnection::Closed);
        }
        let (deadline, mut nowhere) = (self.mark_away(Disconnection::Closed), sink());
        select! {
            Ok(next) = successor => Ok(ControlFlow::Continue(next)),
            () = sleep_until(deadline) => Err(Disconnection::Closed),
            _ = async { join!(copy(&mut self.master.pty, &mut nowhere), connection.linger()) } => Err(Disconnection::Closed),
        }
    }

    /// Gives the deadline.
    fn mark_away(&mut self, why: Disconnection) -> Instant {
        if self.deadline.is_none() {
            log(format_args!("{:?} is away: {why}", self.guest.name.as_str()));
            self.guest.set_away(true);
            self.signal(Signal::SIGUSR1);
        }
        *self.deadline.get_or_insert(Instant::now() + MAX_ABSENCE)
    }

    fn mark_back(&mut self) {
        if self.deadline.take().is_some() {
            log(format_args!("{:?} is back", self.guest.name.as_str()));
        }
        self.guest.set_away(false);
        self.signal(Signal::SIGUSR2);
    }

    fn signal(&self, signal: Signal) {
        // Between two processes the group is 0, which to `killpg` would mean our own.
        if let Some(group) = tcgetpgrp(&self.master.pty).ok().filter(|group| group.as_raw() > 0) {
            let _ = killpg(group, signal);
        }
    }
}
