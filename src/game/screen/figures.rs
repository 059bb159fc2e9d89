//! What players and gold look like where a cell of the board takes more than one character.

use super::Theme;
use crate::{
    grid::{Pos, Size},
    ui::{Style, frame::Cell},
};

/// Rows of equal length, in Unicode and in ASCII. `N` stands for the digit or the `G`.
type Figure = [&'static [&'static str]; 2];

/// Each list goes from the largest down.
const PLAYERS: [Figure; 5] = [
    [&["╲N╱", " █ ", "╱ ╲"], &["\\N/", " | ", "/ \\"]],
    [&["─N─", "╱ ╲"], &["-N-", "/ \\"]],
    [&["☻N", "╱╲"], &["@N", "/\\"]],
    [&["☻N"], &["@N"]],
    [&["N"], &["N"]],
];
const GOLD: [Figure; 5] = [
    [&["▗▄▖", "█N█", "▝▀▘"], &[" _ ", "(N)", " ~ "]],
    [&["▗▄▖", "█N█"], &[" _ ", "(N)"]],
    [&["▄▖", "N█"], &["_.", "N]"]],
    [&["N▌"], &["N]"]],
    [&["N"], &["N"]],
];

/// `digit` is the player as a small board shows them.
pub fn player(
    digit: Cell,
    body: Style,
    scale: Size,
    theme: &Theme,
) -> impl Iterator<Item = (Pos, Cell)> {
    cells(&PLAYERS, digit, body, scale, theme)
}

pub fn gold(scale: Size, theme: &Theme) -> impl Iterator<Item = (Pos, Cell)> {
    cells(&GOLD, theme.gold_piece(), theme.gold_ink(), scale, theme)
}

/// Every character of one cell of the board, with the largest figure that fits in its middle.
fn cells(
    figures: &[Figure],
    letter: Cell,
    body: Style,
    scale: Size,
    theme: &Theme,
) -> impl Iterator<Item = (Pos, Cell)> + use<> {
    let width = |rows: &[&str]| rows[0].chars().count();
    let mut forms = figures.iter().map(|&[unicode, ascii]| theme.pick(unicode, ascii));
    let rows = forms.find(|rows| rows.len() <= scale.height && width(rows) <= scale.width);
    let rows = rows.expect("the last figure is one character");
    let (left, top) = ((scale.width - width(rows)) / 2, (scale.height - rows.len()) / 2);
    let character =
        move |Pos { x, y }| rows.get(y.checked_sub(top)?)?.chars().nth(x.checked_sub(left)?);
    scale.positions().map(move |at| match character(at) {
        Some('N') => (at, letter),
        Some(' ') | None => (at, Cell::BLANK),
        Some(character) => (at, Cell::new(character, body)),
    })
}
