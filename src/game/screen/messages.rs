//! What the screens of plain games and of games with rounds both say.

use std::fmt::Display;

use crate::game::rules::{Piece, Seat, Snapshot};

pub const NOBODY_TO_TELL: &str = "There is nobody to tell.";
pub const STALL_HINT: &str = "Press Q to quit";

/// Why nobody can move, while a stopped process holds the semaphore.
pub fn stall(holder: impl Display) -> String {
    format!("Waiting for {holder}, who seems to be stopped.")
}

pub fn undelivered(seat: Seat) -> String {
    format!("Player {seat} did not get that: they have left, or are not reading.")
}

/// Those whom `m` offers: everybody else who reads messages.
pub fn recipients(snapshot: &Snapshot) -> impl Iterator<Item = &Piece> {
    snapshot.rivals().filter(|it| !it.kind.is_bot())
}
