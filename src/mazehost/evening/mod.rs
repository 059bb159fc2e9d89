//! What the server knows of the evening: who is here, at which table, and who is winning.

pub mod guests;
pub mod results;
pub mod room;
mod scorekeeper;
mod scores;
pub mod settings;
pub mod tables;
