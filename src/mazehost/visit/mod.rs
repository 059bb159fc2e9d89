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
    PROGRAM,
    evening::guests::Guest,
    launch::{Role, process::Process},
    log::log,
    ssh::connection::{Connection, Stream},
    state::ServerState,
};

/// Runs the guest's processes until the last has ended, and says goodbye.
pub async fn run(guest: Guest, connection: Connection) {
    let who = format!("{} {:?}", connection.peer, guest.name.as_str());
    let has_terminal = connection.terminal.is_some();
    log(format_args!("{who} joined{}", if has_terminal { "" } else { ", with no terminal" }));
    let (status, connection) = if has_terminal {
        at_terminal(&guest, connection).await
    } else {
        through_pipes(&guest, connection).await
    };

    let trouble = match (&status, &connection) {
        (Err(why), _) => Some(format!("cannot start the game: {why}")),
        (_, connection) => connection.as_ref().err().map(ToString::to_string),
    };
    let (words, status) = farewell(&guest, status, has_terminal);
    log(format_args!("{who} left: {}", trouble.unwrap_or(format!("exit status {status}"))));
    // The name is free at once, however long the client takes to hang up.
    drop(guest);
    if let Ok(connection) = connection {
        connection.hang_up(&words, status).await;
    }
}

/// The last words for the guest, and the exit status for their client.
fn farewell(guest: &Guest, status: io::Result<u8>, has_terminal: bool) -> (String, u8) {
    let ServerState { room, shutdown, launcher, .. } = guest.state;
    let room = room.borrow();
    let summary = room.standings.summary(&guest.name, shutdown.is_cancelled() || room.is_over());
    let ended = format!("{PROGRAM}: the host has ended the game\n");
    match status {
        Err(why) => (format!("{PROGRAM}: cannot start the game: {why}\n"), 1),
        Ok(_) if guest.stop.is_cancelled() && !shutdown.is_cancelled() => {
            (format!("{PROGRAM}: the host has removed you\n"), 1)
        }
        Ok(_) if room.is_last_call => (summary, 0),
        // Where there is no lobby, the game has printed its own standings.
        Ok(status) => {
            let has_summary = has_terminal && launcher.only_game.is_none();
            let parts = [shutdown.is_cancelled().then_some(ended), has_summary.then_some(summary)];
            (parts.into_iter().flatten().collect(), status)
        }
    }
}

/// The last process's exit status, and the guest's connection or what became of it.
type Ending = (io::Result<u8>, Result<Connection, Disconnection>);

/// A program cannot pick up where another left off, so its seat does not wait.
async fn through_pipes(guest: &Guest, mut connection: Connection) -> Ending {
    let (state, place) = (guest.state, guest.whereabouts());
    let table = place.table().and_then(|id| state.room.borrow().table(id).cloned());
    let Some(table) = table else { return (Ok(0), Ok(connection)) };
    let mut command = state.launcher.for_game(&table, Role::Program(&guest.name));
    let (mut game, pipes) = match Process::spawn_piped(&mut command) {
        Ok(started) => started,
        Err(why) => return (Err(why), Ok(connection)),
    };
    let Connection { input, output, closed, .. } = &mut connection;
    let output = &*output;
    let playing = async {
        join!(game.run_until(guest.until_gone_from(place)), relay::pipes(pipes, input, output)).0
    };
    let announcing = async {
        let mut announcements = state.announcements.subscribe();
        loop {
            if let Ok(line) = announcements.recv().await {
                output.send(Stream::Stderr, line.as_bytes()).await;
            }
        }
    };
    let why = select! {
        status = playing => return (Ok(status), Ok(connection)),
        never = announcing => never,
        () = output.link.until_lost() => Disconnection::Silent,
        _ = closed => Disconnection::Closed,
    };
    let status = game.end().await;
    if why == Disconnection::Closed {
        connection.linger().await;
    }
    (Ok(status), Err(why))
}

async fn at_terminal(guest: &Guest, connection: Connection) -> Ending {
    let mut size = WindowSize::USUAL;
    let (master, terminal) = match open_terminal(guest.state, &connection, &mut size) {
        Ok(opened) => opened,
        Err(why) => return (Err(why), Ok(connection)),
    };
    let terminal = Arc::new(terminal);
    let mut attendance = Attendance::new(guest, (master, size), Arc::downgrade(&terminal));
    let playing = async {
        let status = activities::run(guest, &terminal).await;
        // Reading the screen ends once its other end has been closed here too.
        drop(terminal);
        status
    };
    join!(playing, async {
        attendance.follow(connection).await.inspect_err(|_| guest.stop.cancel())
    })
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
