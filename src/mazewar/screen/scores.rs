//! Everybody's score, and the short list of them that is always on the screen.

use std::cmp::Reverse;

use super::legend::{Label, Legend};
use crate::{
    grid::Size,
    mazewar::{
        rules::{Tally, player::Id},
        view::{Match, Rat},
    },
    term,
    term::Style,
    ui::{
        Contestant, Leaderboard, frame,
        frame::{Frame, Row},
    },
};

/// A remark shrinks to a `*` if it would leave a name fewer columns than this.
const LEAST_NAME_COLUMNS: usize = 6;

/// From the leader down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scores(pub Vec<ScoreEntry>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScoreEntry {
    pub id: Id,
    pub label: Label,
    /// Equal scores share a rank. A player who is outside the match has none.
    pub rank: Option<usize>,
    pub score: i32,
    /// A minimal player does not tell its counts.
    pub tally: Option<Tally>,
    pub remark: Option<Remark>,
    pub is_in_view: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    You,
    Lagging,
    Away,
    Left,
    /// A minimal player, which knows nothing of matches.
    NotInMatch,
}

impl Remark {
    pub fn text(self) -> &'static str {
        match self {
            Self::You => "(you)",
            Self::Lagging => "(lagging)",
            Self::Away => "(away)",
            Self::Left => "(left)",
            Self::NotInMatch => "(no match)",
        }
    }
}

impl Scores {
    /// The match's scores if one is given, or else the running totals.
    pub fn new(rats: &[&Rat], me: Option<Id>, of_match: Option<&Match>, legend: &Legend) -> Self {
        let entry = |id, name, score, tally, otherwise: Option<Remark>| {
            let rat = rats.iter().find(|rat| rat.id == id);
            let mut label = legend.label(id, name, rat.map(|rat| rat.coat));
            let remark = match rat {
                _ if Some(id) == me => {
                    label.style = label.style.bold();
                    Some(Remark::You)
                }
                None => Some(Remark::Left),
                Some(Rat { lagging: true, .. }) => Some(Remark::Lagging),
                Some(Rat { away: true, .. }) => Some(Remark::Away),
                Some(_) => otherwise,
            };
            ScoreEntry { id, label, rank: None, score, tally, remark, is_in_view: false }
        };
        let mut entries = Vec::new();
        for it in of_match.iter().flat_map(|it| &it.standings) {
            entries.push(entry(it.id, &it.name, it.tally.score(), Some(it.tally), None));
        }
        let in_match = entries.len();
        for rat in rats {
            if entries[..in_match].iter().all(|listed| listed.id != rat.id) {
                let remark = of_match.map(|_| Remark::NotInMatch);
                entries.push(entry(rat.id, &rat.name, rat.score, rat.tally, remark));
            }
        }
        entries[in_match..].sort_by_key(|entry| Reverse(entry.score));

        let ranked = if of_match.is_some() { in_match } else { entries.len() };
        for index in 0..ranked {
            let scores = entries[..ranked].iter().map(|entry| entry.score);
            entries[index].rank = Some(Leaderboard::rank(entries[index].score, scores));
        }
        Self(entries)
    }

    /// Marks a rat as being in view.
    pub fn highlight(&mut self, id: Id) {
        if let Some(entry) = self.0.iter_mut().find(|entry| entry.id == id) {
            entry.is_in_view = true;
        }
    }

    pub fn me(&self) -> Option<&ScoreEntry> {
        self.0.iter().find(|entry| entry.is_me())
    }

    /// The ranked players, for a podium or for printing.
    pub fn standings(&self) -> Leaderboard {
        let standing = |entry: &ScoreEntry| Contestant {
            name: entry.label.text.clone(),
            style: entry.label.style,
            score: entry.score.into(),
            remark: if entry.remark == Some(Remark::Left) { "(left)" } else { "" }.into(),
            is_me: entry.is_me(),
            has_result: true,
            details: Vec::new(),
        };
        Leaderboard::new("score", self.0.iter().filter(|entry| entry.rank.is_some()).map(standing))
    }

    /// The player first, then as many of the others as fit, from the leader down.
    pub fn list(&self, size: Size) -> Frame {
        // When some must be left out, the last row counts them.
        let all_fit = self.0.len() <= size.height;
        let listed = if all_fit { self.0.len() } else { size.height.saturating_sub(1).max(1) };
        let entries = self.me().into_iter().chain(self.0.iter().filter(|entry| !entry.is_me()));
        let mut frame: Frame = entries.take(listed).map(|entry| entry.row(size.width)).collect();
        if listed < self.0.len() {
            let rest = format!(" and {} more", self.0.len() - listed);
            frame.rows.push(frame::row([(&*rest, Style::PLAIN)]));
        }
        frame
    }
}

impl ScoreEntry {
    pub fn is_me(&self) -> bool {
        self.remark == Some(Remark::You)
    }

    /// A long name gives way to the score and the remark.
    fn row(&self, width: usize) -> Row {
        let remark = self.remark.map_or("", Remark::text);
        let mut right = format!(" {remark} {:>4} ", self.score);
        if width <= right.len() + LEAST_NAME_COLUMNS {
            let mark = if self.remark.is_some() && !self.is_me() { "*" } else { "" };
            right = format!(" {:>4} ", format!("{mark}{}", self.score));
        }
        let columns = width.saturating_sub(term::width(&right) + 1);
        let name = frame::shortened(&self.label.text, columns);
        let line = format!(" {}{right}", frame::fit(&name, columns));
        let style = self.label.style;
        frame::row([(&*line, if self.is_in_view { style.standout() } else { style })])
    }
}
