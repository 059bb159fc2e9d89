//! The row below the board: what to do now, and the keys.

use std::iter;

use super::{Theme, keys::SPECTATOR_HINTS, scores::label};
use crate::{
    game::rules::{Format, Phase, Snapshot},
    term::{self, Style},
    ui::{
        Hint,
        frame::{self, Cell, Row},
        key_bar, whole_seconds,
    },
};

const PLAYER_HINTS: [Hint; 4] = [
    Hint::new("hjkl/arrows", "move", 2),
    Hint::new("b", "chat", 1),
    Hint::new("?", "help", 4),
    Hint::new("Q", "quit", 3),
];

/// `last_win` tells of the round before this one.
pub fn status_row(
    snapshot: &Snapshot,
    last_win: Option<&str>,
    theme: &Theme,
    columns: usize,
) -> Row {
    let (round, gold) = (snapshot.round, theme.gold());
    let text = match snapshot.phase {
        Phase::Countdown(left) => {
            let start = format!("Round {round} starts in {}", whole_seconds(left));
            let goal = || Some(format!("First to {}.", snapshot.settings.first_to?));
            let longer = last_win.map(String::from).or_else(goal).map(|it| format!("{it} {start}"));
            let banner = longer.filter(|it| term::width(it) <= columns).unwrap_or(start);
            return frame::row([(&*format!("{banner:^columns$}"), gold.standout())]);
        }
        Phase::Podium(_) => frame::row([("The match is over", gold)]),
        Phase::Playing => {
            let watching = if snapshot.me.is_some() { "Round" } else { "Watching round" };
            let heading = frame::row([(&*format!("{watching} {round}: "), Style::PLAIN)]);
            [heading, objective(snapshot, theme)].concat()
        }
    };
    let hints: &[Hint] = if snapshot.me.is_some() { &PLAYER_HINTS } else { &SPECTATOR_HINTS };
    with_hints(text, hints, columns)
}

pub fn objective(snapshot: &Snapshot, theme: &Theme) -> Row {
    let (is_player, gold) = (snapshot.me.is_some(), theme.gold());
    let Some(carrier) = snapshot.carrier.and_then(|seat| snapshot.player(seat)) else {
        let text = if is_player { "find the real gold" } else { "the real gold is hidden" };
        return frame::row([(text, Style::PLAIN.bold())]);
    };
    if snapshot.am_i_carrying() {
        return frame::row([(" You have the gold: run for an exit! ", gold.standout())]);
    }
    let advice = match snapshot.format() {
        Format::Chase if snapshot.protection.is_some() => ", and is safe",
        Format::Chase if is_player => ": steal it!",
        _ => "",
    };
    let name = label(&carrier.who, snapshot);
    frame::row([(&*name, theme.player(carrier.who.seat)), (" has the gold", gold), (advice, gold)])
}

/// The row, with as many hints as fit at its right-hand end.
pub fn with_hints(mut row: Row, hints: &[Hint], columns: usize) -> Row {
    let room = columns.saturating_sub(frame::width(&row));
    let bar = key_bar(hints, room.saturating_sub(2));
    row.extend(iter::repeat_n(Cell::BLANK, room - frame::width(&bar)).chain(bar));
    row
}
