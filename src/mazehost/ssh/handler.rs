//! The answers to a client's SSH requests: a login, one session, a terminal and the game.
//!
//! russh itself refuses every kind of forwarding unless a handler accepts it.

use std::{
    os::fd::{AsFd, OwnedFd},
    sync::{Arc, atomic::Ordering::Relaxed},
};

use clap::ValueEnum;
use russh::{
    Channel, ChannelId, Error, Pty, Sig,
    server::{self, Auth, ChannelOpenHandle, Msg, Session},
};
use tokio::{net::TcpStream, select, sync::oneshot, task::JoinSet};

use super::{Connection, Link, link::STDERR};
use crate::{
    mazehost::{
        PROGRAM, ServerState,
        auth::{Credential, PendingLogin},
        evening::Game,
        log::{log, log_noise},
        visit::TerminalRequest,
    },
    name::{BadName, Name},
};

/// How many bytes of requests, such as environment variables, a client may send. russh queues them.
const MAX_REQUEST_BYTES: usize = 16 << 10;
/// What a request counts for besides its text, so that their number is capped too.
const REQUEST_OVERHEAD: usize = 256;

struct Handler {
    state: &'static ServerState,
    login: Arc<PendingLogin>,
    socket: Arc<OwnedFd>,
    /// Once the client has logged in.
    user: Option<(Result<Name, BadName>, Credential)>,
    /// From the opening of the channel until the session starts.
    connection: Option<Connection>,
    /// Used once, since a connection gets one session.
    start: Option<oneshot::Sender<Connection>>,
    /// Dropped when the channel closes.
    channel_open: Option<oneshot::Sender<()>>,
    request_bytes: usize,
}

/// Speaks SSH until the client has logged in, and has asked for a shell or named a game.
pub async fn establish(
    state: &'static ServerState,
    stream: TcpStream,
    login: Arc<PendingLogin>,
) -> Result<Connection, Error> {
    let (start, started) = oneshot::channel();
    let handler = Handler {
        state,
        login,
        socket: Arc::new(stream.as_fd().try_clone_to_owned()?),
        user: None,
        connection: None,
        start: Some(start),
        channel_open: None,
        request_bytes: 0,
    };
    let mut speaking =
        Box::pin(server::start_stream(Arc::clone(&state.ssh), stream, handler).await?.1);
    let mut connection = select! {
        Ok(connection) = started => connection,
        ended = &mut speaking => return ended.and(Err(Error::Disconnect)),
    };
    connection.protocol.spawn(speaking);
    Ok(connection)
}

impl Handler {
    /// A password that has been replaced is wrong, unless it can continue a visit. That also holds
    /// for the lack of one under `--open`, so a newcomer's client goes on to ask for the new one.
    fn check(&self, user: &str, guess: Option<&str>) -> Option<Credential> {
        let ServerState { passwords, returns, .. } = self.state;
        let may_return =
            |it| passwords.login_name(user).is_ok_and(|name| returns.expects(&name, it));
        let credential = passwords.check(user, guess, self.login.address)?;
        (passwords.is_current(credential) || may_return(credential)).then_some(credential)
    }

    fn answer_login(&mut self, user: &str, credential: Option<Credential>) -> Auth {
        let Some(credential) = credential else {
            let proceed_with_methods = Some(self.state.ssh.methods.clone());
            return Auth::Reject { proceed_with_methods, partial_success: false };
        };
        self.user = Some((self.state.passwords.login_name(user), credential));
        Auth::Accept
    }

    fn start(&mut self, id: ChannelId, session: &mut Session) -> Result<(), Error> {
        let Some(connection) = self.connection.take() else { return self.refuse(0, id, session) };
        if let Some(start) = self.start.take() {
            let _ = start.send(connection);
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
        log_noise(format_args!("{} was refused a command or a subsystem", self.login.peer));
        self.refuse(bytes, id, session)?;
        if self.connection.take().is_some() {
            let reason = format!("{PROGRAM}: only the games are served here; no command runs\n");
            session.extended_data(id, STDERR, reason.into_bytes())?;
            session.exit_status_request(id, 1)?;
            session.eof(id)?;
            session.close(id)?;
        }
        Ok(())
    }
}

impl server::Handler for Handler {
    type Error = Error;

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Error> {
        self.login.has_named_user.store(true, Relaxed);
        Ok(self.answer_login(user, self.check(user, None)))
    }

    async fn auth_password(&mut self, user: &str, guess: &str) -> Result<Auth, Error> {
        self.login.has_named_user.store(true, Relaxed);
        let credential = self.login.pace(|| self.check(user, Some(guess))).await;
        if credential.is_none() {
            log(format_args!("{} gave a wrong password", self.login.peer));
        }
        Ok(self.answer_login(user, credential))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        session: &mut Session,
    ) -> Result<(), Error> {
        // Dropping `reply` refuses the channel.
        let (Some((name, credential)), Some(_)) = (self.user.clone(), &self.start) else {
            return Ok(());
        };
        let (input, output) = channel.split();
        let (channel_open, closed) = oneshot::channel();
        self.channel_open = Some(channel_open);
        self.connection = Some(Connection {
            peer: self.login.peer,
            name,
            credential,
            game: None,
            terminal: TerminalRequest::default(),
            input,
            link: Arc::new(Link::new(session, output, Arc::clone(&self.socket))?),
            closed,
            protocol: JoinSet::new(),
        });
        reply.accept().await;
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        (self.connection, self.channel_open) = (None, None);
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
        let Some(connection) = &mut self.connection else { return session.channel_failure(id) };
        connection.terminal.ask_for(term, columns, rows);
        session.channel_success(id)
    }

    async fn shell_request(&mut self, id: ChannelId, session: &mut Session) -> Result<(), Error> {
        self.start(id, session)
    }

    async fn exec_request(
        &mut self,
        id: ChannelId,
        command: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        if let Ok(game) = Game::from_str(String::from_utf8_lossy(command).trim(), true)
            && let Some(connection) = &mut self.connection
        {
            connection.game = Some(game);
            return self.start(id, session);
        }
        self.refuse_to_run(command.len(), id, session)
    }

    async fn subsystem_request(
        &mut self,
        id: ChannelId,
        name: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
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
        let is_heeded = self.connection.as_mut().is_some_and(|it| it.terminal.note(name, value));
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
