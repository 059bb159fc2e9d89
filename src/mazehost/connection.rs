//! One connection, from its login to the end of its game.

use std::{net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use russh::server::{Handle, start_stream};
use tokio::{
    net::TcpStream,
    select,
    sync::{SemaphorePermit, oneshot},
    time::timeout,
};

use super::{
    PROGRAM,
    admission::{MAX_GUESTS, PendingLogin, TIME_TO_LOG_IN},
    flow::Flow,
    handler::{GameRequest, Handler},
    log::log,
    process::Process,
    relay::{Output, Stdio, Stream, relay},
    server::Host,
    terminal::TerminalRequest,
};
use crate::name::{BadName, Name};

/// How long a client has to take the last of the output and hang up, once its game is over.
const TIME_TO_HANG_UP: Duration = Duration::from_secs(10);

/// A guest whose game has started.
struct Guest<'host> {
    name: Name,
    game: Process,
    _permit: SemaphorePermit<'host>,
}

/// The SSH session runs inside this future and in no task of its own, so returning closes it.
pub async fn serve(host: Arc<Host>, stream: TcpStream, peer: SocketAddr, login: PendingLogin) {
    let (start, requested) = oneshot::channel();
    let handler = Handler::new(Arc::clone(&host), peer, login.guesses(), start);
    let logging_in = async {
        let (client, session) = start_stream(Arc::clone(&host.ssh), stream, handler).await.ok()?;
        let mut session = Box::pin(session);
        select! {
            request = requested => Some((request.ok()?, client, session)),
            _ = &mut session => None,
        }
    };
    let outcome = select! {
        outcome = timeout(TIME_TO_LOG_IN, logging_in) => outcome,
        () = host.shutdown.begun() => return,
    };
    match outcome {
        Ok(Some((request, client, session))) => {
            play(&host, peer, login, request, &client, session).await;
        }
        Ok(None) => {}
        Err(_) => log(format_args!("{peer} took too long to log in")),
    }
}

async fn play(
    host: &Host,
    peer: SocketAddr,
    login: PendingLogin,
    GameRequest { name, terminal, channel, closed }: GameRequest,
    client: &Handle,
    session: impl Future,
) {
    let flow = Flow::new();
    let (mut input, channel) = channel.split();
    let output = Output { channel, flow: &flow };
    let has_terminal = terminal.is_some();
    let mut lost = pin!(async {
        select! {
            _ = session => "the connection closed",
            () = flow.until_silent(client) => "the connection went silent",
        }
    });

    let (mut guest, stdio) = match start_game(host, name, terminal) {
        Ok(started) => started,
        Err(why) => {
            log(format_args!("{peer} was refused: {why}"));
            return hang_up(&output, has_terminal, Some(&why), 1, lost).await;
        }
    };
    // From here on the connection counts as a guest's.
    drop(login);
    let who = format!("{peer} {:?}", guest.name.as_str());
    log(format_args!("{who} joined{}", if has_terminal { "" } else { ", with no terminal" }));

    select! {
        status = relay(&mut guest.game, stdio, &mut input, &output, &host.shutdown) => {
            log(format_args!("{who} left: the game exited with status {status}"));
            let notice = host.shutdown.has_begun().then_some("the host has ended the game");
            // Closed, so that keys which nobody will read cannot hold the session up.
            drop(input);
            hang_up(&output, has_terminal, notice, status, lost).await;
        }
        why = &mut lost => {
            guest.game.end().await;
            log(format_args!("{who} left: {why}"));
        }
        _ = closed => {
            guest.game.end().await;
            log(format_args!("{who} left: the session closed"));
            drop(input);
            let _ = timeout(TIME_TO_HANG_UP, lost).await;
        }
    }
}

/// An error is a message for both the guest and the log.
fn start_game(
    host: &Host,
    name: Result<Name, BadName>,
    terminal: Option<TerminalRequest>,
) -> Result<(Guest<'_>, Stdio), String> {
    let name = name.map_err(|why| format!("log in under another name: {why}"))?;
    let permit = host.guests.try_acquire();
    let permit = permit.map_err(|_| format!("the server is full, with {MAX_GUESTS} guests"))?;
    let mut command = host.launcher.for_guest(&name, terminal.is_some());
    let started = match terminal {
        Some(request) => request.spawn(command).map(|(game, it)| (game, Stdio::Terminal(it))),
        None => Process::spawn_piped(&mut command).map(|(game, it)| (game, Stdio::Pipes(it))),
    };
    let (game, stdio) = started.map_err(|why| format!("cannot start the game: {why}"))?;
    Ok((Guest { name, game, _permit: permit }, stdio))
}

/// Sends a last notice and the exit status. It then waits for the client to close the connection,
/// since closing it from here could discard output that is still on its way.
async fn hang_up(
    output: &Output<'_>,
    has_terminal: bool,
    notice: Option<&str>,
    status: u8,
    lost: impl Future,
) {
    let closing = async {
        if let Some(notice) = notice {
            let (stream, line_end) =
                if has_terminal { (Stream::Stdout, "\r\n") } else { (Stream::Stderr, "\n") };
            output.send(stream, format!("{PROGRAM}: {notice}{line_end}").as_bytes()).await;
        }
        let _ = output.channel.exit_status(status.into()).await;
        let _ = output.channel.eof().await;
        let _ = output.channel.close().await;
    };
    let _ = timeout(TIME_TO_HANG_UP, async { tokio::join!(closing, lost) }).await;
}
