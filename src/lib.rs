//! Gold Chase and Mazewar, two multiplayer maze games for the Linux terminal.

mod grid;
pub mod mazewar;
mod term;

pub use term::report;
