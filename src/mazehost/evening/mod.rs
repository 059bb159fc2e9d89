//! What the server knows of the evening: who is here, at which table, and who is winning.

mod guests;
mod messages;
mod results;
mod room;
mod scorekeeper;
mod scores;
mod settings;
pub mod tables;

pub use guests::Guest;
pub use messages::{Greeting, Request, RoomUpdate, to_line};
pub use results::{MatchResult, RULE, Score, Standings};
pub use room::{ChatLine, MAX_CHAT_BYTES, Person, Room, Table, TableId, Whereabouts};
pub use settings::{Board, TableSettings};

pub use crate::game_kind::Game;

/// Long enough to read an announcement, or a podium.
pub const TIME_TO_READ: std::time::Duration = std::time::Duration::from_secs(5);
