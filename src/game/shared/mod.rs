//! One game, shared between processes so that any of them may die at any instant.
//!
//! docs/shared-memory.md tells the whole story.

mod bell;
mod board;
mod game;
mod layout;
mod lobby;
mod locks;
mod name;
mod seat;
mod segment;
mod semaphore;
#[cfg(test)]
mod tests;
mod turn;
mod writer;

use std::io;

pub use bell::{Bell, Heard};
pub use board::{Board, Letter, Victory};
pub use game::Game;
pub use layout::Kind;
pub use lobby::{Founding, Origin, join};
pub use name::{GameName, valid_name};
pub use seat::Seat;
pub use turn::Holder;
use writer::Writer;

#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error("the game is full: it has five players (try --watch, or --game NAME for another)")]
    Full,
    #[error("the game is full: its map has no empty cell to start on")]
    NoRoom,
    #[error("no game is running by the name {0:?}; --status lists the names, for --game")]
    NotRunning(String),
    #[error("gave up waiting for {0}, who seems to be stopped and holds the game's lock")]
    Stalled(Holder),
    #[error("{0} belongs to another user; choose another name with --game")]
    NotPermitted(String),
    #[error(
        "the running game uses layout version {found} and this program version {}; \
         let it finish, or choose another name with --game",
        layout::VERSION
    )]
    OtherVersion { found: u32 },
    #[error("the running game's shared memory is corrupt; let it finish, or use --game NAME")]
    Corrupt,
    #[error("the game is over: another program has corrupted its shared memory")]
    Ejected,
    #[error("cannot {action} in /dev/shm: {cause}")]
    System { action: &'static str, cause: io::Error },
}

/// Names what a failed system call was for.
fn failed_to<E: Into<io::Error>>(action: &'static str) -> impl Fn(E) -> JoinError {
    move |cause| JoinError::System { action, cause: cause.into() }
}
