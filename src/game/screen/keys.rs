//! The keys that mean the same on every screen.

use crate::{
    game::{rules::Seat, screen::steering::Steer},
    grid::Dir,
    term::Key,
    ui::Hint,
};

pub const SPECTATOR_HINTS: [Hint; 3] =
    [Hint::new("1-5", "follow", 1), Hint::new("?", "help", 3), Hint::new("Q", "quit", 2)];

pub fn direction(key: Key) -> Option<Dir> {
    match key.lowercase() {
        Key::Char('h') => Some(Dir::Left),
        Key::Char('j') => Some(Dir::Down),
        Key::Char('k') => Some(Dir::Up),
        Key::Char('l') => Some(Dir::Right),
        Key::Arrow(dir) => Some(dir),
        _ => None,
    }
}

/// In a game with rounds.
pub fn steer(key: Key) -> Option<Steer> {
    match key {
        Key::Char(' ') => Some(Steer::Stop),
        Key::Char('a'..='z') => direction(key).map(Steer::Step),
        _ => direction(key).map(Steer::Run),
    }
}

/// The seat that a digit names.
pub fn seat(key: Key) -> Option<Seat> {
    Seat::all().find(|seat| key == Key::Char((b'0' + seat.number()).into()))
}
