//! What the rules can read of a game.

use std::{sync::Arc, time::Duration};

use super::{MAX_PEOPLE, Person, PersonId, Seat, Who};
use crate::{
    grid::{Pos, Size},
    name::Name,
};

/// A moment on a clock that all the players share, as the time since that clock began.
pub type Time = Duration;

/// How many unread messages a player can hold.
pub const INBOX_CAPACITY: usize = 8;

/// Longer than any wait that the rules impose.
const LONGEST_WAIT: Duration = Duration::from_secs(40);

/// A game, in shared memory or in a plain struct. Every position given is on the map.
pub trait State {
    fn settings(&self) -> &Settings;
    /// The cell's bits, as `goldchase.h` defines them.
    fn cell(&self, pos: Pos) -> u8;
    /// Every cell with gold of either kind, in reading order.
    fn gold(&self) -> Arc<[Pos]>;
    /// `None` for a slot that has never been used. Slots are used in order, below [`MAX_PEOPLE`].
    fn person(&self, slot: usize) -> Option<Person>;
    fn name(&self, slot: usize) -> Name;
    /// `None` for a free seat. A dead player keeps theirs until somebody makes them leave.
    fn occupant(&self, seat: Seat) -> Option<Occupant>;
    /// How many messages wait in the seat's inbox.
    fn unread(&self, seat: Seat) -> usize;
    fn real_gold(&self) -> RealGold;
    /// Until when the real gold cannot be stolen.
    fn protected_until(&self) -> Time;
    fn carry_limit(&self) -> CarryLimit;
    fn round(&self) -> Round;
}

impl dyn State + '_ {
    /// Including those who have left.
    pub fn people(&self) -> impl Iterator<Item = Person> {
        (0..MAX_PEOPLE).map_while(|slot| self.person(slot))
    }

    pub fn find(&self, id: PersonId) -> Option<Person> {
        self.people().find(|person| person.id == id)
    }

    pub fn player(&self, seat: Seat) -> Option<Player> {
        let Occupant { id, pos, ready_at } = self.occupant(seat)?;
        Some(Player { seat, person: self.find(id)?, pos, ready_at })
    }

    /// Lowest seat first.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        Seat::all().filter_map(|seat| self.player(seat))
    }

    pub fn seat_of(&self, id: PersonId) -> Option<Seat> {
        Seat::all().find(|&seat| self.occupant(seat).is_some_and(|it| it.id == id))
    }

    /// Those who are present and have no seat.
    pub fn unseated(&self) -> impl Iterator<Item = Person> {
        self.people().filter(|it| it.is_present() && self.seat_of(it.id).is_none())
    }

    /// The people who wait for a seat, with the next first. Bots that wait come after them all, and
    /// are not counted.
    pub fn queue(&self) -> Vec<Person> {
        let mut queue =
            Vec::from_iter(self.unseated().filter(|it| it.wants_seat && !it.kind.is_bot()));
        queue.sort_by_key(|person| person.since);
        queue
    }

    /// Whether somebody has escaped from a plain game, which then has no real gold.
    pub fn is_won(&self) -> bool {
        !self.settings().format.has_rounds() && self.real_gold() == RealGold::Gone
    }

    pub(super) fn who(&self, player: Player) -> Who {
        Who { seat: player.seat, name: self.name(player.person.slot) }
    }

    pub(super) fn carrier(&self) -> Option<Seat> {
        match self.real_gold() {
            RealGold::Carried(seat) => Some(seat),
            RealGold::Lying(_) | RealGold::Gone => None,
        }
    }

    /// How long until the round starts. `None` while it waits for somebody to be ready.
    pub(super) fn time_to_start(&self, now: Time) -> Option<Duration> {
        self.round().starts_at.map(|start| time_left(start, now))
    }

    /// How long the countdown and the top speed still keep this seat's player from moving.
    pub fn delay(&self, seat: Seat, now: Time) -> Option<Duration> {
        Some(self.time_to_start(now)?.max(time_left(self.occupant(seat)?.ready_at, now)))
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
