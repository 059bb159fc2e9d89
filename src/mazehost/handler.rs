//! The answers to a client's SSH requests: a login, one session, a terminal and the game.
//!
//! russh itself refuses every kind of forwarding unless a handler accepts it.

use std::{net::SocketAddr, sync::Arc};

use russh::{
    Channel, ChannelId, Error, MethodKind, MethodSet, Pty, Sig,
    server::{self, Auth, ChannelOpenHandle, Msg, Session},
};
use tokio::sync::oneshot;

use super::{
    PROGRAM, admission::Guesses, log::log, relay::STDERR, server::Host, terminal::TerminalRequest,
};
use crate::name::{BadName, Name};

/// How many bytes of requests, such as environment variables, a client may send. russh queues them.
const MAX_REQUEST_BYTES: usize = 16 << 10;
/// What a request counts for besides its text, so that their number is capped too.
const REQUEST_OVERHEAD: usize = 256;

/// What a client has asked for by the time that it asks for a shell.
pub struct GameRequest {
    pub name: Result<Name, BadName>,
    pub terminal: Option<TerminalRequest>,
    pub channel: Channel<Msg>,
    /// Resolves when the client closes the channel.
    pub closed: oneshot::Receiver<()>,
}

pub struct Handler {
    host: Arc<Host>,
    peer: SocketAddr,
    guesses: Guesses,
    name: Result<Name, BadName>,
    /// From the opening of the channel until the game starts.
    request: Option<GameRequest>,
    /// Used once, since a connection gets one game.
    start: Option<oneshot::Sender<GameRequest>>,
    /// Dropped when the channel closes.
    channel_open: Option<oneshot::Sender<()>>,
    request_bytes: usize,
}

impl Handler {
    pub fn new(
        host: Arc<Host>,
        peer: SocketAddr,
        guesses: Guesses,
        start: oneshot::Sender<GameRequest>,
    ) -> Self {
        Self {
            host,
            peer,
            guesses,
            name: Err(BadName::Length(0)),
            request: None,
            start: Some(start),
            channel_open: None,
            request_bytes: 0,
        }
    }

    fn accept(&mut self, user: &str) -> Auth {
        self.name = user.parse();
        Auth::Accept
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
            let reason = format!("{PROGRAM}: only the game is served here; give no command\n");
            session.extended_data(id, STDERR, reason.into_bytes())?;
            session.exit_status_request(id, 1)?;
            session.eof(id)?;
            session.close(id)?;
        }
        Ok(())
    }
}

pub fn login_methods() -> MethodSet {
    MethodSet::from(&[MethodKind::Password][..])
}

fn ask_for_password() -> Auth {
    Auth::Reject { proceed_with_methods: Some(login_methods()), partial_success: false }
}

impl server::Handler for Handler {
    type Error = Error;

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Error> {
        Ok(if self.host.password.is_none() { self.accept(user) } else { ask_for_password() })
    }

    async fn auth_password(&mut self, user: &str, guess: &str) -> Result<Auth, Error> {
        let is_right = || self.host.password.as_ref().is_none_or(|it| it.matches(guess));
        if self.guesses.check(is_right).await {
            return Ok(self.accept(user));
        }
        log(format_args!("{} gave a wrong password", self.peer));
        Ok(ask_for_password())
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        // Dropping `reply` refuses the channel.
        if self.start.is_some() {
            let (channel_open, closed) = oneshot::channel();
            let name = self.name.clone();
            self.request = Some(GameRequest { name, terminal: None, channel, closed });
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
        let Some(request) = self.request.take() else { return self.refuse(0, id, session) };
        if let Some(start) = self.start.take() {
            let _ = start.send(request);
        }
        session.channel_success(id)
    }

    async fn exec_request(
        &mut self,
        id: ChannelId,
        command: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        log(format_args!("{} was refused a command", self.peer));
        self.refuse_to_run(command.len(), id, session)
    }

    async fn subsystem_request(
        &mut self,
        id: ChannelId,
        name: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        log(format_args!("{} was refused a subsystem", self.peer));
        self.refuse_to_run(name.len(), id, session)
    }

    async fn env_request(
        &mut self,
        id: ChannelId,
        name: &str,
        value: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.refuse(name.len() + value.len(), id, session)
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
