//! The SSH protocol, on top of russh: a client's requests, its connection, and the link to it.

mod connection;
mod flow;
mod handler;
mod host_key;
mod link;

use std::{sync::Arc, time::Duration};

use russh::{MethodKind, MethodSet, SshId, kex, server::Config};

pub use self::{
    connection::Connection,
    handler::establish,
    link::{Link, Stream},
};
use super::{PROGRAM, auth::ADDRESS_PAUSE};

/// The bytes that a guest may send ahead of what their game has read.
const RECEIVE_WINDOW: u32 = 32 << 10;
/// For each connection. The opening request for the `none` method counts as one.
const MAX_LOGIN_ATTEMPTS: usize = 8;

/// Loads the host keys, or makes them.
pub fn config() -> Result<Arc<Config>, String> {
    let mut config = Config::default();
    config.server_id = SshId::Standard(format!("SSH-2.0-{PROGRAM}").into());
    config.keys = host_key::load_or_create()?;
    let nist = [kex::ECDH_SHA2_NISTP256, kex::ECDH_SHA2_NISTP384, kex::ECDH_SHA2_NISTP521];
    config.preferred.kex.to_mut().extend(nist);
    config.methods = MethodSet::from(&[MethodKind::Password][..]);
    config.max_auth_attempts = MAX_LOGIN_ATTEMPTS;
    config.auth_rejection_time = ADDRESS_PAUSE;
    config.auth_rejection_time_initial = Some(Duration::ZERO);
    config.max_channels = 1;
    config.window_size = RECEIVE_WINDOW;
    config.maximum_packet_size = RECEIVE_WINDOW / 2;
    // A guest may watch for hours without a key. `link` notices those who are really gone.
    config.inactivity_timeout = None;
    Ok(Arc::new(config))
}
