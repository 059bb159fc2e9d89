//! Playing and watching through pipes, with no terminal. `docs/mazewar-programs.md` is the manual.
//!
//! `program` and `json` are the protocol, and know of no driver. The rest put it on standard input
//! and output.

pub mod inspect;
mod json;
mod play;
mod printer;
mod program;
mod text;
mod watch;

pub use self::{
    json::{Line, SpectatorLines},
    play::play,
    program::{BadOrder, ProgramSeat, WAIT_TIME},
    watch::watch,
};
