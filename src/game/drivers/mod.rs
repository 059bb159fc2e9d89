//! The drivers give the rules a clock and a place to keep the game.

pub mod agent;
pub mod live;
pub mod replay;
pub mod simulated;
