//! Listening, accepting and shutting down.

use std::{
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    process::ExitCode,
    sync::Arc,
    time::{Duration, Instant},
};

use nix::sys::socket::{setsockopt, sockopt};
use russh::{SshId, keys::PrivateKey, server::Config};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    join,
    net::{TcpListener, TcpSocket, TcpStream},
    process::ChildStderr,
    select,
    sync::Semaphore,
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{
    PROGRAM,
    admission::{ADDRESS_PAUSE, Admission, MAX_GUESTS, Refusal},
    connection, handler,
    launcher::Launcher,
    log::log,
    password::Password,
    process::{Process, TIME_TO_LEAVE},
    shutdown::{Shutdown, StopSignals},
};

const DEFAULT_PORT: u16 = 2222;
const BACKLOG: u32 = 128;
/// The bytes that a guest may send ahead of what their game has read.
const RECEIVE_WINDOW: u32 = 32 << 10;
/// For each connection. The opening request for the `none` method counts as one.
const MAX_LOGIN_ATTEMPTS: usize = 8;
/// Refusals are logged no more often than this, so that a flood cannot fill the log.
const REFUSAL_LOG_INTERVAL: Duration = Duration::from_secs(1);
/// After a failed `accept`, which usually means that descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

/// What all connections share.
pub struct Host {
    pub ssh: Arc<Config>,
    pub launcher: Launcher,
    /// `None` with `--open`.
    pub password: Option<Password>,
    pub guests: Semaphore,
    pub shutdown: Shutdown,
}

/// Listens at the address, or else on the default port of every address.
pub fn listen(address: Option<SocketAddr>) -> Result<TcpListener, String> {
    let listener = match address {
        Some(address) => bind(address),
        None => bind((Ipv6Addr::UNSPECIFIED, DEFAULT_PORT).into()).or_else(|why| {
            let has_ipv6 = why.raw_os_error() != Some(libc::EAFNOSUPPORT);
            if has_ipv6 { Err(why) } else { bind((Ipv4Addr::UNSPECIFIED, DEFAULT_PORT).into()) }
        }),
    };
    let place = address.map_or(format!("port {DEFAULT_PORT}"), |address| address.to_string());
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

pub struct Server {
    host: Arc<Host>,
    admission: Admission,
    /// A task for each connection, and one for the background process.
    tasks: JoinSet<()>,
    last_refusal_logged: Option<Instant>,
    stop_signals: StopSignals,
}

impl Server {
    pub fn start(
        launcher: Launcher,
        password: Option<Password>,
        host_key: PrivateKey,
    ) -> io::Result<Self> {
        let host = Arc::new(Host {
            ssh: Arc::new(ssh_config(host_key)),
            launcher,
            password,
            guests: Semaphore::new(MAX_GUESTS),
            shutdown: Shutdown::default(),
        });
        let stop_signals = StopSignals::catch()?;
        let mut tasks = JoinSet::new();
        if let Some(mut command) = host.launcher.for_background() {
            let (game, stderr) = Process::spawn_quiet(&mut command)?;
            tasks.spawn(run_in_background(Arc::clone(&host), game, stderr));
        }
        let admission = Admission::new();
        Ok(Self { host, admission, tasks, last_refusal_logged: None, stop_signals })
    }

    /// Serves until a signal comes, then ends every game. The exit status is that signal's.
    pub async fn run(mut self, listener: TcpListener) -> ExitCode {
        let signal = loop {
            select! {
                accepted = listener.accept() => match accepted {
                    Ok((stream, peer)) => self.admit(stream, peer),
                    Err(why) => {
                        log(format_args!("cannot accept a connection: {why}"));
                        sleep(ACCEPT_PAUSE).await;
                    }
                },
                Some(_finished) = self.tasks.join_next() => {}
                signal = self.stop_signals.next() => break signal,
            }
        };
        drop(listener);
        self.host.shutdown.begin();
        let _ =
            timeout(TIME_TO_LEAVE, async { while self.tasks.join_next().await.is_some() {} }).await;
        ExitCode::from(128 + signal as u8)
    }

    fn admit(&mut self, stream: TcpStream, peer: SocketAddr) {
        let peer = SocketAddr::new(peer.ip().to_canonical(), peer.port());
        match self.admission.admit(peer.ip()) {
            Ok(login) => {
                self.tasks.spawn(connection::serve(Arc::clone(&self.host), stream, peer, login));
            }
            Err(refusal) => self.refuse(stream, peer, &refusal),
        }
    }

    /// Says why in a line of text, as a server may before its version (RFC 4253, section 4.2).
    /// Few clients show it, but `nc` does.
    fn refuse(&mut self, stream: TcpStream, peer: SocketAddr, refusal: &Refusal) {
        if self.last_refusal_logged.is_none_or(|then| then.elapsed() >= REFUSAL_LOG_INTERVAL) {
            self.last_refusal_logged = Some(Instant::now());
            log(format_args!("{peer} was refused: {refusal}"));
        }
        if let Ok(mut stream) = stream.into_std() {
            let _ = stream.write(format!("{PROGRAM}: {refusal}\r\n").as_bytes());
        }
    }
}

fn ssh_config(host_key: PrivateKey) -> Config {
    let mut config = Config::default();
    config.server_id = SshId::Standard(format!("SSH-2.0-{PROGRAM}").into());
    config.keys = vec![host_key];
    config.methods = handler::login_methods();
    config.max_auth_attempts = MAX_LOGIN_ATTEMPTS;
    config.auth_rejection_time = ADDRESS_PAUSE;
    config.auth_rejection_time_initial = Some(Duration::ZERO);
    config.max_channels = 1;
    config.window_size = RECEIVE_WINDOW;
    config.maximum_packet_size = RECEIVE_WINDOW / 2;
    // A guest may watch for hours without a key. `flow` notices those who are really gone.
    config.inactivity_timeout = None;
    config
}

/// Passes the game's messages on to the log, which gives each its time.
async fn run_in_background(host: Arc<Host>, mut game: Process, stderr: ChildStderr) {
    let logging = async {
        let mut lines = BufReader::new(stderr).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            log(format_args!("{line}"));
        }
    };
    let running = async {
        select! {
            status = game.wait() => status,
            () = host.shutdown.begun() => game.end().await,
        }
    };
    let ((), status) = join!(logging, running);
    if !host.shutdown.has_begun() {
        log(format_args!("the background mazewar exited with status {status}"));
    }
}
