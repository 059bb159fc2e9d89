//! Everybody who is in a game or has been, with or without a seat.

use super::Time;

/// How many people a game remembers. It is also the most that can be in it at once.
pub const MAX_PEOPLE: usize = 128;

/// Random and never 0, so that it tells somebody from whoever has their seat or their slot next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PersonId(pub u32);

/// A player, a bot or a watcher. The score is theirs and not their seat's, so it outlasts a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Person {
    /// Their index in the table of people.
    pub slot: usize,
    pub id: PersonId,
    pub kind: Kind,
    pub attendance: Attendance,
    /// False for somebody who only watches.
    pub wants_seat: bool,
    /// True for a bot with an explicit `--pace`, to which the top speed does not apply.
    pub has_own_pace: bool,
    /// When they sat down, or began to wait. The queue is in this order, and is stored nowhere else.
    pub since: Time,
    /// The number of the match for which they have said that they are ready.
    pub ready_for: u32,
    pub score: Score,
}

impl Person {
    pub fn is_present(self) -> bool {
        self.attendance == Attendance::Present
    }

    /// Programs and bots always are.
    pub fn is_ready_for(self, match_number: u32) -> bool {
        self.kind != Kind::Human || self.ready_for == match_number
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    Left,
    /// Their link is lost. They keep their score and their place, and hold nobody up.
    Away,
    Present,
}

impl Attendance {
    pub const ALL: [Self; 3] = [Self::Left, Self::Away, Self::Present];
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

    /// Whether this is a built-in bot, which reads no messages and gives its seat to any person.
    pub fn is_bot(self) -> bool {
        matches!(self, Self::Bot | Self::Opponent)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Counts only in the match that is named below, so a new match needs no change to any score.
    pub wins: u32,
    /// The latest match that they have played in, or 0 if there is none.
    pub match_number: u32,
    pub rounds_won: u32,
    pub matches_won: u32,
}

impl Score {
    pub fn wins_in(self, match_number: u32) -> u32 {
        if self.match_number == match_number { self.wins } else { 0 }
    }

    /// The score of somebody who is taking part in this match.
    pub(super) fn in_match(self, match_number: u32) -> Self {
        Self { wins: self.wins_in(match_number), match_number, ..self }
    }
}
