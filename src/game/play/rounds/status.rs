//! The row below the board: what to do now, and the keys.

use std::iter;

use super::{Stage, scores::label};
use crate::{
    game::rules::{Format, View},
    map::Palette,
    term::{self, Style},
    ui::{
        Hint,
        frame::{self, Cell, Row},
        key_bar,
    },
};

const PLAYER_HINTS: [Hint; 4] = [
    Hint::new("hjkl/arrows", "move", 2),
    Hint::new("b", "chat", 1),
    Hint::new("?", "help", 4),
    Hint::new("Q", "quit", 3),
];
const SPECTATOR_HINTS: [Hint; 3] =
    [Hint::new("1-5", "follow", 1), Hint::new("?", "help", 3), Hint::new("Q", "quit", 2)];

/// `last_win` tells of the round before this one.
pub fn status_row(
    view: View,
    stage: Stage,
    last_win: Option<&str>,
    palette: &Palette,
    columns: usize,
) -> Row {
    let (round, gold) = (view.round(), palette.gold());
    let text = match stage {
        Stage::Countdown(seconds) => {
            let start = format!("Round {round} starts in {seconds}");
            let goal = || Some(format!("First to {}.", view.first_to()?));
            let longer = last_win.map(String::from).or_else(goal).map(|it| format!("{it} {start}"));
            let banner = longer.filter(|it| term::width(it) <= columns).unwrap_or(start);
            return frame::row([(&*format!("{banner:^columns$}"), gold.standout())]);
        }
        Stage::Podium(_) => frame::row([("The match is over", gold)]),
        Stage::Playing => {
            let watching = if view.me().is_some() { "Round" } else { "Watching round" };
            let heading = frame::row([(&*format!("{watching} {round}: "), Style::PLAIN)]);
            [heading, objective(view, palette)].concat()
        }
    };
    let hints: &[Hint] = if view.me().is_some() { &PLAYER_HINTS } else { &SPECTATOR_HINTS };
    with_hints(text, hints, columns)
}

pub fn objective(view: View, palette: &Palette) -> Row {
    let (is_player, gold) = (view.me().is_some(), palette.gold());
    let Some(carrier) = view.carrier() else {
        let text = if is_player { "find the real gold" } else { "the real gold is hidden" };
        return frame::row([(text, Style::PLAIN.bold())]);
    };
    if Some(carrier) == view.me() {
        return frame::row([(" You have the gold: run for an exit! ", gold.standout())]);
    }
    let advice = match view.format() {
        Format::Chase if view.protection().is_some() => ", and is safe",
        Format::Chase if is_player => ": steal it!",
        _ => "",
    };
    let name = label(&view.who(carrier), view);
    frame::row([(&*name, palette.player(carrier.bit())), (" has the gold", gold), (advice, gold)])
}

/// The row, with as many hints as fit at its right-hand end.
pub fn with_hints(mut row: Row, hints: &[Hint], columns: usize) -> Row {
    let room = columns.saturating_sub(frame::width(&row));
    let bar = key_bar(hints, room.saturating_sub(2));
    row.extend(iter::repeat_n(Cell::BLANK, room - frame::width(&bar)).chain(bar));
    row
}
