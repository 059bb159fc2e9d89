//! Playing and watching through pipes, with no terminal. `docs/mazewar-programs.md` is the manual.
//!
//! `program` and `json` are the protocol, and know of no driver. The rest put it on standard input
//! and output.

pub mod inspect;
mod json;
mod live;
mod program;
mod text;

pub use self::{
    json::{Line, SpectatorLines},
    live::{play, watch},
    program::{BadOrder, ProgramSeat, WAIT_TIME},
};
