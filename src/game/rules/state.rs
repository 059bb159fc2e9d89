//! What the rules can read of a game.

use std::{sync::Arc, time::Duration};

use super::{Seat, Who};
use crate::{
    grid::{Pos, Size},
    name::Name,
};

/// A moment on a clock that all the players share, as the time since that clock began.
pub type Time = Duration;

/// How many unread messages a player can hold.
pub const INBOX_CAPACITY: usize = 8;

/// Longer than any wait that the rules impose.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// A game, in shared memory or in a plain struct. Every position given is on the map.
pub trait State {
    fn settings(&self) -> &Settings;
    /// The cell's bits, as `goldchase.h` defines them.
    fn cell(&self, pos: Pos) -> u8;
    /// `None` for a free seat. A dead player keeps theirs until somebody makes them leave.
    fn player(&self, seat: Seat) -> Option<Player>;
    fn name(&self, seat: Seat) -> Name;
    /// How many messages wait in the seat's inbox.
    fn unread(&self, seat: Seat) -> usize;
    fn real_gold(&self) -> RealGold;
    /// Until when the real gold cannot be stolen.
    fn protected_until(&self) -> Time;
    fn round(&self) -> Round;
    /// Every cell with gold of either kind, in reading order.
    fn gold(&self) -> Arc<[Pos]>;
}

impl dyn State + '_ {
    /// Lowest seat first.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        Seat::all().filter_map(|seat| self.player(seat))
    }

    /// `None` once that player has left, even if another has their seat.
    pub fn find(&self, id: PlayerId) -> Option<Player> {
        self.player(id.seat).filter(|player| player.id == id)
    }

    /// Whether somebody has escaped from a plain game, which then has no real gold.
    pub fn is_won(&self) -> bool {
        !self.settings().format.has_rounds() && self.real_gold() == RealGold::Gone
    }

    pub(super) fn who(&self, seat: Seat) -> Who {
        Who { seat, name: self.name(seat) }
    }

    pub(super) fn carrier(&self) -> Option<Seat> {
        match self.real_gold() {
            RealGold::Carried(seat) => Some(seat),
            RealGold::Lying(_) | RealGold::Gone => None,
        }
    }

    /// How long the countdown and the top speed still keep this player from moving.
    pub fn delay(&self, player: Player, now: Time) -> Duration {
        time_left(self.round().starts_at, now).max(time_left(player.ready_at, now))
    }
}

/// Zero once `end` has passed. An `end` too far ahead is corrupt, and must not freeze the game.
pub(super) fn time_left(end: Time, now: Time) -> Duration {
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
    pub const ALL: [Self; 3] = [Self::Plain, Self::Rounds, Self::Chase];

    pub fn has_rounds(self) -> bool {
        self != Self::Plain
    }
}

/// One occupant of a seat. The random token tells them from the seat's next occupant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayerId {
    pub seat: Seat,
    pub token: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player {
    pub id: PlayerId,
    pub kind: Kind,
    pub pos: Pos,
    /// True for a bot with an explicit `--pace`, to which the top speed does not apply.
    pub has_own_pace: bool,
    /// When the top speed allows their next step.
    pub ready_at: Time,
    pub score: Score,
}

impl Player {
    pub fn seat(self) -> Seat {
        self.id.seat
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Human,
    /// Somebody's own program, playing through `--headless`.
    Program,
    /// The built-in bot, playing one game through `--bot`.
    Bot,
    /// The built-in bot, started by `--bots`.
    Opponent,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Human, Self::Program, Self::Bot, Self::Opponent];

    /// Whether this is a built-in bot, which reads no messages and can lose its seat.
    pub fn is_bot(self) -> bool {
        matches!(self, Self::Bot | Self::Opponent)
    }
}

/// `wins` counts only in the match that it names, so a new match needs no change to any score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub wins: u32,
    pub match_number: u32,
    pub matches_won: u32,
}

impl Score {
    pub fn wins_in(self, match_number: u32) -> u32 {
        if self.match_number == match_number { self.wins } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Round {
    /// From 1, in each match.
    pub number: u32,
    pub match_number: u32,
    /// When its countdown ends.
    pub starts_at: Time,
}

/// Where the real gold is. One effect changes it, so no death can leave it in two places or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealGold {
    Lying(Pos),
    Carried(Seat),
    /// Somebody has escaped with it.
    Gone,
}
