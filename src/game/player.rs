//! The five players.

use std::fmt;

use crate::cell::G_PLR0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Player(u8);

impl Player {
    pub const COUNT: usize = 5;

    /// Lowest number first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    pub fn from_index(index: u32) -> Option<Self> {
        Self::all().nth(index as usize)
    }

    /// The players whose cell bits are set.
    pub fn in_mask(mask: u8) -> impl Iterator<Item = Self> {
        Self::all().filter(move |player| mask & player.bit() != 0)
    }

    pub fn mask(players: impl Iterator<Item = Self>) -> u8 {
        players.fold(0, |mask, player| mask | player.bit())
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    /// As people count: the digit on the board.
    pub fn number(self) -> u8 {
        self.0 + 1
    }

    pub fn bit(self) -> u8 {
        G_PLR0 << self.0
    }
}

impl fmt::Display for Player {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.number().fmt(out)
    }
}
