//! Follows a guest from one connection to the next, and tells their game when they are away.

use std::{sync::Weak, time::Duration};

use nix::sys::{
    signal::Signal,
    termios::{FlushArg, tcflush},
};
use tokio::{
    io::{copy, sink},
    join, select,
    time::{Instant, sleep_until, timeout_at},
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

/// Gives the connection on which the last output was sent, or fails if the guest is not back in time.
pub async fn follow(
    guest: &Guest,
    mut master: Master,
    terminal: Weak<GuestTerminal>,
    mut connection: Connection,
) -> Result<Connection, Disconnection> {
    loop {
        let successor = guest.state.returns.expect(&guest.login, &connection);
        connection = select! {
            biased;
            Ok(successor) = successor => successor,
            ended = attend(guest, &mut master, &terminal, connection) => {
                return ended.inspect_err(|_| guest.stop.cancel());
            }
        };
        log(format_args!("{} {:?} logged in again", connection.peer, guest.name.as_str()));
        let _ = master.pty.resize(master.size.change_to(connection.terminal.size));
        // Discard unsent output, since part of an old frame would garble the new terminal.
        let _ = tcflush(&master.pty, FlushArg::TCIFLUSH);
        mark_back(guest, &master);
        let present = guest.whereabouts().table().map(|table| table.game);
        if let Some(asked) = connection.game.filter(|&asked| Some(asked) != present) {
            // If that cannot be had, they stay where they were.
            let _ = guest.handle(Request::Play(asked));
        }
    }
}

/// Serves one connection until the guest's last process has ended, or they have been away too long.
async fn attend(
    guest: &Guest,
    master: &mut Master,
    terminal: &Weak<GuestTerminal>,
    mut connection: Connection,
) -> Result<Connection, Disconnection> {
    let Connection { input, link, closed, .. } = &mut connection;
    let mut deadline = None;
    loop {
        // Restarting the relay drops only output that was waiting for a lost link. That does no
        // harm, since the whole screen is redrawn when the guest comes back.
        select! {
            () = relay::terminal(master, terminal, input, link) => return Ok(connection),
            _ = &mut *closed => break,
            // In the lobby, a guest whose link is lost holds nobody up.
            () = link.until_lost(|| guest.is_in_lobby()), if deadline.is_none() => {
                deadline = Some(mark_away(guest, master, Disconnection::Silent));
            }
            () = link.until_recovered(), if deadline.is_some() => {
                deadline = None;
                mark_back(guest, master);
            }
            () = sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {
                return Err(Disconnection::Silent);
            }
        }
    }
    // The lobby has no seat to keep, but a guest with an earlier password could not start afresh.
    if guest.is_in_lobby() && guest.state.passwords.is_current(connection.credential) {
        guest.set_away(true);
        connection.linger().await;
    } else {
        let deadline = deadline.unwrap_or_else(|| mark_away(guest, master, Disconnection::Closed));
        let discarding = async { copy(&mut master.pty, &mut sink()).await };
        let _ = timeout_at(deadline, async { join!(discarding, connection.linger()) }).await;
    }
    Err(Disconnection::Closed)
}

/// Gives the time by which they must be back.
fn mark_away(guest: &Guest, master: &Master, why: Disconnection) -> Instant {
    log(format_args!("{:?} is away: {why}", guest.name.as_str()));
    guest.set_away(true);
    master.signal(Signal::SIGUSR1);
    Instant::now() + MAX_ABSENCE
}

fn mark_back(guest: &Guest, master: &Master) {
    if guest.is_away() {
        log(format_args!("{:?} is back", guest.name.as_str()));
    }
    guest.set_away(false);
    master.signal(Signal::SIGUSR2);
}
