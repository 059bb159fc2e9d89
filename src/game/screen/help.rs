//! The box that `?` opens.

use crate::{
    game::rules::{Format, Snapshot},
    grid::Size,
    term::{Charset, Key},
    ui::{Help, frame::Frame},
};

const GOAL: &str = "Every G looks like gold, but only one is real. Step on each to find out, then \
    carry the real one off the edge of the map, through a gap in the outer wall.";
const ROUNDS: &str = "That wins the round, and fresh gold is hidden. A $ marks whoever has the real \
    gold. Everybody has the same top speed.";
const CHASE: &str = "Whoever has the real gold is marked $ and is a little slower. Step onto them \
    to steal it, except in the moment after it changes hands, while they are in (brackets).";
const MARKS: &str = "On a map that scrolls, g, E and $ on the frame point to gold, exits and the \
    carrier.";

const PLAIN: &str = "You are the underlined digit. Space dismisses a notice.";

const PLAIN_KEYS: &[(&str, &str)] = &[
    ("h j k l or arrows", "move left, down, up, right"),
    ("m", "message one player"),
    ("b", "message everybody"),
    ("?", "show or close this help"),
    ("Q", "quit"),
];
const ROUNDS_KEYS: &[(&str, &str)] = &[
    ("arrows, H J K L", "run; press a turn a little early"),
    ("Space", "stop; a wall or a step stops you too"),
    ("h j k l", "one step left, down, up, right"),
    ("t, m", "talk to all, or to one"),
    ("?, Q", "this help, quit"),
];
const WATCHER_KEYS: &[(&str, &str)] = &[
    ("t, m", "talk to all, or to one"),
    ("1-5", "follow a player on a large map"),
    ("?, Q", "this help, quit"),
];
const SPECTATOR_KEYS: &[(&str, &str)] =
    &[("1-5", "follow a player on a large map"), ("?", "show or close this help"), ("Q", "quit")];

/// The goal and the keys of this game.
pub fn help_box(snapshot: &Snapshot, room: Size, charset: Charset) -> Frame {
    let about: &[&str] = match (snapshot.format(), snapshot.me) {
        (Format::Plain, Some(_)) => &[GOAL, PLAIN],
        (Format::Plain, None) => &[GOAL],
        (Format::Rounds, _) => &[GOAL, ROUNDS, MARKS],
        (Format::Chase, _) => &[GOAL, CHASE, MARKS],
    };
    let keys = match snapshot.me {
        Some(_) if snapshot.format().has_rounds() => ROUNDS_KEYS,
        Some(_) => PLAIN_KEYS,
        None if snapshot.am_i_listed() => WATCHER_KEYS,
        None => SPECTATOR_KEYS,
    };
    Help { title: "Gold Chase", about, keys }.frame(room, charset)
}

/// Whether the help is open after this key. Any key closes it, and then does what it always does.
pub fn is_open_after(key: Key, is_open: bool) -> bool {
    match key {
        Key::Char('?') => !is_open,
        Key::Resize => is_open,
        _ => false,
    }
}
