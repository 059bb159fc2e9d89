//! A game at one moment, as one player or spectator may see it. All gold looks alike here.

use std::{sync::Arc, time::Duration};

use super::{
    Format, Kind, Player, PlayerId, Seat, Settings, State, Time, Who, rounds::COUNTDOWN,
    state::time_left,
};
use crate::{game::field::Field, grid::Pos};

/// All that a screen, a bot or a program is given, whichever driver runs the game.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub now: Time,
    /// `None` for a spectator.
    pub me: Option<Seat>,
    pub settings: Settings,
    pub field: Arc<Field>,
    /// Every `G`, in reading order.
    pub gold: Arc<[Pos]>,
    /// Lowest seat first.
    pub players: Vec<Piece>,
    /// Who has the real gold. In a plain game, only that player knows.
    pub carrier: Option<Seat>,
    /// For how much longer the carrier cannot be robbed.
    pub protection: Option<Duration>,
    /// From 1, in each match.
    pub round: u32,
    pub phase: Phase,
    /// Whether somebody has escaped from a plain game, which then has no real gold.
    pub is_won: bool,
}

/// A player on the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub id: PlayerId,
    pub who: Who,
    pub kind: Kind,
    pub pos: Pos,
    /// Rounds won in this match. During the podium, that is the one that has just ended.
    pub wins: u32,
    /// Matches won.
    pub matches: u32,
}

/// The part of a round that is going on, with the time left in it. Time alone ends the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The last round ended a match.
    Podium(Duration),
    Countdown(Duration),
    Playing,
}

impl Phase {
    fn of(state: &dyn State, now: Time) -> Self {
        let round = state.round();
        let follows_a_match = round.number == 1 && round.match_number > 0;
        match time_left(round.starts_at, now) {
            Duration::ZERO => Self::Playing,
            // The time left is not enough to tell. It is also a little over a countdown's if the
            // clock was read just before the round was won.
            left if left > COUNTDOWN && follows_a_match => Self::Podium(left - COUNTDOWN),
            left => Self::Countdown(left.min(COUNTDOWN)),
        }
    }

    /// How long until anybody may move.
    pub fn time_to_start(self) -> Duration {
        match self {
            Self::Podium(left) => left + COUNTDOWN,
            Self::Countdown(left) => left,
            Self::Playing => Duration::ZERO,
        }
    }
}

impl Snapshot {
    pub fn new(state: &dyn State, field: &Arc<Field>, me: Option<Seat>, now: Time) -> Self {
        let (settings, round, phase) = (*state.settings(), state.round(), Phase::of(state, now));
        let has_rounds = settings.format.has_rounds();
        let is_podium = matches!(phase, Phase::Podium(_));
        let piece = |Player { id, kind, pos, score, .. }| Piece {
            id,
            who: state.who(id.seat),
            kind,
            pos,
            wins: score.wins_in(round.match_number.wrapping_sub(is_podium.into())),
            matches: score.matches_won,
        };
        let carrier = state.carrier().filter(|&seat| has_rounds || Some(seat) == me);
        let protection = time_left(state.protected_until(), now);
        Self {
            now,
            me,
            settings,
            field: Arc::clone(field),
            gold: state.gold(),
            players: state.players().map(piece).collect(),
            carrier,
            protection: carrier.and(Some(protection)).filter(|left| !left.is_zero()),
            round: round.number,
            phase,
            is_won: state.is_won(),
        }
    }

    pub fn format(&self) -> Format {
        self.settings.format
    }

    /// Whether there is a `G` here, of either kind.
    pub fn shows_gold(&self, pos: Pos) -> bool {
        self.gold.binary_search_by_key(&(pos.y, pos.x), |it| (it.y, it.x)).is_ok()
    }

    pub fn player(&self, seat: Seat) -> Option<&Piece> {
        self.players.iter().find(|player| player.who.seat == seat)
    }

    pub fn position(&self, seat: Seat) -> Option<Pos> {
        Some(self.player(seat)?.pos)
    }

    /// Where the viewer stands.
    pub fn here(&self) -> Option<Pos> {
        self.position(self.me?)
    }

    /// Everybody on the board but the viewer.
    pub fn rivals(&self) -> impl Iterator<Item = &Piece> {
        self.players.iter().filter(|player| Some(player.who.seat) != self.me)
    }

    pub fn am_i_carrying(&self) -> bool {
        self.me.is_some() && self.carrier == self.me
    }
}
