//! Styles as ncurses knows them: attributes, and numbered pairs of colours.

use std::{
    collections::BTreeMap,
    ffi::c_int,
    sync::{Mutex, MutexGuard, PoisonError},
};

use ncurses::{attr_t, chtype};

use super::terminfo;
use crate::ui::{Colour, Emphasis, Style};

const ATTRIBUTES: [(Emphasis, attr_t); 4] = [
    (Emphasis::Standout, ncurses::A_STANDOUT),
    (Emphasis::Bold, ncurses::A_BOLD),
    (Emphasis::Underline, ncurses::A_UNDERLINE),
    (Emphasis::Blink, ncurses::A_BLINK),
];

/// A style made ready for drawing. Making one may allocate; drawing with it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pen {
    pub(super) emphasis: attr_t,
    pub(super) pair: i16,
}

impl Pen {
    /// Needs an open `Screen`.
    pub fn new(style: Style) -> Self {
        let emphasis = ATTRIBUTES.iter().filter(|it| style.has(it.0)).map(|it| it.1).sum();
        Self { emphasis, pair: colour_pair(style.ink, style.paper) }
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
