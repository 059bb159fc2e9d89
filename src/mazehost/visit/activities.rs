//! The processes that take turns on a guest's terminal: the lobby, a game, and the lobby again.

use std::{
    io,
    os::{fd::AsRawFd, unix::net},
    process::Stdio,
    time::Duration,
};

use nix::errno::Errno;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    join,
    net::{
        UnixStream,
        unix::{ReadHalf, WriteHalf, pipe},
    },
    process::Command,
    select,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::terminal::GuestTerminal;
use crate::mazehost::{
    evening::{
        guests::Guest,
        room::{Greeting, Request, SERVER_FD, Whereabouts, to_line},
    },
    state::ServerState,
};

/// The exit status after Ctrl-C.
const INTERRUPTED: u8 = 130;
const MAX_REQUEST_BYTES: u64 = 2048;
/// A lobby is told of changes no more often than this, however busy the chat is.
const UPDATE_INTERVAL: Duration = Duration::from_millis(100);
/// What a game has written before it exits can be read at once, so this is hardly ever waited out.
const COMPLAINT_PATIENCE: Duration = Duration::from_millis(100);

/// Gives the exit status of the last. A guest who began in a game has no lobby to go back to.
pub async fn run(
    state: &ServerState,
    guest: &Guest<'_>,
    terminal: &GuestTerminal,
    stop: &CancellationToken,
) -> io::Result<u8> {
    // Between two processes there is no seat to keep for one who is away.
    let is_stopping = || stop.is_cancelled() || guest.is_away();
    let game = || state.launcher.for_guest(&guest.name, guest.whereabouts(), true);
    if guest.whereabouts() != Whereabouts::Lobby {
        return Ok(terminal.spawn(game(), None)?.run_until(stop.cancelled()).await);
    }
    let mut complaint = None;
    loop {
        let greeting = Greeting { id: guest.id, complaint };
        let status = run_lobby(state, guest, terminal, greeting, stop.cancelled()).await?;
        if guest.whereabouts() == Whereabouts::Lobby || is_stopping() {
            return Ok(status);
        }
        let (stderr, errors) = pipe::pipe()?;
        let stderr = Stdio::from(stderr.into_blocking_fd()?);
        let status = terminal.spawn(game(), Some(stderr))?.run_until(stop.cancelled()).await;
        if is_stopping() {
            return Ok(status);
        }
        complaint = match status {
            0 | INTERRUPTED => None,
            1 => last_line(errors).await,
            _ => Some(format!("The game ended with exit status {status}.")),
        };
        guest.handle(Request::Go(Whereabouts::Lobby));
    }
}

async fn run_lobby(
    state: &ServerState,
    guest: &Guest<'_>,
    terminal: &GuestTerminal,
    greeting: Greeting,
    stop: impl Future,
) -> io::Result<u8> {
    let (ours, theirs) = net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let mut socket = UnixStream::from_std(ours)?;
    let command = state.launcher.for_guest(&guest.name, Whereabouts::Lobby, true);
    let mut lobby = terminal.spawn(with_server_socket(command, theirs), None)?;
    let (requests, updates) = socket.split();
    let talking = async {
        select! {
            () = take_requests(guest, requests) => {}
            // A lobby that has exited may still have a request to be read.
            Ok(never) = send_updates(state, &greeting, updates) => never,
        }
    };
    Ok(join!(lobby.run_until(stop), talking).0)
}

#[allow(unsafe_code)]
fn with_server_socket(mut command: Command, socket: net::UnixStream) -> Command {
    // SAFETY: between fork and exec the closure makes one system call. The descriptor that it
    // replaces is one of the first that the server opened, and the child has no use for it.
    unsafe {
        command.pre_exec(move || {
            Ok(Errno::result(libc::dup2(socket.as_raw_fd(), SERVER_FD)).map(drop)?)
        })
    };
    command
}

/// Until the lobby exits, or says something that is no request.
async fn take_requests(guest: &Guest<'_>, socket: ReadHalf<'_>) {
    let (mut socket, mut line) = (BufReader::new(socket), String::new());
    while (&mut socket).take(MAX_REQUEST_BYTES).read_line(&mut line).await.is_ok()
        && let Ok(request) = serde_json::from_str(&line)
    {
        guest.handle(request);
        line.clear();
    }
}

/// Returns only if the lobby has gone.
async fn send_updates<Never>(
    state: &ServerState,
    greeting: &Greeting,
    mut socket: WriteHalf<'_>,
) -> io::Result<Never> {
    let mut room = state.guests.subscribe();
    socket.write_all(to_line(greeting).as_bytes()).await?;
    loop {
        let line = to_line(&*room.borrow_and_update());
        socket.write_all(line.as_bytes()).await?;
        sleep(UPDATE_INTERVAL).await;
        room.changed().await.map_err(io::Error::other)?;
    }
}

async fn last_line(mut errors: pipe::Receiver) -> Option<String> {
    let mut text = Vec::with_capacity(4096);
    timeout(COMPLAINT_PATIENCE, errors.read_buf(&mut text)).await.ok()?.ok()?;
    String::from_utf8_lossy(&text).lines().next_back().map(String::from)
}
