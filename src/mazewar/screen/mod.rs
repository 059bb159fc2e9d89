//! Mazewar on a terminal, for a player and for a spectator.
//!
//! ```text
//! keys, View, events --> PlayerScreen --Scene--> views --frames--> SceneDisplay
//!                         `--Requests--> the driver
//! ```
//!
//! A scene is all that may be shown at one moment, as plain data. The views turn it into frames
//! without touching the terminal, so only [`play`], [`watch`], [`replay`] and the display do any I/O.

mod birds_eye;
mod controls;
mod display;
mod help;
mod layout;
mod legend;
mod news;
mod pacer;
mod play;
mod player;
pub mod prompt;
mod rats_eye;
mod replay;
mod scene;
mod scoreboard;
mod scores;
mod sight;
mod spectator;
mod status;
#[cfg(test)]
mod tests;
mod views;
mod watch;

pub use play::play;
pub use replay::replay;
pub use watch::watch;
