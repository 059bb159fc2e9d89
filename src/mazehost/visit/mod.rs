//! One guest's stay. With a terminal, it outlasts a lost connection for a while.

mod activities;
mod arrival;
mod attendance;
mod relay;
mod returns;
mod terminal;

use std::{io, sync::Arc};

use tokio::{join, select, time::Instant};

pub use self::{arrival::serve, returns::Returns, terminal::TerminalRequest};
use self::{attendance::Disconnection, terminal::GuestTerminal};
use super::{
    PROGRAM, ServerState,
    evening::Guest,
    launch::{Process, Role},
    log::log,
    ssh::{Connection, Stream},
};

/// Runs the guest's processes until the last has ended, and says goodbye.
async fn run(guest: Guest, connection: Connection) {
    let who = format!("{} {:?}", connection.peer, guest.name.as_str());
    let has_terminal = connection.terminal.is_wanted();
    log(format_args!("{who} joined{}", if has_terminal { "" } else { ", with no terminal" }));
    let ended = if has_terminal {
        at_terminal(&guest, connection).await
    } else {
        through_pipes(&guest, connection).await
    };
    let (status, connection) = match ended {
        Ok(ended) => ended,
        Err(why) => return log(format_args!("{who} left: {why}")),
    };
    let (words, status) = match status {
        Ok(status) => farewell(&guest, status, &connection),
        Err(why) => {
            log(format_args!("{who} cannot start the game: {why}"));
            (format!("{PROGRAM}: cannot start the game: {why}\n"), 1)
        }
    };
    log(format_args!("{who} left: exit status {status}"));
    // The name is free at once, however long the client takes to hang up.
    drop(guest);
    connection.hang_up(&words, status).await;
}

/// The last words for the guest, and the exit status for their client.
fn farewell(guest: &Guest, status: u8, connection: &Connection) -> (String, u8) {
    let ServerState { room, shutdown, launcher, passwords, .. } = guest.state;
    let room = room.borrow();
    let summary = room.standings.summary(&guest.name, shutdown.is_cancelled() || room.is_over());
    if guest.stop.is_cancelled() && !shutdown.is_cancelled() {
        return (format!("{PROGRAM}: the host has removed you\n"), 1);
    } else if room.is_last_call {
        return (summary, 0);
    }
    // Where there is no lobby, the game has printed its own standings.
    let has_summary = connection.terminal.is_wanted() && launcher.only_game.is_none();
    let news = if shutdown.is_cancelled() {
        Some(format!("{PROGRAM}: the host has ended the game\n"))
    } else {
        let new = passwords.successor(connection.credential);
        new.map(|new| format!("To come back, you need the new password:  {new}\n"))
    };
    (news.into_iter().chain(has_summary.then_some(summary)).collect(), status)
}

/// The last process's exit status and the guest's connection, unless that was lost.
type Ending = Result<(io::Result<u8>, Connection), Disconnection>;

/// A program cannot pick up where another left off, so its seat does not wait.
async fn through_pipes(guest: &Guest, mut connection: Connection) -> Ending {
    let place = guest.whereabouts();
    let Some(table) = guest.table() else { return Ok((Ok(0), connection)) };
    let mut command = guest.state.launcher.for_game(&table, Role::Program(&guest.name));
    let (mut game, pipes) = match Process::spawn_piped(&mut command) {
        Ok(started) => started,
        Err(why) => return Ok((Err(why), connection)),
    };
    let Connection { input, link, closed, .. } = &mut connection;
    let playing = async {
        join!(game.run_until(guest.until_gone_from(place)), relay::pipes(pipes, input, link)).0
    };
    let announcing = async {
        let started = Instant::now();
        loop {
            link.send(Stream::Stderr, guest.next_announcement(started).await.as_bytes()).await;
        }
    };
    let why = select! {
        status = playing => return Ok((Ok(status), connection)),
        never = announcing => never,
        () = link.until_lost(|| false) => Disconnection::Silent,
        _ = closed => Disconnection::Closed,
    };
    game.end().await;
    if why == Disconnection::Closed {
        connection.linger().await;
    }
    Err(why)
}

async fn at_terminal(guest: &Guest, connection: Connection) -> Ending {
    let (master, terminal) = match GuestTerminal::open(&guest.state.ptys, &connection.terminal) {
        Ok((master, terminal)) => (master, Arc::new(terminal)),
        Err(why) => return Ok((Err(why), connection)),
    };
    let following = attendance::follow(guest, master, Arc::downgrade(&terminal), connection);
    // This owns the terminal, since reading the screen ends only once that has been closed here too.
    let playing = async move { activities::run(guest, &terminal).await };
    let (status, connection) = join!(playing, following);
    Ok((status, connection?))
}
