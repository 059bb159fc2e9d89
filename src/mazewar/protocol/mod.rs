//! The protocol, with no socket and no clock: `wire` is the message, `node` one player's side of the
//! exchange, and `links` the way to other processes.

pub mod links;
pub mod node;
pub mod wire;

use std::time::Duration;

/// A player who is silent for this long is taken to have gone, and so is a host, a LAN or a game.
pub const DROPPED_AFTER: Duration = Duration::from_secs(5);
/// A player who has gone is remembered until any stray duplicate of its states has arrived.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(30);
/// Nobody answers a farewell, so it is sent several times.
const FAREWELL_COPIES: usize = 3;

/// Compares sequence numbers, which wrap around.
fn is_after(sequence: u32, other: u32) -> bool {
    sequence.wrapping_sub(other) as i32 > 0
}
