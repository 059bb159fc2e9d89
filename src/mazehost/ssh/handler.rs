//! The answers to a client's SSH requests: a login, one session, a terminal and the game.
//!
//! russh itself refuses every kind of forwarding unless a handler accepts it.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use clap::ValueEnum;
use russh::{
    Channel, ChannelId, Error, MethodKind, MethodSet, Pty, Sig, SshId, kex,
    keys::PrivateKey,
    server::{self, Auth, ChannelOpenHandle, Config, Msg, Session},
};
use tokio::sync::oneshot;

use crate::{
    mazehost::{
        PROGRAM,
        auth::{
            guesses::{ADDRESS_PAUSE, Guesses},
            password::{Admission, Passwords},
        },
        evening::settings::Game,
        log::{log, log_noise},
        visit::terminal::{Preferences, TerminalRequest},
    },
    name::{BadName, Name},
};

/// The kind of extended data that is standard error (RFC 4254, section 5.2).
pub const STDERR: u32 = 1;
/// The bytes that a guest may send ahead of what their game has read.
const RECEIVE_WINDOW: u32 = 32 << 10;
/// For each connection. The opening request for the `none` method counts as one.
const MAX_LOGIN_ATTEMPTS: usize = 8;
/// How many bytes of requests, such as environment variables, a client may send. russh queues them.
const MAX_REQUEST_BYTES: usize = 16 << 10;
/// What a request counts for besides its text, so that their number is capped too.
const REQUEST_OVERHEAD: usize = 256;

pub fn ssh_config(host_keys: Vec<PrivateKey>) -> Config {
    let mut config = Config::default();
    config.server_id = SshId::Standard(format!("SSH-2.0-{PROGRAM}").into());
    config.keys = host_keys;
    let nist = [kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384, kex::ECDH_SHA2_NISTP521];
    config.preferred.kex.to_mut().extend(nist);
    config.methods = login_methods();
    config.max_auth_attempts = MAX_LOGIN_ATTEMPTS;
    config.auth_rejection_time = ADDRESS_PAUSE;
    config.auth_rejection_time_initial = Some(Duration::ZERO);
    config.max_channels = 1;
    config.window_size = RECEIVE_WINDOW;
    config.maximum_packet_size = RECEIVE_WINDOW / 2;
    // A guest may watch for hours without a key. `link` notices those who are really gone.
    config.inactivity_timeout = None;
    config
}

/// What a client has asked for by the time that it asks for a shell, or names a game.
pub struct SessionRequest {
    pub name: Result<Name, BadName>,
    pub admission: Admission,
    pub game: Option<Game>,
    pub terminal: Option<TerminalRequest>,
    pub preferences: Preferences,
    /// The line with which the client introduced itself.
    pub software: Vec<u8>,
    pub channel: Channel<Msg>,
    /// Resolves when the channel or the connection closes.
    pub closed: oneshot::Receiver<()>,
}

pub struct Handler {
    peer: SocketAddr,
    passwords: &'static Passwords,
    guesses: Guesses,
    has_named_user: Arc<AtomicBool>,
    name: Result<Name, BadName>,
    admission: Admission,
    /// From the opening of the channel until the session starts.
    request: Option<SessionRequest>,
    /// Used once, since a connection gets one session.
    start: Option<oneshot::Sender<SessionRequest>>,
    /// Dropped when the channel closes.
    channel_open: Option<oneshot::Sender<()>>,
    request_bytes: usize,
}

impl Handler {
    pub fn new(
        peer: SocketAddr,
        passwords: &'static Passwords,
        guesses: Guesses,
        has_named_user: Arc<AtomicBool>,
    ) -> (Self, oneshot::Receiver<SessionRequest>) {
        let (start, requested) = oneshot::channel();
        let handler = Self {
            peer,
            passwords,
            guesses,
            has_named_user,
            name: Err(BadName::Length(0)),
            admission: Admission::Returning,
            request: None,
            start: Some(start),
            channel_open: None,
            request_bytes: 0,
        };
        (handler, requested)
    }

    fn answer_login(&mut self, user: &str, admission: Option<Admission>) -> Auth {
        let Some(admission) = admission else {
            return Auth::Reject {
                proceed_with_methods: Some(login_methods()),
                partial_success: false,
            };
        };
        (self.name, self.admission) = (self.passwords.login_name(user), admission);
        Auth::Accept
    }

