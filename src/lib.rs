//! Gold Chase and Mazewar, two multiplayer maze games for the Linux terminal.

pub mod game;
mod grid;
mod io;
mod manual;
mod map;
#[cfg(feature = "mazehost")]
#[doc(hidden)]
pub mod mazehost;
pub mod mazewar;
mod name;
mod plain_text;
mod term;
mod ui;

#[doc(hidden)]
pub use io::report;
pub use map::{Map, MapError, cell};
