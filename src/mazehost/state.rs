//! What all connections share.

use std::sync::Arc;

use russh::server::Config;

use super::{
    guests::Guests, launcher::Launcher, password::Password, pty_opener::PtyOpener,
    returns::Returns, shutdown::Shutdown,
};

pub struct ServerState {
    pub ssh: Arc<Config>,
    /// `None` with `--open`.
    pub password: Option<Arc<Password>>,
    pub launcher: Launcher,
    pub ptys: PtyOpener,
    pub guests: Guests,
    pub returns: Returns,
    pub shutdown: Shutdown,
}
