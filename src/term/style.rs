//! Colours and emphasis.

use std::{
    collections::BTreeMap,
    ffi::c_int,
    sync::{Mutex, MutexGuard, PoisonError},
};

use ncurses::{attr_t, chtype};

use super::terminfo;

/// An entry in the terminal's palette. Those above 7 need a 256-colour terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Colour(pub u8);

impl Colour {
    pub const BLACK: Self = Self(0);
    pub const RED: Self = Self(1);
    pub const GREEN: Self = Self(2);
    pub const YELLOW: Self = Self(3);
    pub const BLUE: Self = Self(4);
    pub const MAGENTA: Self = Self(5);
    pub const CYAN: Self = Self(6);
    pub const WHITE: Self = Self(7);

    /// The largest difference between the two in red, green or blue, from 0 to 255.
    pub fn contrast(self, other: Self) -> u8 {
        let channels = self.rgb().to_be_bytes().into_iter().zip(other.rgb().to_be_bytes());
        channels.map(|(ours, theirs)| ours.abs_diff(theirs)).max().unwrap_or(0)
    }

    /// As xterm shows it, in the form 0xRRGGBB.
    fn rgb(self) -> u32 {
        let [red, green, blue] = match self.0 {
            8 => [0x7f; 3],
            basic @ 0..16 => [1, 2, 4].map(|bit| match (basic & bit, basic) {
                (0, _) => 0,
                (_, 0..8) => 0xcd,
                _ => 0xff,
            }),
            cube @ 16..232 => [36, 6, 1].map(|step| match (cube - 16) / step % 6 {
                0 => 0,
                level => 55 + 40 * level,
            }),
            grey => [8 + 10 * (grey - 232); 3],
        };
        u32::from_be_bytes([0, red, green, blue])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Style {
    pub ink: Colour,
    pub paper: Colour,
    emphasis: attr_t,
}

impl Style {
    pub const PLAIN: Self = Self::new(Colour::WHITE, Colour::BLACK);

    pub const fn new(ink: Colour, paper: Colour) -> Self {
        Self { ink, paper, emphasis: ncurses::A_NORMAL }
    }

    pub const fn standout(self) -> Self {
        Self { emphasis: self.emphasis | ncurses::A_STANDOUT, ..self }
    }

    pub const fn bold(self) -> Self {
        Self { emphasis: self.emphasis | ncurses::A_BOLD, ..self }
    }

    pub const fn underlined(self) -> Self {
        Self { emphasis: self.emphasis | ncurses::A_UNDERLINE, ..self }
    }

    pub const fn blinking(self) -> Self {
        Self { emphasis: self.emphasis | ncurses::A_BLINK, ..self }
    }
}

/// A style made ready for drawing. Making one may allocate; drawing with it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pen {
    pub(super) emphasis: attr_t,
    pub(super) pair: i16,
}

impl Pen {
    /// Needs an open `Screen`.
    pub fn new(style: Style) -> Self {
        Self { emphasis: style.emphasis, pair: colour_pair(style.ink, style.paper) }
    }

    pub(super) fn blank(self) -> chtype {
        chtype::from(b' ') | ncurses::COLOR_PAIR(self.pair)
    }
}

/// ncurses draws in numbered pairs of colours.
struct Pairs {
    numbers: BTreeMap<(Colour, Colour), i16>,
    /// A pointer, so that libmap.a has no call to a function that narrow ncurses lacks.
    define: fn(i16, Colour, Colour) -> c_int,
}

fn pairs() -> MutexGuard<'static, Pairs> {
    static PAIRS: Mutex<Pairs> =
        Mutex::new(Pairs { numbers: BTreeMap::new(), define: define_indexed_pair });
    PAIRS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Pair 0, the terminal's own colours, serves when it has no colours or no more pairs.
fn colour_pair(ink: Colour, paper: Colour) -> i16 {
    let Pairs { numbers, define } = &mut *pairs();
    let next = i16::try_from(numbers.len() + 1).unwrap_or(0);
    let create = || if define(next, ink, paper) == ncurses::OK { next } else { 0 };
    *numbers.entry((ink, paper)).or_insert_with(create)
}

/// ncurses ends each frame in pair 0, which is white on black unless a host program has changed
/// it. Drawing plain cells in that same pair saves two changes of colour a frame.
pub(super) fn draw_plain_in_pair_zero() {
    pairs().numbers.insert((Style::PLAIN.ink, Style::PLAIN.paper), 0);
}

/// A direct-colour terminal takes RGB values where others take entries of their palette.
pub(super) fn support_direct_colour() {
    if terminfo::flag(c"RGB") {
        pairs().define = define_direct_pair;
    }
}

fn define_indexed_pair(pair: i16, ink: Colour, paper: Colour) -> c_int {
    ncurses::init_pair(pair, ink.0.into(), paper.0.into())
}

#[allow(unsafe_code)]
fn define_direct_pair(pair: i16, ink: Colour, paper: Colour) -> c_int {
    unsafe extern "C" {
        safe fn init_extended_pair(pair: c_int, ink: c_int, paper: c_int) -> c_int;
    }
    // The lowest values still name palette entries.
    let indexed = terminfo::number(c"CO").unwrap_or(8);
    let value = |colour: Colour| match u32::from(colour.0) {
        index if index < indexed => index as c_int,
        _ => colour.rgb() as c_int,
    };
    init_extended_pair(pair.into(), value(ink), value(paper))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn palette_entries_have_xterms_values() {
        let values = [9, 16, 67, 208, 231, 232, 255].map(|index| Colour(index).rgb());
        assert_eq!(values, [0xff0000, 0, 0x5f87af, 0xff8700, 0xffffff, 0x080808, 0xeeeeee]);
    }
}
