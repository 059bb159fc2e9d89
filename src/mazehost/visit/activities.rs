//! The processes that take turns on a guest's terminal: the lobby, a game, and the lobby again.

use std::{io, mem, os::unix::net, process::Stdio, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    join,
    net::{
        UnixStream,
        unix::{ReadHalf, WriteHalf, pipe},
    },
    select,
    time::{Instant, sleep},
};

use super::terminal::GuestTerminal;
use crate::{
    mazehost::{
        evening::{Greeting, Guest, Request, Room, RoomUpdate, Table, Whereabouts, to_line},
        launch::{Role, SERVER_FD, pass_on},
        log::log,
    },
    run::hosted::{ANNOUNCEMENTS_VARIABLE, LOBBY_VARIABLE},
};

/// The exit status after Ctrl-C.
const INTERRUPTED: u8 = 130;
const MAX_REQUEST_BYTES: u64 = 2048;
/// A lobby is told of changes no more often than this, however busy the chat is.
const UPDATE_INTERVAL: Duration = Duration::from_millis(100);

/// Gives the last process's exit status. A guest who skipped the lobby leaves when their game ends.
pub async fn run(guest: &Guest, terminal: &GuestTerminal) -> io::Result<u8> {
    let began_in_lobby = guest.is_in_lobby();
    let (mut complaint, mut last_table) = (None, None);
    loop {
        let place = guest.whereabouts();
        last_table = place.table().or(last_table);
        let (status, next) = match guest.table() {
            None if guest.state.launcher.only_game.is_some() => return Ok(0),
            None => {
                let (name, boards) = (guest.name.clone(), guest.state.launcher.boards.clone());
                let greeting =
                    Greeting { name, boards, complaint: complaint.take(), table: last_table };
                run_lobby(guest, terminal, greeting).await?
            }
            Some(table) if began_in_lobby => {
                let (stderr, errors) = pipe::pipe()?;
                let status = run_game(guest, terminal, &table, Some(stderr)).await?;
                if guest.whereabouts() == place && !guest.stop.is_cancelled() {
                    complaint = explain(guest, status, errors);
                }
                (status, Some(Request::Go(Whereabouts::Lobby)))
            }
            Some(table) => (run_game(guest, terminal, &table, None).await?, None),
        };
        // A guest who is away when their process ends has no seat to come back to.
        if guest.stop.is_cancelled() || guest.is_away() {
            return Ok(status);
        }
        match next {
            _ if guest.whereabouts() != place => {}
            Some(request) => complaint = guest.handle(request).err().or(complaint),
            None => return Ok(status),
        }
    }
}

/// If a lobby follows, `stderr` takes the game's errors for it to show.
async fn run_game(
    guest: &Guest,
    terminal: &GuestTerminal,
    table: &Table,
    stderr: Option<pipe::Sender>,
) -> io::Result<u8> {
    let place = guest.whereabouts();
    let is_watching = matches!(place, Whereabouts::Watching(_));
    let role = if is_watching { Role::Watcher(&guest.name) } else { Role::Player(&guest.name) };
    let mut command = guest.state.launcher.for_game(table, role);
    let (mut ours, theirs) = pipe::pipe()?;
    pass_on(&mut command, theirs.into_nonblocking_fd()?);
    command.env(ANNOUNCEMENTS_VARIABLE, format!("/proc/self/fd/{SERVER_FD}"));
    command.envs(stderr.is_some().then_some((LOBBY_VARIABLE, "1")));
    let stderr = stderr.map(|pipe| pipe.into_blocking_fd().map(Stdio::from)).transpose()?;
    let mut game = terminal.spawn(command, stderr)?;

    let announcing = async {
        let started = Instant::now();
        loop {
            let _ = ours.write_all(guest.next_announcement(started).await.as_bytes()).await;
        }
    };
    select! {
        status = game.run_until(guest.until_gone_from(place)) => Ok(status),
        never = announcing => never,
    }
}

/// Gives its exit status, and where the guest has asked to go.
async fn run_lobby(
    guest: &Guest,
    terminal: &GuestTerminal,
    greeting: Greeting,
) -> io::Result<(u8, Option<Request>)> {
    let (ours, theirs) = net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let mut socket = UnixStream::from_std(ours)?;
    let mut command = guest.state.launcher.for_lobby();
    pass_on(&mut command, theirs.into());
    let mut lobby = terminal.spawn(command, None)?;
    let (requests, updates) = socket.split();
    let talking = async {
        select! {
            request = take_requests(guest, requests) => request,
            // A lobby that has exited may still have a request to be read.
            Ok(never) = send_updates(guest, greeting, updates) => never,
        }
    };
    Ok(join!(lobby.run_until(guest.until_gone_from(Whereabouts::Lobby)), talking))
}

/// Passes on the chat, until the lobby exits or asks for anything else.
async fn take_requests(guest: &Guest, socket: ReadHalf<'_>) -> Option<Request> {
    let mut socket = BufReader::new(socket);
    loop {
        let mut line = String::new();
        (&mut socket).take(MAX_REQUEST_BYTES).read_line(&mut line).await.ok()?;
        match serde_json::from_str(&line).ok()? {
            chat @ Request::Say(_) => guest.handle(chat).ok()?,
            request => return Some(request),
        }
    }
}

/// Returns only if the lobby has gone.
async fn send_updates<Never>(
    guest: &Guest,
    greeting: Greeting,
    mut socket: WriteHalf<'_>,
) -> io::Result<Never> {
    socket.write_all(to_line(&greeting).as_bytes()).await?;
    let (mut room, mut known) = (guest.state.room.subscribe(), Room::default());
    loop {
        let old = mem::replace(&mut known, room.borrow_and_update().clone());
        socket.write_all(to_line(&RoomUpdate::between(&old, &known)).as_bytes()).await?;
        sleep(UPDATE_INTERVAL).await;
        room.changed().await.map_err(io::Error::other)?;
    }
}

/// What the lobby says of a game that has failed. Only the log gets the exit status.
fn explain(guest: &Guest, status: u8, errors: pipe::Receiver) -> Option<String> {
    if matches!(status, 0 | INTERRUPTED) {
        return None;
    }
    log(format_args!("the game of {:?} failed: exit status {status}", guest.name.as_str()));
    // The game has exited, so its message is in the pipe already.
    let mut text = [0; 4096];
    let length = nix::unistd::read(errors, &mut text).unwrap_or(0);
    let text = String::from_utf8_lossy(&text[..length]);
    let cause = text.lines().next_back().filter(|_| status == 1);
    Some(cause.unwrap_or("The game stopped unexpectedly.").into())
}
