//! The box that `?` opens.

use super::keys;
use crate::{
    game::rules::{Format, Snapshot},
    grid::Size,
    ui::{Charset, Help, Keymap, frame::Frame},
};

const GOAL: &str = "Every G looks like gold, but only one is real. Step on each to find out, then \
    carry the real one off the edge of the map, through a gap in the outer wall.";
const ROUNDS: &str = "That wins the round, and fresh gold is hidden. A $ marks whoever has the real \
    gold. Everybody has the same top speed.";
const CHASE: &str = "Whoever has the real gold is marked $ and is a little slower. Meet them to \
    steal it, unless they are in (brackets). Anybody between the dots and an exit when it is found \
    is offside, and cannot steal.";
const MARKS: &str = "On a map that scrolls, g, E and $ on the frame point to gold, exits and the \
    carrier.";

const PLAIN: &str = "You are the underlined digit. Space dismisses a notice.";

/// The goal and the keys of this game.
pub fn help_box(snapshot: &Snapshot, room: Size, charset: Charset) -> Frame {
    let about: &[&str] = match (snapshot.format(), snapshot.me) {
        (Format::Plain, Some(_)) => &[GOAL, PLAIN],
        (Format::Plain, None) => &[GOAL],
        (Format::Rounds, _) => &[GOAL, ROUNDS, MARKS],
        (Format::Chase, _) => &[GOAL, CHASE, MARKS],
    };
    let keys = &keys::of_viewer(snapshot).help();
    Help { title: "Gold Chase", about, keys }.frame(room, charset)
}
