//! Gold Chase and Mazewar, two multiplayer maze games for the Linux terminal.

pub mod game;
mod grid;
mod io;
mod manual;
mod map;
pub mod mazewar;
mod name;
mod plain_text;
mod term;
mod ui;

#[doc(hidden)]
pub use io::report;
pub use map::{Map, MapError, cell};
