//! What makes time pass in a game: `live` has the machine's clock and sockets, and `simulated` a
//! clock that jumps. `local_players` is all who play in one process.

pub mod live;
pub mod local_players;
pub mod record;
pub mod simulated;
