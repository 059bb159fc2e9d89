//! The flags that say how far a state may travel. A node neither sets nor reads them.
//!
//! They are set in the encoded state, so that a bridge passes on records that it does not know.

use super::{MAGIC, VERSION};

/// Where the header has its flags.
const FLAGS_AT: usize = 23;

#[derive(Clone, Copy, Debug)]
pub enum LinkFlag {
    /// The player's host has a link, and so could bridge for a spectator.
    Linked = 0x08,
    /// The player keeps to its machine, so no host may relay or bridge this state.
    Local = 0x10,
    /// This copy was multicast by a bridge, and not by the player's own host.
    Bridged = 0x20,
}

impl LinkFlag {
    /// The state must be valid.
    pub fn set(self, state: &mut [u8]) {
        state[FLAGS_AT] |= self as u8;
    }

    /// False for a datagram that does not start like a state.
    pub fn is_set(self, datagram: &[u8]) -> bool {
        datagram.strip_prefix(&MAGIC).is_some_and(|rest| rest.starts_with(&[VERSION]))
            && datagram.get(FLAGS_AT).is_some_and(|flags| flags & self as u8 != 0)
    }
}
