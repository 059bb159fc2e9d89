//! Marks that every terminal can draw, in any locale.

use crate::grid::Dir;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Ascii(u8),
    Arrow(Dir),
    /// A piece of line that reaches the sides marked true, in the order of [`Dir::ALL`].
    Line([bool; 4]),
}

impl Glyph {
    /// The Unicode character. It suits every UTF-8 terminal; PuTTY shows VT100 lines as letters.
    pub fn character(self) -> char {
        self.forms().0
    }

    /// The Unicode character, and the letter that terminfo's `acsc` knows it by.
    pub fn forms(self) -> (char, u8) {
        match self {
            Self::Ascii(byte) => (byte.into(), byte),
            Self::Arrow(Dir::Up) => ('↑', b'-'),
            Self::Arrow(Dir::Right) => ('→', b'+'),
            Self::Arrow(Dir::Down) => ('↓', b'.'),
            Self::Arrow(Dir::Left) => ('←', b','),
            Self::Line([up, right, down, left]) => match (up, down, left, right) {
                (true, true, true, true) | (false, false, false, false) => ('┼', b'n'),
                (_, _, false, false) => ('│', b'x'),
                (false, false, _, _) => ('─', b'q'),
                (false, true, false, true) => ('┌', b'l'),
                (false, true, true, false) => ('┐', b'k'),
                (true, false, false, true) => ('└', b'm'),
                (true, false, true, false) => ('┘', b'j'),
                (true, true, false, true) => ('├', b't'),
                (true, true, true, false) => ('┤', b'u'),
                (false, true, true, true) => ('┬', b'w'),
                (true, false, true, true) => ('┴', b'v'),
            },
        }
    }
}
