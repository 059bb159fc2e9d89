//! What all connections share.

use std::sync::Arc;

use russh::server::Config;
use tokio_util::sync::CancellationToken;

use super::{
    auth::password::Password, evening::guests::Guests, launch::Launcher,
    launch::pty_opener::PtyOpener, visit::returns::Returns,
};

pub struct ServerState {
    pub ssh: Arc<Config>,
    /// `None` with `--open`.
    pub password: Option<Arc<Password>>,
    pub launcher: Launcher,
    pub ptys: PtyOpener,
    pub guests: Guests,
    pub returns: Returns,
    /// Cancelled when the server ends.
    pub shutdown: CancellationToken,
}
