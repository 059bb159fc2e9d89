//! What tells players apart: an id for programs, and a name and a colour for people.

use std::fmt;

use serde::Serialize;

use super::Name;

const BOT_STEM: &str = "bot";

/// The name of a robot of `--bots`, such as `bot3`.
pub fn bot_name(number: usize) -> Name {
    Name::numbered(BOT_STEM, number)
}

/// Only its name tells a robot from a person: on the wire they are the same.
pub fn is_bot_name(name: &Name) -> bool {
    name.as_str().strip_prefix(BOT_STEM).is_some_and(|number| number.parse::<u8>().is_ok())
}

/// Drawn at random by each run of the program, so a restarted player is a new one. Never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

impl Id {
    /// Stands where no player is meant.
    pub const NOBODY: Self = Self(0);
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}

/// The colour of a rat's fur and of its name. Its owner chooses it, so it is the same on every screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Coat(u8);

impl Coat {
    pub const COUNT: usize = 12;
    /// The first so many differ even on a terminal with 8 colours.
    pub const BASIC: usize = 6;

    pub fn new(number: u8) -> Option<Self> {
        (usize::from(number) < Self::COUNT).then_some(Self(number))
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// That of a player who announces none.
    pub fn default_for(id: Id) -> Self {
        Self((id.0 % Self::BASIC as u32) as u8)
    }

    /// The one that occurs least among those `taken`. A tie goes to `preferred`, or else to the lowest.
    pub fn least_used(taken: impl Iterator<Item = Self>, preferred: Self) -> Self {
        let mut uses = [0_usize; Self::COUNT];
        for coat in taken {
            uses[usize::from(coat.0)] += 1;
        }
        let all = (0..Self::COUNT as u8).map(Self);
        all.min_by_key(|&coat| (uses[usize::from(coat.0)], coat != preferred)).unwrap_or(preferred)
    }
}
