//! The protocol, with no socket and no clock: `wire` is the message, `node` one player's side of the
//! exchange, and `links` the way to other processes.

pub mod links;
pub mod node;
pub mod wire;
