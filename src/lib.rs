//! Gold Chase and Mazewar, two multiplayer maze games for the Linux terminal.

pub mod game;
mod grid;
mod manual;
mod map;
pub mod mazewar;
mod term;
mod ui;

pub use map::{Map, MapError, cell};
pub use term::report;
