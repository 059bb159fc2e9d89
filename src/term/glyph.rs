//! Marks that every terminal can draw, in any locale.

use ncurses::chtype;

use crate::grid::Dir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Ascii(u8),
    Arrow(Dir),
    /// A piece of line that reaches the sides marked true, in the order of [`Dir::ALL`].
    Line([bool; 4]),
}

impl Glyph {
    pub(super) fn code(self) -> chtype {
        match self {
            Self::Ascii(byte) => byte.into(),
            Self::Arrow(Dir::Up) => ncurses::ACS_UARROW(),
            Self::Arrow(Dir::Right) => ncurses::ACS_RARROW(),
            Self::Arrow(Dir::Down) => ncurses::ACS_DARROW(),
            Self::Arrow(Dir::Left) => ncurses::ACS_LARROW(),
            Self::Line(sides) => line(sides),
        }
    }
}

fn line([up, right, down, left]: [bool; 4]) -> chtype {
    match (up, down, left, right) {
        (true, true, true, true) | (false, false, false, false) => ncurses::ACS_PLUS(),
        (_, _, false, false) => ncurses::ACS_VLINE(),
        (false, false, _, _) => ncurses::ACS_HLINE(),
        (false, true, false, true) => ncurses::ACS_ULCORNER(),
        (false, true, true, false) => ncurses::ACS_URCORNER(),
        (true, false, false, true) => ncurses::ACS_LLCORNER(),
        (true, false, true, false) => ncurses::ACS_LRCORNER(),
        (true, true, false, true) => ncurses::ACS_LTEE(),
        (true, true, true, false) => ncurses::ACS_RTEE(),
        (false, true, true, true) => ncurses::ACS_TTEE(),
        (true, false, true, true) => ncurses::ACS_BTEE(),
    }
}
