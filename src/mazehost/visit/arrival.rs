//! From a new socket to a visit: logging in, and being let in or turned away.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use russh::Error;
use tokio::{net::TcpStream, select, time::sleep};

use crate::{
    mazehost::{
        auth::logins::PendingLogin,
        evening::{
            guests::Guest,
            room::{Request, Whereabouts},
        },
        log::log_noise,
        ssh::{connection::Connection, handler::Handler},
        state::ServerState,
        visit,
    },
    plain_text::printable,
};

/// From connecting until the session starts, as in OpenSSH. A first visit has a host key to compare.
const TIME_TO_LOG_IN: Duration = Duration::from_secs(120);
/// Of an error that may quote the client.
const MAX_LOGGED_CHARS: usize = 400;

pub async fn serve(
    state: Arc<ServerState>,
    stream: TcpStream,
    peer: SocketAddr,
    login: PendingLogin,
) {
    let PendingLogin { guesses, has_named_user, evicted } = login;
    let arriving = async {
        let handler = Handler::new(peer, state.password.clone(), guesses, has_named_user);
        let established =
            Connection::establish(Arc::clone(&state.ssh), stream, peer, handler).await;
        receive(&state, established.inspect_err(|why| log_failure(peer, why)).ok()?).await
    };
    let arrived = select! {
        arrived = arriving => arrived,
        () = sleep(TIME_TO_LOG_IN) => return log_noise(format_args!("{peer} took too long to log in")),
        _ = evicted => return log_noise(format_args!("{peer} was closed, to make room for a login")),
        () = state.shutdown.cancelled() => return,
    };
    if let Some((guest, connection)) = arrived {
        // Boxed, so that a connection which never logs in does not pay for a visit's memory.
        Box::pin(visit::run(&state, &guest, connection)).await;
    }
}

/// `None` if the connection continues an earlier visit, or was refused.
async fn receive(
    state: &ServerState,
    mut connection: Connection,
) -> Option<(Guest<'_>, Connection)> {
    if let (Ok(name), Some(_)) = (connection.name.clone(), &connection.terminal) {
        connection = state.returns.hand_over(&name, connection).await.err()?;
    }
    match admit(state, &connection) {
        Ok(guest) => Some((guest, connection)),
        Err(why) => {
            log_noise(format_args!("{} was refused: {why}", connection.peer));
            connection.hang_up(Some(&why), 1).await;
            None
        }
    }
}

/// An error is a message for both the guest and the log.
fn admit<'state>(
    state: &'state ServerState,
    connection: &Connection,
) -> Result<Guest<'state>, String> {
    let name =
        connection.name.clone().map_err(|why| format!("log in under another name: {why}"))?;
    let request = match (state.launcher.only_game(), connection.game) {
        (Some(only), Some(asked)) if asked != only => {
            return Err(format!("only {} is served here", only.program()));
        }
        (Some(only), _) => Request::Go(Whereabouts::Playing(only.first_table())),
        (None, Some(asked)) => Request::Play(asked),
        (None, None) if connection.terminal.is_some() => Request::Go(Whereabouts::Lobby),
        (None, None) => {
            return Err("with no terminal, end the ssh command with goldchase or mazewar".into());
        }
    };
    let guest = state.guests.admit(name)?;
    guest.handle(request);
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
