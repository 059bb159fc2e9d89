//! One game, shared between processes so that any of them may die at any instant.
//!
//! `segment.rs` calls `shm_open` and `mmap`, and `semaphore.rs` calls `sem_open`.
//! docs/shared-memory.md explains the design.

mod errors;
mod game;
mod inspection;
mod lifecycle;
mod locks;
mod member;
mod name;
mod segment;
mod semaphore;
#[cfg(test)]
mod tests;
mod watcher;
mod write_guard;

pub use errors::{JoinError, OpenError, PlayError};
pub use game::{SharedGame, now};
pub use inspection::{Inspection, Inspector};
pub use lifecycle::{NewGame, join, remove_dead_games};
pub use locks::ID_LIMIT;
pub use member::Member;
pub use name::{GameName, valid_name};
pub use watcher::{ChangeWatcher, Wake};
pub use write_guard::Holder;

pub use super::rules::state::EventReader;
