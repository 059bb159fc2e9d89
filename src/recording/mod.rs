//! Recordings of either game. docs/recordings.md has the manual and the file format.
//!
//! A recording is the lines of JSON that a spectator is told, each with its time, and now and then a
//! snapshot of the whole game to jump to. This module knows what neither of them means.
//!
//! # How a game uses it
//!
//! - **`--watch --headless`** prints [`stamp`] of each line.
//! - **`--record FILE`** calls [`Recorder::create`] before it joins, [`Recorder::record`] with the
//!   same lines after each wake-up, and [`Recorder::finish`] as it leaves. It shows whatever
//!   [`Recorder::take_failure`] gives. A simulated game is given a [`Recorder::in_memory`].
//! - **`--replay FILE`** is `run::replay`, which moves a [`Cursor`] through a [`Recording`].
//!
//! What never changes, such as the walls, belongs in the first line alone. Lines may repeat the
//! whole state: what one shares with the one before it costs next to nothing in the file.

mod cursor;
mod format;
mod headless;
mod reader;
mod recorder;
#[cfg(test)]
mod tests;
mod writer;

pub use cursor::{BadLine, Cursor, State};
pub use format::Game;
pub use headless::{stamp, write_lines};
pub use reader::{Recording, ReplayError};
pub use recorder::{RecordError, Recorder};
