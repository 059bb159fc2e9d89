//! Gold Chase on a terminal: [`live`], from a recording ([`replay`]), and as bytes ([`inspect`]).
//!
//! A plain game draws through `Map`. In a game with rounds a [`Viewer`] takes the keys and draws
//! snapshots, whichever driver they come from.

mod board;
mod draw;
mod figures;
mod help;
pub mod inspect;
mod keys;
mod layers;
mod layout;
pub mod live;
mod messages;
mod news;
mod plain;
pub mod replay;
mod rounds;
mod scores;
mod status;
pub mod steering;
#[cfg(test)]
mod tests;
mod theme;
mod viewer;

use theme::Theme;
use viewer::Viewer;

const GAME_OVER: &str = "The game is over: everybody has left.\n";