    fn start(
        &mut self,
        game: Option<Game>,
        id: ChannelId,
        session: &mut Session,
    ) -> Result<(), Error> {
        let Some(request) = self.request.take() else { return self.refuse(0, id, session) };
        if let Some(start) = self.start.take() {
            let _ = start.send(SessionRequest { game, ..request });
        }
        session.channel_success(id)
    }

    /// Fails, which ends the connection, when the client has asked for too much.
    fn count_request(&mut self, bytes: usize) -> Result<(), Error> {
        self.request_bytes += REQUEST_OVERHEAD + bytes;
        if self.request_bytes > MAX_REQUEST_BYTES { Err(Error::RequestDenied) } else { Ok(()) }
    }

    fn refuse(&mut self, bytes: usize, id: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.count_request(bytes)?;
        session.channel_failure(id)
    }

    /// Refuses a command or a subsystem, and ends the channel unless a game is running on it.
    /// Dropbear asks for no reply to such a request, and would otherwise wait for ever.
    fn refuse_to_run(
        &mut self,
        bytes: usize,
        id: ChannelId,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.refuse(bytes, id, session)?;
        if self.request.take().is_some() {
            let reason = format!("{PROGRAM}: only the games are served here; no command runs\n");
            session.extended_data(id, STDERR, reason.into_bytes())?;
            session.exit_status_request(id, 1)?;
            session.eof(id)?;
            session.close(id)?;
        }
        Ok(())
    }
}

fn login_methods() -> MethodSet {
    MethodSet::from(&[MethodKind::Password][..])
}

impl server::Handler for Handler {
    type Error = Error;

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Error> {
        self.has_named_user.store(true, Relaxed);
        Ok(self.answer_login(user, self.passwords.check(user, None)))
    }

    async fn auth_password(&mut self, user: &str, guess: &str) -> Result<Auth, Error> {
        self.has_named_user.store(true, Relaxed);
        let admission = self.guesses.check(|| self.passwords.check(user, Some(guess))).await;
        if admission.is_none() {
            log(format_args!("{} gave a wrong password", self.peer));
        }
        Ok(self.answer_login(user, admission))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        session: &mut Session,
    ) -> Result<(), Error> {
        // Dropping `reply` refuses the channel.
        if self.start.is_some() {
            let (channel_open, closed) = oneshot::channel();
            self.request = Some(SessionRequest {
                name: self.name.clone(),
                admission: self.admission,
                game: None,
                terminal: None,
                preferences: Preferences::default(),
                software: session.remote_sshid().into(),
                channel,
                closed,
            });
            self.channel_open = Some(channel_open);
            reply.accept().await;
        }
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        (self.request, self.channel_open) = (None, None);
        Ok(())
    }

    /// The client's terminal modes are ignored, since they could turn Ctrl-Z back on.
    async fn pty_request(
        &mut self,
        id: ChannelId,
        term: &str,
        columns: u32,
        rows: u32,
        _pixel_width: u32,
        _pixel_height: u32,
        _modes: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.count_request(term.len())?;
        let Some(request) = &mut self.request else { return session.channel_failure(id) };
        request.terminal = Some(TerminalRequest::new(term, columns, rows));
        session.channel_success(id)
    }

    async fn shell_request(&mut self, id: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.start(None, id, session)
    }

    async fn exec_request(
        &mut self,
        id: ChannelId,
        command: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        if let Ok(game) = Game::from_str(String::from_utf8_lossy(command).trim(), true) {
            return self.start(Some(game), id, session);
        }
        log_noise(format_args!("{} was refused a command", self.peer));
        self.refuse_to_run(command.len(), id, session)
    }

    async fn subsystem_request(
        &mut self,
        id: ChannelId,
        name: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        log_noise(format_args!("{} was refused a subsystem", self.peer));
        self.refuse_to_run(name.len(), id, session)
    }

    async fn env_request(
        &mut self,
        id: ChannelId,
        name: &str,
        value: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.count_request(name.len() + value.len())?;
        let is_heeded = self.request.as_mut().is_some_and(|it| it.preferences.note(name, value));
        if is_heeded { session.channel_success(id) } else { session.channel_failure(id) }
    }

    async fn x11_request(
        &mut self,
        id: ChannelId,
        _single_connection: bool,
        protocol: &str,
        cookie: &str,
        _screen: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.refuse(protocol.len() + cookie.len(), id, session)
    }

    async fn signal(
        &mut self,
        id: ChannelId,
        signal: Sig,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.refuse(if let Sig::Custom(name) = signal { name.len() } else { 0 }, id, session)
    }
}
