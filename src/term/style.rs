//! Colours and emphasis.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use ncurses::{attr_t, chtype};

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

/// ncurses draws in numbered pairs. Pair 0, the terminal's own colours, serves when it has no more.
fn colour_pair(ink: Colour, paper: Colour) -> i16 {
    static PAIRS: Mutex<BTreeMap<(Colour, Colour), i16>> = Mutex::new(BTreeMap::new());
    let mut pairs = PAIRS.lock().unwrap_or_else(PoisonError::into_inner);
    let next = i16::try_from(pairs.len() + 1).unwrap_or(0);
    *pairs.entry((ink, paper)).or_insert_with(|| {
        let defined = ncurses::init_pair(next, ink.0.into(), paper.0.into()) == ncurses::OK;
        if defined { next } else { 0 }
    })
}
