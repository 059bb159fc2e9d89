//! Listening, accepting and shutting down.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use nix::sys::socket::{setsockopt, sockopt};
use tokio::{
    net::{TcpListener, TcpSocket},
    select,
    task::{JoinSet, yield_now},
    time::{sleep, timeout},
};

use super::{
    arrival, background,
    cli::DEFAULT_PORT,
    log::{self, log_noise},
    logins::PendingLogins,
    process::TIME_TO_LEAVE,
    shutdown::StopSignals,
    state::ServerState,
};
use crate::address;

const BACKLOG: u32 = 1024;
/// After a failed `accept`, which usually means that the machine has run out of descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

/// Listens at the address, or else on the default port of every address.
pub fn listen(address: Option<SocketAddr>) -> Result<TcpListener, String> {
    let address = address.unwrap_or(address::everywhere(DEFAULT_PORT));
    let (port, is_everywhere) = (address.port(), address.ip().is_unspecified());
    let listener = bind(address).or_else(|why| {
        let lacks_ipv6 = why.raw_os_error() == Some(libc::EAFNOSUPPORT);
        if is_everywhere && lacks_ipv6 {
            bind((Ipv4Addr::UNSPECIFIED, port).into())
        } else {
            Err(why)
        }
    });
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

/// Serves until a signal comes, then ends every game. The exit status is that signal's.
pub async fn run(
    state: Arc<ServerState>,
    listener: TcpListener,
    max_logins: usize,
    mut stop_signals: StopSignals,
) -> ExitCode {
    let (mut tasks, mut logins) = (JoinSet::new(), PendingLogins::new(max_logins));
    tasks.spawn(background::run(Arc::clone(&state)));
    tokio::spawn(log::count_omissions());
    let signal = loop {
        select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, peer)) => {
                    let (peer, login) = (address::canonical(peer), logins.admit(peer.ip()));
                    tasks.spawn(arrival::serve(Arc::clone(&state), stream, peer, login));
                    // So that a connection which has made room closes before the next is accepted.
                    yield_now().await;
                }
                Err(why) => {
                    log_noise(format_args!("cannot accept a connection: {why}"));
                    sleep(ACCEPT_PAUSE).await;
                }
            },
            Some(_finished) = tasks.join_next() => {}
            signal = stop_signals.next() => break signal,
        }
    };
    drop(listener);
    state.shutdown.begin();
    let _ = timeout(TIME_TO_LEAVE, async { while tasks.join_next().await.is_some() {} }).await;
    ExitCode::from(128 + signal as u8)
}
