//! Playing and watching through pipes, with no terminal. `docs/mazewar-programs.md` is the manual.
//!
//! `program` and `json` are the protocol, and know of no driver. The rest put it on standard input
//! and output.

mod inspect;
mod json;
mod live;
mod program;
mod text;

pub use self::{
    inspect::{explain, list, sniff},
    json::{ChangedLines, Line},
    live::{play, wait_until_joined, watch},
    program::{BadOrder, ProgramSeat, WAIT_TIME},
};
