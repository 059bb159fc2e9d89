//! Maps: reading their files, finding where the game is played on them, and generating them.

pub mod field;
pub mod generate;
pub mod level;
