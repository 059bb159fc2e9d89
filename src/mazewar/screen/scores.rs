//! Everybody's score: as the short list that is always on the screen, and as ranked tables.

use std::cmp::Reverse;

use super::legend::Legend;
use crate::{
    grid::Size,
    mazewar::{
        picture::{Fur, Graphics},
        rules::{Coat, Id, Name, Phase, Tally, Team, earns_place},
        view::{Match, Rat, Standing, View},
    },
    ui::{
        self, Contestant, Leaderboard, Style,
        frame::{self, Frame, Row},
    },
};

/// A remark shrinks to a `*` if it would leave a name fewer columns than this.
const LEAST_NAME_COLUMNS: usize = 6;
const AWAY: &str = "(away)";
const LEFT: &str = "(left)";

pub struct Scores<'a> {
    pub legend: Legend<'a>,
    /// From the leader down, and then those who are outside the match.
    entries: Vec<Entry<'a>>,
    view: &'a View,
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
    /// False for a minimal player beside a match, since it knows nothing of matches.
    is_competing: bool,
    remark: Option<&'static str>,
}

impl<'a> Scores<'a> {
    /// Those of the match once its play has begun, and otherwise the running totals.
    pub fn new(
        graphics: Graphics,
        view: &'a View,
        shown: Option<&'a Match>,
        gone: &'a [Rat],
    ) -> Self {
        let of_match = shown.filter(|it| it.phase != Phase::Countdown);
        let total = |&Rat { id, ref name, coat, score, tally, .. }: &'a Rat, remark| {
            let (coat, is_competing) = (Some(coat), of_match.is_none());
            Entry { id, name, coat, team: None, score, tally, is_competing, remark }
        };
        let remark = |rat: &Rat| match rat {
            Rat { lagging: true, .. } => Some("(lagging)"),
            _ => (rat.away && !view.is_me(rat.id)).then_some(AWAY),
        };
        let mut totals: Vec<_> = view.rats().map(|rat| total(rat, remark(rat))).collect();
        totals.extend(gone.iter().map(|rat| total(rat, Some(LEFT))));
        totals.sort_by_key(|entry| Reverse(entry.score));

        let mut entries = Vec::new();
        for &Standing { id, ref name, tally, team, .. } in
            of_match.iter().flat_map(|it| &it.standings)
        {
            let total = totals.iter().position(|it| it.id == id).map(|index| totals.remove(index));
            let (coat, remark) = total.map_or((None, Some(LEFT)), |it| (it.coat, it.remark));
            let (score, tally) = (tally.score(), Some(tally));
            entries.push(Entry { id, name, coat, team, score, tally, is_competing: true, remark });
        }
        let outside = of_match.map(|_| "(no match)");
        entries.extend(totals.into_iter().map(|it| Entry { remark: it.remark.or(outside), ..it }));
        Self { legend: Legend::new(graphics, view, shown, gone), entries, view, of_match }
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
        let (me, others) = self.entries.iter().partition::<Vec<_>, _>(|entry| self.is_me(entry));
        let entries = me.into_iter().chain(others).take(listed);
        let mut frame: Frame =
            entries.map(|it| self.row(it, size.width, is_in_view(it.id))).collect();
        let rest = || frame::styled(&format!(" and {} more", count - listed), Style::PLAIN);
        frame.rows.extend((listed < count).then(rest));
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
            Some(AWAY) if self.of_match.is_some() => entry.tally != Some(Tally::default()),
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
        let mine = self.entries.iter().find(|entry| self.is_me(entry)).and_then(|me| me.team);
        let piece = |(team, total)| {
            let you = if mine == Some(team) { " (you)" } else { "" };
            let style = self.legend.style_of_fur(Fur::Team(team)).standout();
            frame::styled(&format!(" {} {total}{you} ", team.name()), style)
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

    fn ranked(&self, is_listed: impl Fn(&Entry) -> bool) -> Leaderboard {
        let listed = || self.entries.iter().filter(|entry| is_listed(entry));
        let results = || listed().filter(|it| it.is_competing).map(Entry::result);
        let counts = |it: Tally| [it.tags, it.shots, it.tagged].map(|count| Some(count.into()));
        let contestant = |it: &Entry| Contestant {
            name: self.legend.name(it.id, it.name),
            style: self.style(it),
            score: it.score.into(),
            has_result: it.is_competing && earns_place(it.result(), results()),
            details: it.tally.into_iter().flat_map(counts).collect(),
            remark: Vec::from_iter(it.team.map(Team::name).into_iter().chain(it.remark)).join(" "),
            is_me: self.is_me(it),
        };
        Leaderboard::new("score", listed().map(contestant))
    }

    /// A long name gives way to the score and the remark.
    fn row(&self, entry: &Entry, width: usize, is_in_view: bool) -> Row {
        let remark = if self.is_me(entry) { Some("(you)") } else { entry.remark };
        let remark = remark.or(entry.team.map(Team::name)).unwrap_or("");
        let mut right = format!(" {remark} {:>4} ", entry.score);
        if width <= right.len() + LEAST_NAME_COLUMNS {
            let mark = if entry.remark.is_some() && !self.is_me(entry) { "*" } else { "" };
            right = format!(" {:>4} ", format!("{mark}{}", entry.score));
        }
        let columns = width.saturating_sub(right.len() + 1);
        let name = frame::shortened(&self.legend.name(entry.id, entry.name), columns);
        let (line, style) = (format!(" {}{right}", frame::fit(&name, columns)), self.style(entry));
        frame::styled(&line, if is_in_view { style.standout() } else { style })
    }

    fn style(&self, entry: &Entry) -> Style {
        let style = self.legend.style(entry.id, entry.coat);
        if self.is_me(entry) { style.bold() } else { style }
    }

    fn is_me(&self, entry: &Entry) -> bool {
        self.view.is_me(entry.id)
    }
}

impl Entry<'_> {
    /// The score, and whether it has a tag in it. A minimal player's shows only by being positive.
    fn result(&self) -> (i64, bool) {
        (self.score.into(), self.score > 0 || self.tally.is_some_and(|tally| tally.tags > 0))
    }
}
