//! What makes time pass in a game: `live` has the machine's clock and sockets, and `simulated` a
//! clock that jumps. Both play through `local_rats`. For a live game, `local_players` joins those to
//! the links to other processes.

pub mod live;
pub mod local_players;
mod local_rats;
pub mod record;
pub mod simulated;
mod throttle;
