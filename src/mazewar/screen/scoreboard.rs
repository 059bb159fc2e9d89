//! The whole scoreboard, which Tab opens. It goes into columns, so that 64 players fit in 80x24.

use super::scores::{Remark, ScoreEntry, Scores};
use crate::{
    grid::Size,
    mazewar::rules::Tally,
    term::{self, Charset, Style},
    ui::{
        self, KEY,
        frame::{self, Frame, Row},
    },
};

/// Narrower than this, a column of players is not worth having.
const LEAST_COLUMN: usize = 24;

/// A column of numbers: its heading, and what it holds.
type Figure = (&'static str, fn(&ScoreEntry) -> Option<i64>);

const ROOMY: &[Figure] = &[
    ("score", |entry| Some(entry.score.into())),
    ("tags", |entry| count(entry, |tally| tally.tags)),
    ("shots", |entry| count(entry, |tally| tally.shots)),
    ("tagged", |entry| count(entry, |tally| tally.tagged)),
];
const TIGHT: &[Figure] = &[("pts", ROOMY[0].1), ROOMY[1], ROOMY[2]];

fn count(entry: &ScoreEntry, pick: fn(Tally) -> u32) -> Option<i64> {
    entry.tally.map(|tally| pick(tally).into())
}

/// A table in a box if there is room. If not, it fills the room, with shorter names.
pub fn view(scores: &Scores, title: &str, room: Size, charset: Charset) -> Frame {
    let entries: Vec<_> = scores.0.iter().collect();
    let names = entries.iter().map(|entry| term::width(&name_and_remark(entry)));
    let roomy = Table::new(&entries, ROOMY, 2, names.fold("name".len(), usize::max));
    let inside = ui::inside_box(room);
    let columns = entries.len().div_ceil(rows_below_heading(inside)).max(1);
    if columns * (roomy.width() + roomy.gap) <= inside.width + roomy.gap {
        return ui::boxed(title, roomy.in_columns(&entries, columns), charset);
    }

    let rows = rows_below_heading(room);
    let columns = entries.len().div_ceil(rows).min((room.width + 1) / (LEAST_COLUMN + 1)).max(1);
    let mut listed = entries[..entries.len().min(columns * rows)].to_vec();
    if let Some(me) = entries[listed.len()..].iter().find(|entry| entry.is_me()) {
        listed.pop();
        listed.push(me);
    }
    let mut tight = Table::new(&listed, TIGHT, 1, 0);
    tight.name_columns = ((room.width + 1) / columns).saturating_sub(tight.width() + 1);
    let mut frame = tight.in_columns(&listed, columns);
    // Rows of spaces cover the game, which would otherwise show around the table.
    frame.rows.resize(room.height, frame::row([(&*" ".repeat(room.width), Style::PLAIN)]));
    frame
}

fn rows_below_heading(room: Size) -> usize {
    room.height.saturating_sub(1).max(1)
}

/// The widths of a table's parts.
struct Table {
    name_columns: usize,
    figures: Vec<(Figure, usize)>,
    gap: usize,
}

impl Table {
    /// The width of a rank and the space after it.
    const RANK: usize = 3;

    fn new(entries: &[&ScoreEntry], figures: &[Figure], gap: usize, name_columns: usize) -> Self {
        let width = |(heading, value): Figure| {
            entries.iter().map(|entry| number(value(entry)).len()).fold(heading.len(), usize::max)
        };
        Self { name_columns, figures: figures.iter().map(|&it| (it, width(it))).collect(), gap }
    }

    fn width(&self) -> usize {
        let figures: usize = self.figures.iter().map(|(_, width)| self.gap + width).sum();
        Self::RANK + self.name_columns + figures
    }

    /// The entries run down each column in turn, and every column has the heading.
    fn in_columns(&self, entries: &[&ScoreEntry], columns: usize) -> Frame {
        let rows = entries.len().div_ceil(columns);
        let gap = frame::row([(&*" ".repeat(self.gap), Style::PLAIN)]);
        let heading = self.row("#", "name", |(heading, _)| heading.into(), KEY);
        let mut frame = Frame { rows: vec![vec![heading; columns].join(&gap[..])] };
        for first in 0..rows {
            let across = entries[first..].iter().step_by(rows).map(|entry| self.entry_row(entry));
            frame.rows.push(across.collect::<Vec<_>>().join(&gap[..]));
        }
        frame
    }

    fn entry_row(&self, entry: &ScoreEntry) -> Row {
        let mut name = name_and_remark(entry);
        if term::width(&name) > self.name_columns {
            name = frame::shortened(&entry.label.text, self.name_columns);
        }
        let style = if entry.is_me() { entry.label.style.standout() } else { entry.label.style };
        let rank = number(entry.rank.map(|rank| rank as i64));
        self.row(&rank, &name, |(_, value)| number(value(entry)), style)
    }

    fn row(&self, rank: &str, name: &str, text: impl Fn(Figure) -> String, style: Style) -> Row {
        let mut line = format!("{rank:>2} {}", frame::fit(name, self.name_columns));
        for &(figure, width) in &self.figures {
            line += &format!("{:>1$}", text(figure), self.gap + width);
        }
        frame::row([(&*line, style)])
    }
}

fn number(value: Option<i64>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

fn name_and_remark(entry: &ScoreEntry) -> String {
    match entry.remark.map(Remark::text) {
        Some(remark) => format!("{} {remark}", entry.label.text),
        None => entry.label.text.clone(),
    }
}
