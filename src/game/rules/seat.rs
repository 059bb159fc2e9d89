//! The five seats, which the handout calls players 1 to 5.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::cell::G_PLR0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Seat(u8);

impl Seat {
    pub const COUNT: usize = 5;

    /// Lowest number first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    pub fn from_index(index: u32) -> Option<Self> {
        (index < Self::COUNT as u32).then_some(Self(index as u8))
    }

    pub fn from_number(number: u8) -> Option<Self> {
        Self::all().find(|seat| seat.number() == number)
    }

    /// The seats whose cell bits are set.
    pub fn in_mask(mask: u8) -> impl Iterator<Item = Self> {
        Self::all().filter(move |seat| mask & seat.bit() != 0)
    }

    pub fn mask(seats: impl Iterator<Item = Self>) -> u8 {
        seats.fold(0, |mask, seat| mask | seat.bit())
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

impl TryFrom<u8> for Seat {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Self::from_number(number).ok_or("no such seat")
    }
}

impl From<Seat> for u8 {
    fn from(seat: Seat) -> Self {
        seat.number()
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.number().fmt(out)
    }
}
