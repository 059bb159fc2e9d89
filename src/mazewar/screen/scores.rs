//! Everybody's score: as the short list that is always on the screen, and as ranked tables.

use std::cmp::Reverse;

use super::legend::Legend;
use crate::{
    grid::Size,
    mazewar::{
        picture::Fur,
        rules::{
            Phase, Tally, Team,
            player::{Coat, Id, Name},
        },
        view::{Match, Rat, Standing, View},
    },
    ui::{
        self, Contestant, Leaderboard, Style,
        frame::{self, Frame, Row},
    },
};

/// A remark shrinks to a `*` if it would leave a name fewer columns than this.
const LEAST_NAME_COLUMNS: usize = 6;

pub struct Scores<'a> {
    pub legend: Legend<'a>,
    /// From the leader down, and then those who are outside the match.
    entries: Vec<Entry<'a>>,
    of_match: Option<&'a Match>,
}

struct Entry<'a> {
    id: Id,
    name: &'a Name,
    coat: Option<Coat>,
    team: Option<Team>,
    score: i32,
    /// A minimal player does not tell its counts.
    tally: Option<Tally>,
    is_me: bool,
    /// False for a minimal player beside a match, since it knows nothing of matches.
    is_competing: bool,
    remark: Option<Remark>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Remark {
    Lagging,
    Away,
    Left,
    NotInMatch,
}

impl<'a> Scores<'a> {
    pub fn running_totals(
        view: &'a View,
        gone: impl Iterator<Item = &'a Rat>,
        legend: Legend<'a>,
    ) -> Self {
        let gone = gone.map(|rat| Entry { remark: Some(Remark::Left), ..Entry::new(view, rat) });
        let mut entries: Vec<_> =
            view.rats().map(|rat| Entry::new(view, rat)).chain(gone).collect();
        entries.sort_by_key(|entry| Reverse(entry.score));
        Self { legend, entries, of_match: None }
    }

