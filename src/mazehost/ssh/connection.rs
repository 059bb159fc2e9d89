//! A connection that has logged in and asked for its session.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use russh::{ChannelReadHalf, Error};
use tokio::{sync::oneshot, task::JoinSet, time::timeout};

use super::{Link, Stream};
use crate::{
    mazehost::{auth::Credential, evening::Game, visit::TerminalRequest},
    name::{BadName, Name},
};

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
    pub link: Arc<Link>,
    /// Resolves when the channel or the connection closes.
    pub closed: oneshot::Receiver<()>,
    /// The one task that speaks SSH.
    pub(super) protocol: JoinSet<Result<(), Error>>,
}

impl Connection {
    /// Sends the last words and the exit status. It then waits for the client to close the
    /// connection, since closing it from here could discard output that is still on its way.
    pub async fn hang_up(self, words: &str, status: u8) {
        let Self { terminal, input, link, mut protocol, .. } = self;
        // Keys that nobody will read must not hold the session up.
        drop(input);
        let closing = async {
            match terminal.is_wanted() {
                _ if words.is_empty() => {}
                true => link.send(Stream::Stdout, words.replace('\n', "\r\n").as_bytes()).await,
                false => link.send(Stream::Stderr, words.as_bytes()).await,
            }
            let _ = link.close(status).await;
            drop(link);
            protocol.join_next().await
        };
        let _ = timeout(TIME_TO_HANG_UP, closing).await;
    }

    /// For a client that has closed its channel: lets it close the connection too.
    pub async fn linger(mut self) {
        drop((self.input, self.link));
        let _ = timeout(TIME_TO_HANG_UP, self.protocol.join_next()).await;
    }
}
