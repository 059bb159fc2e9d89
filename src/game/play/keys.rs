//! The keys that every screen shares, and the help that lists them.

use crate::{
    game::rules::{Format, Player, Seat, View},
    grid::Dir,
    map::Map,
    term::Key,
    ui::{
        Help,
        frame::{Area, Frame},
    },
};

const GOAL: &str = "Every G looks like gold, but only one is real. Step on each to find out, then \
    carry the real one off the edge of the map, through a gap in the outer wall.";
const ROUNDS: &str = "That wins the round, and fresh gold is hidden. A $ marks whoever has the real \
    gold. Everybody has the same top speed, so hold a key to run.";
const CHASE: &str = "Whoever has the real gold is marked $ and is a little slower. Step onto them \
    to steal it, except in the moment after it changes hands, while they are in (brackets).";
const MARKS: &str = "On a map that scrolls, G, E and $ on the frame point to gold, exits and the \
    carrier.";

/// The help of a plain game, whose keys are those of every game.
const HELP: Help = Help {
    title: "Gold Chase",
    about: &[GOAL, "You are the underlined digit. Space dismisses a notice."],
    keys: &[
        ("h j k l or arrows", "move left, down, up, right"),
        ("m", "message one player"),
        ("b", "message everybody"),
        ("?", "show or close this help"),
        ("Q", "quit"),
    ],
};
const SPECTATOR_KEYS: &[(&str, &str)] =
    &[("1-5", "follow a player on a large map"), ("?", "show or close this help"), ("Q", "quit")];

/// The goal and the keys of this game, in a box over the board.
pub fn help_box(map: &mut Map, view: View) -> (Area, Frame) {
    let about: &[&str] = match (view.format(), view.me()) {
        (Format::Plain, Some(_)) => HELP.about,
        (Format::Plain, None) => &[GOAL],
        (Format::Rounds, _) => &[GOAL, ROUNDS, MARKS],
        (Format::Chase, _) => &[GOAL, CHASE, MARKS],
    };
    let keys = if view.me().is_some() { HELP.keys } else { SPECTATOR_KEYS };
    let frame = Help { about, keys, ..HELP }.frame(map.screen().size(), map.screen().charset());
    (map.over_board(frame.size()), frame)
}

/// Whether the help is open after this key. Any key closes it, and then does what it always does.
pub fn is_help_open_after(key: Key, is_open: bool) -> bool {
    match key {
        Key::Char('?') => !is_open,
        Key::Resize => is_open,
        _ => false,
    }
}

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

/// The seat that a digit names.
pub fn seat(key: Key) -> Option<Seat> {
    Seat::all().find(|seat| key == Key::Char((b'0' + seat.number()).into()))
}

/// Those whom `m` offers: everybody else who reads messages.
pub fn recipients(view: View) -> impl Iterator<Item = Player> {
    view.players().filter(move |it| Some(it.seat()) != view.me() && !it.kind.is_bot())
}

/// Whom a map that scrolls keeps in view. A spectator who has not chosen follows the real gold.
pub fn followed(view: View, chosen: Option<Seat>) -> Option<Player> {
    let mut seats = [view.me(), chosen, view.carrier()].into_iter().flatten();
    seats.find_map(|seat| view.player(seat)).or_else(|| view.players().next())
}

pub const NOBODY_TO_TELL: &str = "There is nobody to tell.";

pub fn undelivered(seat: Seat) -> String {
    format!("Player {seat} did not get that: they have left, or are not reading.")
}
