//! Who is winning: as a podium, as a scoreboard, and as plain text after the screen has closed.

mod podium;
mod table;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, fmt};

use super::Style;
use crate::grid::Size;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contestant {
    pub name: String,
    pub style: Style,
    pub score: i64,
    /// False for one who has done nothing that earns a place, such as a player with no win.
    pub has_result: bool,
    /// A number for each of the leaderboard's further headings, if it is known.
    pub details: Vec<Option<i64>>,
    /// Such as "left". It may be empty.
    pub remark: String,
    pub is_me: bool,
}

/// Players from the highest score down, and then those who have no result. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaderboard {
    /// The heading of the scores.
    unit: &'static str,
    details: &'static [&'static str],
    players: Vec<Contestant>,
}

/// A player, and their place if they have one.
type Ranked<'a> = (Option<usize>, &'a Contestant);

impl Leaderboard {
    /// Players with equal scores keep their order.
    pub fn new(unit: &'static str, players: impl IntoIterator<Item = Contestant>) -> Self {
        let mut players: Vec<_> = players.into_iter().collect();
        players.sort_by_key(|player| Reverse((player.has_result, player.score)));
        Self { unit, details: &[], players }
    }

    /// Gives the tables further columns, with the most important first.
    pub fn with_details(self, details: &'static [&'static str]) -> Self {
        Self { details, ..self }
    }

    /// Equal scores share a place, and the next is skipped: 1, 2, 2, 4.
    pub fn rank<Score: Ord>(score: Score, all: impl Iterator<Item = Score>) -> usize {
        all.filter(|other| *other > score).count() + 1
    }

    pub fn ranked(&self) -> impl Iterator<Item = Ranked<'_>> {
        self.players.iter().map(|player| {
            let scores = self.players.iter().filter(|it| it.has_result).map(|it| it.score);
            (player.has_result.then(|| Self::rank(player.score, scores)), player)
        })
    }

    /// So many of the leaders. If we are not among them, we take the place of the last.
    fn leaders(&self, count: usize) -> Vec<Ranked<'_>> {
        let mut listed: Vec<_> = self.ranked().take(count.max(1)).collect();
        if let Some(me) = self.ranked().skip(listed.len()).find(|(_, player)| player.is_me) {
            listed.pop();
            listed.push(me);
        }
        listed
    }
}

impl fmt::Display for Leaderboard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.table(Size::new(usize::MAX, usize::MAX)).fmt(out)
    }
}

/// "1st", "2nd" and so on.
pub fn ordinal(rank: usize) -> String {
    let suffix = match (rank % 100, rank % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{rank}{suffix}")
}