    pub fn of_match(view: &'a View, latest: &'a Match, legend: Legend<'a>) -> Self {
        let mut outside = Self::running_totals(view, [].iter(), legend);
        let in_match = |&Standing { id, ref name, tally, team, .. }: &'a Standing| {
            let index = outside.entries.iter().position(|entry| entry.id == id);
            let (coat, remark) = match index.map(|index| outside.entries.remove(index)) {
                Some(present) => (present.coat, present.remark),
                None => (None, Some(Remark::Left)),
            };
            let (score, tally) = (tally.score(), Some(tally));
            Entry {
                id,
                name,
                coat,
                team,
                score,
                tally,
                is_me: view.is_me(id),
                is_competing: true,
                remark,
            }
        };
        let mut entries: Vec<_> = latest.standings.iter().map(in_match).collect();
        let mark = |entry: Entry<'a>| Entry {
            is_competing: false,
            remark: entry.remark.or(Some(Remark::NotInMatch)),
            ..entry
        };
        entries.extend(outside.entries.into_iter().map(mark));
        Self { legend: outside.legend, entries, of_match: Some(latest) }
    }

    pub fn title(&self) -> &'static str {
        if self.of_match.is_some() { "This match" } else { "Running totals" }
    }

    /// The player first, then as many of the others as fit. Those in view are highlighted.
    pub fn list(&self, size: Size, is_in_view: impl Fn(Id) -> bool) -> Frame {
        // When some must be left out, the last row counts them.
        let count = self.entries.len();
        let listed =
            if count <= size.height { count } else { size.height.saturating_sub(1).max(1) };
        let (me, others) = self.entries.iter().partition::<Vec<_>, _>(|entry| entry.is_me);
        let entries = me.into_iter().chain(others).take(listed);
        let mut frame: Frame =
            entries.map(|it| self.row(it, size.width, is_in_view(it.id))).collect();
        if listed < count {
            frame
                .rows
                .push(frame::row([(&*format!(" and {} more", count - listed), Style::PLAIN)]));
        }
        frame
    }

    /// Everybody, with the counts behind their scores.
    pub fn scoreboard(&self) -> Leaderboard {
        self.ranked(|_| true).with_details(&["tags", "shots", "tagged"])
    }

    /// Those who have played, for a podium or for printing.
    pub fn standings(&self) -> Leaderboard {
        self.ranked(|entry| match entry.remark {
            _ if !entry.is_competing => false,
            Some(Remark::Away) if self.of_match.is_some() => entry.tally != Some(Tally::default()),
            _ => true,
        })
    }

    /// Such as "This match: you are 2nd of 5".
    pub fn my_place(&self) -> Option<String> {
        let (title, standings) = (self.title(), self.standings());
        let count = standings.ranked().count();
        Some(match standings.ranked().find(|(_, player)| player.is_me)?.0 {
            Some(place) => format!("{title}: you are {} of {count}", ui::ordinal(place)),
            None => format!("{title}: you are one of {count}"),
        })
    }

    /// Each team's name and total in its colour, with the player's own marked.
    pub fn team_row(&self) -> Option<Row> {
        let mine = self.entries.iter().find(|entry| entry.is_me).and_then(|me| me.team);
        let piece = |(team, total)| {
            let you = if mine == Some(team) { " (you)" } else { "" };
            let style = self.legend.style_of_fur(Fur::Team(team)).standout();
            frame::row([(&*format!(" {} {total}{you} ", team.name()), style)])
        };
        Some(self.team_totals()?.map(piece).concat())
    }

    /// Such as "red 23 beats blue 10".
    pub fn team_result(&self) -> Option<String> {
        let mut totals = self.team_totals()?;
        totals.sort_by_key(|&(_, total)| Reverse(total));
        let verb = match self.of_match?.phase {
            _ if totals[0].1 == totals[1].1 => "ties with",
            Phase::Over => "beats",
            _ => "leads",
        };
        let [first, second] = totals.map(|(team, total)| format!("{} {total}", team.name()));
        Some(format!("{first} {verb} {second}"))
    }

    fn team_totals(&self) -> Option<[(Team, i64); 2]> {
        let total = |team| {
            let members = self.entries.iter().filter(|entry| entry.team == Some(team));
            (team, members.map(|entry| i64::from(entry.score)).sum())
        };
        self.of_match?.has_teams.then(|| Team::BOTH.map(total))
    }

    /// Places go to those who have tagged somebody, but never to one who trails a player who has not.
    fn ranked(&self, is_listed: impl Fn(&Entry) -> bool) -> Leaderboard {
        let listed = || self.entries.iter().filter(|entry| is_listed(entry));
        let tagless = listed().filter(|entry| entry.is_competing && !entry.has_tagged());
        let best_tagless = tagless.map(|entry| entry.score).max();
        let contestant = |entry: &Entry| Contestant {
            name: self.legend.name(entry.id, entry.name),
            style: self.style(entry),
            score: entry.score.into(),
            has_result: entry.is_competing
                && entry.has_tagged()
                && Some(entry.score) >= best_tagless,
            details: match entry.tally {
                Some(it) => [it.tags, it.shots, it.tagged].map(|count| Some(count.into())).into(),
                None => Vec::new(),
            },
            remark: entry.team_and_remark(),
            is_me: entry.is_me,
        };
        Leaderboard::new("score", listed().map(contestant))
    }

    /// A long name gives way to the score and the remark.
    fn row(&self, entry: &Entry, width: usize, is_in_view: bool) -> Row {
        let remark = if entry.is_me { Some("(you)") } else { entry.remark.map(Remark::text) };
        let remark = remark.or(entry.team.map(Team::name)).unwrap_or("");
        let mut right = format!(" {remark} {:>4} ", entry.score);
        if width <= right.len() + LEAST_NAME_COLUMNS {
            let mark = if entry.remark.is_some() && !entry.is_me { "*" } else { "" };
            right = format!(" {:>4} ", format!("{mark}{}", entry.score));
        }
        let columns = width.saturating_sub(right.len() + 1);
        let name = frame::shortened(&self.legend.name(entry.id, entry.name), columns);
        let (line, style) = (format!(" {}{right}", frame::fit(&name, columns)), self.style(entry));
        frame::row([(&*line, if is_in_view { style.standout() } else { style })])
    }

    fn style(&self, entry: &Entry) -> Style {
        let style = self.legend.style(entry.id, entry.coat);
        if entry.is_me { style.bold() } else { style }
    }
}

impl<'a> Entry<'a> {
    fn new(
        view: &View,
        &Rat { id, ref name, coat, score, tally, lagging, away, .. }: &'a Rat,
    ) -> Self {
        let is_me = view.is_me(id);
        let remark =
            lagging.then_some(Remark::Lagging).or((away && !is_me).then_some(Remark::Away));
        Self {
            id,
            name,
            coat: Some(coat),
            team: None,
            score,
            tally,
            is_me,
            is_competing: true,
            remark,
        }
    }

    fn team_and_remark(&self) -> String {
        let parts = [self.team.map(Team::name), self.remark.map(Remark::text)];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    }

    fn has_tagged(&self) -> bool {
        self.score > 0 || self.tally.is_some_and(|tally| tally.tags > 0)
    }
}

impl Remark {
    fn text(self) -> &'static str {
        match self {
            Self::Lagging => "(lagging)",
            Self::Away => "(away)",
            Self::Left => "(left)",
            Self::NotInMatch => "(no match)",
        }
    }
}
