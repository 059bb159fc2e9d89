//! What plain games and games with rounds have in common about messages.

use crate::game::rules::{Player, Seat, View};

pub const NOBODY_TO_TELL: &str = "There is nobody to tell.";

pub fn undelivered(seat: Seat) -> String {
    format!("Player {seat} did not get that: they have left, or are not reading.")
}

/// Those whom `m` offers: everybody else who reads messages.
pub fn recipients(view: View) -> impl Iterator<Item = Player> {
    view.players().filter(move |it| Some(it.seat()) != view.me() && !it.kind.is_bot())
}
