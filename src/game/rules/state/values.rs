//! The plain values that a game's state is read and written as.

use std::time::Duration;

use crate::{
    game::{
        maps::level::Level,
        rules::{Person, PersonId, Seat},
    },
    grid::{Pos, Size},
};

/// A moment on a clock that all the players share, as the time since that clock began.
pub type Time = Duration;

/// How many unread messages a player can hold.
pub const INBOX_CAPACITY: usize = 8;

/// Longer than any wait that the rules impose.
const LONGEST_WAIT: Duration = Duration::from_secs(40);

/// Zero once `end` has passed. An `end` too far ahead is corrupt, and must not freeze the game.
pub fn time_left(end: Time, now: Time) -> Duration {
    end.checked_sub(now).filter(|&left| left <= LONGEST_WAIT).unwrap_or_default()
}

/// What the creator of a game chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub size: Size,
    /// How many pieces are hidden, counting the real one.
    pub gold: usize,
    pub format: Format,
    /// How many wins end a match. `None` for endless rounds.
    pub first_to: Option<u32>,
}

impl Settings {
    pub fn new(level: &Level, format: Format, first_to: Option<u32>) -> Self {
        Self { size: level.field.map.size(), gold: level.gold, format, first_to }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The handout's game.
    Plain,
    /// Fresh gold after each win, with a countdown, a top speed and a score.
    Rounds,
    /// Rounds in which the real gold can be stolen.
    Chase,
}

impl Format {
    pub fn of_flags(rounds: bool, chase: bool) -> Self {
        match (rounds, chase) {
            (_, true) => Self::Chase,
            (true, false) => Self::Rounds,
            (false, false) => Self::Plain,
        }
    }

    pub const ALL: [Self; 3] = [Self::Plain, Self::Rounds, Self::Chase];

    pub fn has_rounds(self) -> bool {
        self != Self::Plain
    }
}

/// What a seat holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupant {
    pub id: PersonId,
    pub pos: Pos,
    /// When the top speed allows their next step.
    pub ready_at: Time,
}

/// Somebody who has a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub seat: Seat,
    pub person: Person,
    pub pos: Pos,
    pub ready_at: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Round {
    /// From 1, in each match.
    pub number: u32,
    /// From 1.
    pub match_number: u32,
    /// Until when the last match's result shows.
    pub podium_until: Time,
    /// When its countdown ends. A match's first round has no such time until somebody is ready.
    pub starts_at: Option<Time>,
}

/// The time after the real gold has changed hands, during which it cannot be stolen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protection {
    pub until: Time,
    /// Whether a rival has met the carrier during it.
    pub is_challenged: bool,
}

/// What keeps a carrier from stalling a round: they must keep getting nearer to an exit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CarryLimit {
    /// When they lose the gold.
    pub until: Time,
    /// The nearest that they have been to an exit, in steps.
    pub nearest: u32,
    /// How many steals have renewed the limit since the gold was picked up.
    pub renewals: u32,
}

/// Where the real gold is. One effect changes it, so no death can leave it in two places or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealGold {
    Lying(Pos),
    Carried(Seat),
    /// Somebody has escaped with it.
    Gone,
}
