//! The live driver: a game in shared memory, on the machine's clock.
//!
//! [`entry`] makes a [`Client`], which is the one way to take part.

pub mod bot;
mod client;
pub mod entry;
mod opponents;
mod transcriber;

pub use client::Client;
pub use transcriber::Transcriber;
