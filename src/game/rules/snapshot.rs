//! A game at one moment, as one player or spectator may see it. All gold looks alike here.

use std::{sync::Arc, time::Duration};

use super::{
    Attendance, COUNTDOWN, Format, Kind, Person, PersonId, Player, Seat, Settings, State, Time,
    Who, state::time_left, stealing::offside_line,
};
use crate::{game::maps::field::Field, grid::Pos, name::Name};

/// All that a screen, a bot or a program is given, whichever driver runs the game.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub now: Time,
    /// `None` for a viewer who has no seat.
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
    /// How long the carrier has left to get nearer to an exit.
    pub carry_limit: Option<Duration>,
    /// In a chase, the most steps from an exit at which a player would be offside.
    pub offside_line: Option<u32>,
    /// From 1, in each match.
    pub round: u32,
    pub phase: Phase,
    /// How long until anybody may move. `None` while a match waits for somebody to be ready.
    pub starts_in: Option<Duration>,
    /// The people who have no seat. Those who wait for one come first, in their order.
    pub watchers: Vec<Watcher>,
    /// Everybody who has played for a score, in the order in which they came.
    pub standings: Vec<Standing>,
    /// Whether somebody has escaped from a plain game, which then has no real gold.
    pub is_won: bool,
}

/// A player on the board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub id: PersonId,
    pub who: Who,
    pub kind: Kind,
    pub pos: Pos,
    /// Rounds won in this match. During the podium, that is the one that has just ended.
    pub wins: u32,
    pub is_ready: bool,
    pub is_away: bool,
    pub is_offside: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watcher {
    pub name: Name,
    pub wants_seat: bool,
    pub is_me: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub name: Name,
    pub seat: Option<Seat>,
    pub is_me: bool,
    pub has_left: bool,
    /// Rounds won in the match on the podium. `None` if they had no part in it.
    pub wins: Option<u32>,
    pub rounds_won: u32,
    pub matches_won: u32,
}

/// The part of a round that is going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The last round ended a match, whose result shows for so much longer.
    Podium(Duration),
    /// A match waits for its players to be ready.
    Gathering,
    Countdown,
    Playing,
}

impl Phase {
    pub fn new(podium_left: Duration, starts_in: Option<Duration>, round: u32) -> Self {
        match starts_in {
            Some(Duration::ZERO) => Self::Playing,
            _ if !podium_left.is_zero() => Self::Podium(podium_left),
            // The time left is a little over a countdown's if the clock was read just before a win.
            Some(left) if left <= COUNTDOWN || round > 1 => Self::Countdown,
            _ => Self::Gathering,
        }
    }
}

impl Snapshot {
    pub fn new(state: &State, viewer: Option<PersonId>, now: Time) -> Self {
        let (settings, round, starts_in) =
            (*state.settings(), state.round(), state.time_to_start(now));
        let phase = Phase::new(time_left(round.podium_until, now), starts_in, round.number);
        let shown_match = round.match_number.wrapping_sub(matches!(phase, Phase::Podium(_)).into());
        let piece = |player @ Player { seat, person, pos, .. }| Piece {
            id: person.id,
            who: state.who(player),
            kind: person.kind,
            pos,
            wins: person.score.wins_in(shown_match),
            is_ready: person.is_ready_for(round.match_number),
            is_away: !person.is_present(),
            is_offside: state.is_offside(seat),
        };
        let watcher = |Person { slot, id, wants_seat, .. }| Watcher {
            name: state.name(slot),
            wants_seat,
            is_me: Some(id) == viewer,
        };
        let standing = |Person { slot, id, attendance, score, .. }| Standing {
            name: state.name(slot),
            seat: state.seat_of(id),
            is_me: Some(id) == viewer,
            has_left: attendance == Attendance::Left,
            wins: (score.match_number == shown_match).then_some(score.wins),
            rounds_won: score.rounds_won,
            matches_won: score.matches_won,
        };
        let onlookers = state.unseated().filter(|it| !it.wants_seat);
        let (me, has_rounds) =
            (viewer.and_then(|id| state.seat_of(id)), settings.format.has_rounds());
        let carrier = state.carrier().filter(|&seat| has_rounds || Some(seat) == me);
        let left = |end| carrier.map(|_| time_left(end, now)).filter(|left| !left.is_zero());
        Self {
            now,
            me,
            settings,
            field: Arc::clone(state.field()),
            gold: state.gold(),
            players: state.players().map(piece).collect(),
            carrier,
            protection: left(state.protection().until),
            carry_limit: left(state.carry_limit().until).filter(|_| state.field().has_exit()),
            offside_line: offside_line(state),
            round: round.number,
            phase,
            starts_in,
            watchers: state.queue().into_iter().chain(onlookers).map(watcher).collect(),
            standings: state
                .people()
                .filter(|it| it.score.match_number > 0)
                .map(standing)
                .collect(),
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

    pub fn my_piece(&self) -> Option<&Piece> {
        self.player(self.me?)
    }

    /// The viewer's place in the queue, from 1.
    pub fn my_place(&self) -> Option<usize> {
        Some(1 + self.watchers.iter().position(|it| it.is_me && it.wants_seat)?)
    }

    /// Whether the others know of the viewer, who can then talk to them.
    pub fn am_i_listed(&self) -> bool {
        self.me.is_some() || self.watchers.iter().any(|watcher| watcher.is_me)
    }

    /// Where the viewer stands.
    pub fn here(&self) -> Option<Pos> {
        self.position(self.me?)
    }

    /// Everybody on the board but the viewer.
    pub fn rivals(&self) -> impl Iterator<Item = &Piece> {
        self.players.iter().filter(|player| Some(player.who.seat) != self.me)
    }

    /// The rivals who could steal from the viewer.
    pub fn threats(&self) -> impl Iterator<Item = &Piece> {
        self.rivals().filter(|rival| !rival.is_offside && !rival.is_away)
    }

    pub fn am_i_offside(&self) -> bool {
        self.my_piece().is_some_and(|me| me.is_offside)
    }

    pub fn am_i_carrying(&self) -> bool {
        self.me.is_some() && self.carrier == self.me
    }
}
