//! One guest's stay. With a terminal, it outlasts a lost connection for a while.

mod activities;
pub mod arrival;
mod attendance;
mod relay;
pub mod returns;
pub mod terminal;

use std::{io, sync::Arc};

use pty_process::Pty;
use tokio::{join, select};

use self::{
    attendance::{Attendance, Disconnection},
    terminal::{GuestTerminal, WindowSize},
};
use crate::mazehost::{
    evening::guests::Guest, launch::process::Process, log::log, ssh::connection::Connection,
    state::ServerState,
};

/// Runs the guest's processes until the last has ended, and says goodbye.
pub async fn run(state: &ServerState, guest: &Guest<'_>, connection: Connection) {
    let who = format!("{} {:?}", connection.peer, guest.name.as_str());
    let has_terminal = connection.terminal.is_some();
    log(format_args!("{who} joined{}", if has_terminal { "" } else { ", with no terminal" }));
    let (status, connection) = if has_terminal {
        at_terminal(state, guest, connection).await
    } else {
        through_pipes(state, guest, connection).await
    };

    let notice = match &status {
        Err(why) => Some(format!("cannot start the game: {why}")),
        Ok(_) => state.shutdown.is_cancelled().then(|| "the host has ended the game".into()),
    };
    match (&status, &connection) {
        (Err(why), _) => log(format_args!("{who} left: cannot start the game: {why}")),
        (Ok(status), Ok(_)) => log(format_args!("{who} left: exit status {status}")),
        (Ok(_), Err(why)) => log(format_args!("{who} left: {why}")),
    }
    if let Ok(connection) = connection {
        connection.hang_up(notice.as_deref(), status.unwrap_or(1)).await;
    }
}

/// The last process's exit status, and the guest's connection or what became of it.
type Ending = (io::Result<u8>, Result<Connection, Disconnection>);

/// A program cannot pick up where another left off, so its seat does not wait.
async fn through_pipes(
    state: &ServerState,
    guest: &Guest<'_>,
    mut connection: Connection,
) -> Ending {
    let mut command = state.launcher.for_guest(&guest.name, guest.whereabouts(), false);
    let (mut game, pipes) = match Process::spawn_piped(&mut command) {
        Ok(started) => started,
        Err(why) => return (Err(why), Ok(connection)),
    };
    let Connection { input, output, closed, .. } = &mut connection;
    let playing = async {
        join!(game.run_until(state.shutdown.cancelled()), relay::pipes(pipes, input, output)).0
    };
    let why = select! {
        status = playing => return (Ok(status), Ok(connection)),
        () = output.link.until_lost() => Disconnection::Silent,
        _ = closed => Disconnection::Closed,
    };
    let status = game.end().await;
    if why == Disconnection::Closed {
        connection.linger().await;
    }
    (Ok(status), Err(why))
}

async fn at_terminal(state: &ServerState, guest: &Guest<'_>, connection: Connection) -> Ending {
    let mut size = WindowSize::USUAL;
    let (master, terminal) = match open_terminal(state, &connection, &mut size) {
        Ok(opened) => opened,
        Err(why) => return (Err(why), Ok(connection)),
    };
    let (terminal, stop) = (Arc::new(terminal), state.shutdown.child_token());
    let mut attendance = Attendance::new(state, guest, (master, size), Arc::downgrade(&terminal));
    let playing = async {
        let status = activities::run(state, guest, &terminal, &stop).await;
        // Reading the screen ends once its other end has been closed here too.
        drop(terminal);
        status
    };
    join!(playing, async { attendance.follow(connection).await.inspect_err(|_| stop.cancel()) })
}

fn open_terminal(
    state: &ServerState,
    connection: &Connection,
    size: &mut WindowSize,
) -> io::Result<(Pty, GuestTerminal)> {
    let request = connection.terminal.as_ref().ok_or(io::ErrorKind::InvalidInput)?;
    let (master, slave) = state.ptys.open()?;
    master.resize(size.change_to(request.size)).map_err(io::Error::other)?;
    Ok((master, GuestTerminal::new(slave, request, connection.preferences)?))
}
