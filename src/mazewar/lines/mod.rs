//! Playing and watching through pipes, with no terminal. `docs/mazewar-programs.md` is the manual.
//!
//! `order`, `json` and `spectator` are the protocol, and know of no driver. `play` and `watch` put it
//! on standard input and output.

pub mod inspect;
mod json;
mod order;
mod play;
mod printer;
mod spectator;
mod text;
mod watch;

pub use self::{
    json::Line,
    order::{BadOrder, Order, WAIT_TIME},
    play::play,
    spectator::{SpectatorLine, Transcript},
    watch::watch,
};
