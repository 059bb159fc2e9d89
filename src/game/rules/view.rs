//! A game as one player or spectator may see it. All gold looks alike here.

use std::{cmp::Reverse, time::Duration};

use super::{
    Format, Kind, Player, RealGold, Seat, State, Time, Who, rounds::COUNTDOWN, state::time_left,
};
use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    grid::{Pos, Size},
    name::Name,
};

/// It reads the live state, so a writer may change it between two calls.
#[derive(Clone, Copy)]
pub struct View<'a> {
    state: &'a dyn State,
    me: Option<Seat>,
    now: Time,
}

/// The part of a round that is going on, with the time left in it. Time alone ends the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The last round ended a match.
    Podium(Duration),
    Countdown(Duration),
    Playing,
}

/// One line of the scoreboard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub who: Who,
    pub kind: Kind,
    /// Rounds won in this match.
    pub wins: u32,
    /// Matches won.
    pub matches: u32,
}

impl<'a> View<'a> {
    pub fn new(state: &'a dyn State, me: Option<Seat>, now: Time) -> Self {
        Self { state, me, now }
    }

    /// `None` for a spectator.
    pub fn me(self) -> Option<Seat> {
        self.me
    }

    pub fn size(self) -> Size {
        self.state.settings().size
    }

    pub fn format(self) -> Format {
        self.state.settings().format
    }

    /// How many wins end a match.
    pub fn first_to(self) -> Option<u32> {
        self.state.settings().first_to
    }

    /// From 1, in each match.
    pub fn round(self) -> u32 {
        self.state.round().number
    }

    /// Changes with anything on the board but a plain step. Read it first, then the rest.
    pub fn revision(self) -> u32 {
        self.state.revision()
    }

    pub fn is_wall(self, pos: Pos) -> bool {
        self.state.cell(pos) & G_WALL != 0
    }

    /// Whether there is a `G` here, of either kind.
    pub fn shows_gold(self, pos: Pos) -> bool {
        self.state.cell(pos) & (G_GOLD | G_FOOL) != 0
    }

    /// Every `G`, in reading order. It reads the whole map.
    pub fn gold(self) -> impl Iterator<Item = Pos> {
        self.size().positions().filter(move |&pos| self.shows_gold(pos))
    }

    /// Lowest seat first.
    pub fn players(self) -> impl Iterator<Item = Player> {
        self.state.players()
    }

    pub fn player(self, seat: Seat) -> Option<Player> {
        self.state.player(seat)
    }

    pub fn position(self, seat: Seat) -> Option<Pos> {
        Some(self.player(seat)?.pos)
    }

    pub fn name(self, seat: Seat) -> Name {
        self.state.name(seat)
    }

    pub fn who(self, seat: Seat) -> Who {
        self.state.who(seat)
    }

    /// Who has the real gold. In a plain game, only that player knows.
    pub fn carrier(self) -> Option<Seat> {
        self.state.carrier().filter(|&seat| self.format().has_rounds() || Some(seat) == self.me)
    }

    /// For how much longer the carrier cannot be robbed.
    pub fn protection(self) -> Option<Duration> {
        let left = time_left(self.state.protected_until(), self.now);
        self.carrier().and(Some(left)).filter(|left| !left.is_zero())
    }

    /// How long the countdown and the top speed still keep the viewer from moving.
    pub fn delay(self) -> Duration {
        let me = self.me.and_then(|seat| self.player(seat));
        me.map_or(Duration::ZERO, |me| self.state.delay(me, self.now))
    }

    pub fn phase(self) -> Phase {
        match time_left(self.state.round().starts_at, self.now) {
            Duration::ZERO => Phase::Playing,
            // The time left is not enough to tell. It is also a little over a countdown's if this
            // view was made just before the round was won.
            left if left > COUNTDOWN && self.follows_a_match() => Phase::Podium(left - COUNTDOWN),
            left => Phase::Countdown(left.min(COUNTDOWN)),
        }
    }

    /// Best first. During the podium they are those of the match that has just ended.
    pub fn standings(self) -> Vec<Standing> {
        let is_podium = matches!(self.phase(), Phase::Podium(_));
        let match_number = self.state.round().match_number.wrapping_sub(is_podium.into());
        let standing = |player: Player| Standing {
            who: self.state.who(player.seat()),
            kind: player.kind,
            wins: player.score.wins_in(match_number),
            matches: player.score.matches_won,
        };
        let mut standings: Vec<_> = self.players().map(standing).collect();
        standings.sort_by_key(|it| Reverse((it.wins, it.matches)));
        standings
    }

    /// Whether somebody has escaped from a plain game, which then has no real gold.
    pub fn is_won(self) -> bool {
        !self.format().has_rounds() && self.state.real_gold() == RealGold::Gone
    }

    fn follows_a_match(self) -> bool {
        let round = self.state.round();
        round.number == 1 && round.match_number > 0
    }
}
