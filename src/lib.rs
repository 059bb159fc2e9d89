//! Gold Chase and Mazewar, two multiplayer maze games for the Linux terminal.
//!
//! [`Map`], [`cell`] and [`key`] are the library. All else serves the programs, and is left out with
//! `default-features = false`.

// The games use more of the modules beneath them than `Map` does.
#![cfg_attr(not(feature = "games"), allow(dead_code, unused_imports))]

#[cfg(feature = "games")]
mod address;
#[cfg(feature = "games")]
mod class;
#[cfg(feature = "games")]
mod confinement;
#[cfg(feature = "games")]
#[doc(hidden)]
pub mod game;
#[cfg(feature = "games")]
mod game_kind;
mod grid;
mod io;
mod locale;
#[cfg(feature = "games")]
mod manual;
mod map;
#[cfg(feature = "games")]
#[doc(hidden)]
pub mod mazearena;
#[cfg(feature = "games")]
#[doc(hidden)]
pub mod mazecheck;
#[cfg(feature = "mazehost")]
#[doc(hidden)]
pub mod mazehost;
#[cfg(feature = "games")]
#[doc(hidden)]
pub mod mazewar;
#[cfg(feature = "games")]
mod name;
mod plain_text;
#[cfg(feature = "games")]
mod recording;
#[cfg(feature = "games")]
mod run;
#[cfg(feature = "games")]
#[doc(hidden)]
mod strength;
mod term;
mod ui;
#[cfg(feature = "games")]
mod workers;

#[doc(hidden)]
pub use io::report;
pub use map::{Map, MapError, NoKey, cell, key};
