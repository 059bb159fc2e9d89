//! From a new socket to a visit: logging in, and being let in or turned away.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use russh::Error;
use tokio::{net::TcpStream, select, time::sleep};

use crate::{
    mazehost::{
        PROGRAM, ServerState,
        auth::PendingLogin,
        evening::{Guest, Request},
        log::log_noise,
        ssh::{self, Connection},
    },
    name::Name,
    plain_text::printable,
};

/// From connecting until the session starts, as in OpenSSH. A first visit has a host key to compare.
const TIME_TO_LOG_IN: Duration = Duration::from_secs(120);
/// Of an error that may quote the client.
const MAX_LOGGED_CHARS: usize = 400;

pub async fn serve(state: &'static ServerState, stream: TcpStream, login: Arc<PendingLogin>) {
    let (peer, place) = (login.peer, login.released.clone().drop_guard());
    let arriving = async {
        let established = ssh::establish(state, stream, Arc::clone(&login)).await;
        receive(state, established.inspect_err(|why| log_failure(peer, why)).ok()?).await
    };
    let arrived = select! {
        arrived = arriving => arrived,
        () = sleep(TIME_TO_LOG_IN) => return log_noise(format_args!("{peer} took too long to log in")),
        () = login.released.cancelled() => return log_noise(format_args!("{peer} was closed, to make room for a login")),
        () = state.shutdown.cancelled() => return,
    };
    drop(place);
    if let Some((guest, connection)) = arrived {
        // Boxed, so that a connection which never logs in does not pay for a visit's memory.
        Box::pin(super::run(guest, connection)).await;
    }
}

/// `None` if the connection continues an earlier visit, or was refused.
async fn receive(
    state: &'static ServerState,
    mut connection: Connection,
) -> Option<(Guest, Connection)> {
    let admitted = match (connection.name.clone(), state.launcher.only_game) {
        (Err(why), _) => Err(format!("log in under another name: {why}")),
        (_, Some(only)) if connection.game.is_some_and(|asked| asked != only) => {
            Err(format!("only {} is served here", only.program()))
        }
        (Ok(login), _) if connection.terminal.is_wanted() => {
            connection =
                state.returns.hand_over(&login, connection, &state.passwords).await.err()?;
            admit(state, login, &connection)
        }
        (Ok(login), _) => admit(state, login, &connection),
    };
    match admitted {
        Ok(guest) => Some((guest, connection)),
        Err(why) => {
            log_noise(format_args!("{} was refused: {why}", connection.peer));
            connection.hang_up(&format!("{PROGRAM}: {why}\n"), 1).await;
            None
        }
    }
}

/// An error is a message for both the guest and the log.
fn admit(
    state: &'static ServerState,
    login: Name,
    connection: &Connection,
) -> Result<Guest, String> {
    let game = state.launcher.only_game.or(connection.game);
    if game.is_none() && !connection.terminal.is_wanted() {
        return Err("with no terminal, end the ssh command with goldchase or mazewar".into());
    }
    if !state.passwords.is_current(connection.credential) {
        return Err("the password has changed; ask the host for the new one".into());
    }
    let guest = Guest::admit(state, login)?;
    game.map_or(Ok(()), |game| guest.handle(Request::Play(game)))?;
    Ok(guest)
}

/// A client that merely goes away, as a port scanner does, is not worth a line.
fn log_failure(peer: SocketAddr, error: &Error) {
    let why = match error {
        Error::IO(_) | Error::Disconnect | Error::HUP => return,
        Error::NoCommonAlgo { kind, theirs, .. } => {
            format!("no {kind:?} algorithm in common; it offers {}", theirs.join(","))
        }
        _ => error.to_string(),
    };
    let why = printable(&why);
    log_noise(format_args!("{peer} failed to negotiate: {why:.MAX_LOGGED_CHARS$}"));
}
