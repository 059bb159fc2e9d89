//! A connection that has logged in and asked for its session.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use russh::{ChannelReadHalf, ChannelWriteHalf, Error, server::Msg};
use tokio::{sync::oneshot, task::JoinSet, time::timeout};

use super::Link;
use crate::{
    mazehost::{auth::Credential, evening::Game, visit::TerminalRequest},
    name::{BadName, Name},
};

/// The kind of extended data that is standard error (RFC 4254, section 5.2).
pub const STDERR: u32 = 1;
/// How long a client has to take the last of the output and hang up, once its session is over.
const TIME_TO_HANG_UP: Duration = Duration::from_secs(10);

/// Dropping it closes the socket.
pub struct Connection {
    pub peer: SocketAddr,
    pub name: Result<Name, BadName>,
    pub credential: Credential,
    /// The game that the client named as its command.
    pub game: Option<Game>,
    pub terminal: TerminalRequest,
    pub input: ChannelReadHalf,
    pub output: Output,
    /// Resolves when the channel or the connection closes.
    pub closed: oneshot::Receiver<()>,
    /// The one task that speaks SSH.
    pub(super) protocol: JoinSet<Result<(), Error>>,
}

/// The sending half of a guest's channel.
pub struct Output {
    pub(super) channel: ChannelWriteHalf<Msg>,
    pub link: Arc<Link>,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Connection {
    /// Sends the last words and the exit status. It then waits for the client to close the
    /// connection, since closing it from here could discard output that is still on its way.
    pub async fn hang_up(self, words: &str, status: u8) {
        let Self { terminal, input, output, mut protocol, .. } = self;
        // Keys that nobody will read must not hold the session up.
        drop(input);
        let closing = async {
            match terminal.is_wanted() {
                _ if words.is_empty() => {}
                true => output.send(Stream::Stdout, words.replace('\n', "\r\n").as_bytes()).await,
                false => output.send(Stream::Stderr, words.as_bytes()).await,
            }
            let _ = output.channel.exit_status(status.into()).await;
            let _ = output.channel.eof().await;
            let _ = output.channel.close().await;
            drop(output);
            protocol.join_next().await
        };
        let _ = timeout(TIME_TO_HANG_UP, closing).await;
    }

    /// For a client that has closed its channel: lets it close the connection too.
    pub async fn linger(self) {
        let Self { input, output, mut protocol, .. } = self;
        drop((input, output));
        let _ = timeout(TIME_TO_HANG_UP, protocol.join_next()).await;
    }
}

impl Output {
    /// Waits for the SSH window. What cannot be sent is lost with the connection.
    pub async fn send(&self, stream: Stream, bytes: &[u8]) {
        let _ = match stream {
            Stream::Stdout => self.channel.data_bytes(bytes.to_vec()).await,
            Stream::Stderr => self.channel.extended_data_bytes(STDERR, bytes.to_vec()).await,
        };
        self.link.count_sent(bytes.len()).await;
    }
}
