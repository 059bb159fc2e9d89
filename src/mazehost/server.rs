//! Listening, accepting and shutting down.

use std::{
    ffi::c_int,
    io,
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
    time::Duration,
};

use libc::{SIGHUP, SIGINT, SIGTERM};
use nix::sys::socket::{setsockopt, sockopt};
use tokio::{
    net::{TcpListener, TcpSocket},
    select,
    signal::unix::signal,
    task::yield_now,
    time::{sleep, timeout},
};

use super::{
    ServerState,
    auth::PendingLogins,
    cli::DEFAULT_PORT,
    evening::TIME_TO_READ,
    launch::{Process, TIME_TO_LEAVE},
    log::{self, log, log_noise},
    visit,
};
use crate::{address, io::signals::disposition, run::Outcome};

const OPENER_DIED: &str = "the process that opens terminals has died";
const BACKLOG: u32 = 1024;
/// After a failed `accept`, which usually means that the machine has run out of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

/// Listens at the address, or else on the default port of every address. A machine with no IPv6
/// gets every IPv4 address.
pub fn listen(address: Option<SocketAddr>) -> Result<TcpListener, String> {
    let address = address.unwrap_or(address::everywhere(DEFAULT_PORT));
    let (port, is_everywhere) = (address.port(), address.ip().is_unspecified());
    let listener = match bind(address) {
        Err(why) if is_everywhere && why.raw_os_error() == Some(libc::EAFNOSUPPORT) => {
            bind((Ipv4Addr::UNSPECIFIED, port).into())
        }
        bound => bound,
    };
    let place = if is_everywhere { format!("port {port}") } else { address.to_string() };
    listener.map_err(|why| format!("cannot listen on {place}: {why}; --listen chooses another"))
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    if address.is_ipv6() {
        setsockopt(&socket, sockopt::Ipv6V6Only, &false)?;
    }
    socket.set_reuseaddr(true)?;
    // Accepted sockets inherit this. Without it, a frame would wait for the last one's ACK.
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Catches the signals that end the server, and resolves to the first that comes. Under `nohup`,
/// SIGHUP stays ignored.
pub fn catch_stop_signal() -> io::Result<impl Future<Output = c_int>> {
    let (mut interrupt, mut terminate) = (signal(SIGINT.into())?, signal(SIGTERM.into())?);
    let is_hangup_heard = disposition(SIGHUP).sa_sigaction != libc::SIG_IGN;
    let mut hangup = is_hangup_heard.then(|| signal(SIGHUP.into())).transpose()?;
    Ok(async move {
        select! {
            _ = interrupt.recv() => SIGINT,
            _ = terminate.recv() => SIGTERM,
            Some(()) = async { hangup.as_mut()?.recv().await } => SIGHUP,
        }
    })
}

/// Serves until a signal comes or the evening is over, and then ends every game.
pub async fn run(
    state: &'static ServerState,
    listener: TcpListener,
    stop_signal: impl Future<Output = c_int>,
    mut pty_opener: Process,
) -> Outcome {
    tokio::spawn(log::count_omissions());
    let mut outcome = Ok(ExitCode::SUCCESS);
    let evening = async {
        select! {
            () = state.until(|room| room.is_last_call) => {}
            // It cannot be restarted from inside the sandbox. Those who have a terminal can finish.
            _ = pty_opener.wait() => {
                log(format_args!("{OPENER_DIED}, so the evening ends"));
                outcome = Err(OPENER_DIED.into());
                state.give_last_call();
            }
        }
        state.until(|room| room.is_over() || room.people.is_empty()).await;
        // The lobby shows the winner meanwhile.
        let _ = timeout(TIME_TO_READ, state.until(|room| room.people.is_empty())).await;
    };
    select! {
        never = accept(state, listener) => never,
        signal = stop_signal => outcome = Ok(ExitCode::from(128 + signal as u8)),
        () = evening => {}
        () = state.shutdown.cancelled() => {}
    }
    state.shutdown.cancel();
    state.tasks.close();
    let _ = timeout(TIME_TO_LEAVE, state.tasks.wait()).await;
    let standings = &state.room.borrow().standings;
    if let Some(headline) = standings.headline(true) {
        log(format_args!("{headline}\n{}", standings.leaderboard(None).to_string().trim_end()));
    }
    outcome
}

/// Never returns.
async fn accept<Never>(state: &'static ServerState, listener: TcpListener) -> Never {
    let mut logins = PendingLogins::default();
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                let login = logins.admit(address::canonical(peer), state.capacity.logins);
                state.tasks.spawn(visit::serve(state, stream, login));
                // So that a connection which has made room closes before the next is accepted.
                yield_now().await;
            }
            Err(why) => {
                log_noise(format_args!("cannot accept a connection: {why}"));
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}
