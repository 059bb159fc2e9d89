//! The results as a table for people, as JSON and as CSV.

use serde::Serialize;
use serde_json::{Value, json};

use super::{
    contest::SeatResult,
    standings::{Standing, Standings, Versus},
};
use crate::{class::csv, plain_text::printable, ui::width};

/// A mark for each five points, from 0 to 100.
const SCALE: &str = "0        50       100";
const MEANING: &str =
    "A rating is how often the bot finishes ahead of a rival, in percent, ties aside.";

#[rustfmt::skip]
const STANDING_FIELDS: [&str; 11] = [
    "name", "games", "wins", "forfeits", "rating", "uncertainty", "tier", "best_place",
    "worst_place", "too_close_to", "reason",
];
const SEAT_FIELDS: [&str; 8] =
    ["game", "seat", "name", "score", "won", "forfeit", "recording", "log"];

#[derive(Clone, Copy)]
pub enum OutputFormat {
    Table,
    Json,
    Csv,
}

impl OutputFormat {
    pub fn standings(self, standings: &Standings) -> String {
        match self {
            Self::Table => standings_table(standings),
            Self::Json => to_json(standings),
            Self::Csv => {
                let left_out = standings.left_out.iter();
                let left_out =
                    left_out.map(|it| json!({"name": it.name, "games": 0, "reason": it.reason}));
                to_csv(
                    &STANDING_FIELDS,
                    standings.standings.iter().map(|it| json!(it)).chain(left_out),
                )
            }
        }
    }

    /// Who sat where in some games, and how each did.
    pub fn seats(self, seats: &[SeatResult]) -> String {
        let row = |seat: &SeatResult| {
            let score = seat.score.map_or("forfeit".into(), |it| it.to_string());
            [
                seat.name.into(),
                seat.seat.to_string(),
                score,
                if seat.won { "won" } else { "" }.into(),
            ]
        };
        match self {
            Self::Table => columns(["name", "seat", "score", ""], seats.iter().map(row)),
            Self::Json => to_json(&seats),
            Self::Csv => to_csv(&SEAT_FIELDS, seats.iter().map(|it| json!(it))),
        }
    }
}

fn to_json(results: &impl Serialize) -> String {
    serde_json::to_string(results).expect("the results are plain data") + "\n"
}

fn to_csv(fields: &[&str], rows: impl Iterator<Item = Value>) -> String {
    fn cell(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(", "),
            other => other.to_string(),
        }
    }
    let heading = Vec::from_iter(fields.iter().map(|field| field.to_string()));
    let rows = rows.map(|row| fields.iter().map(|field| cell(&row[field])).collect());
    csv::table([heading].into_iter().chain(rows))
}

fn standings_table(standings: &Standings) -> String {
    let heading = ["name", "tier", "place", "games", "wins", "forfeits", "rating", SCALE];
    let rows = standings.standings.iter().map(|row| {
        let Standing { best_place, worst_place, rating, uncertainty, .. } = row;
        let places = format!("{best_place}-{worst_place}");
        [
            row.name.into(),
            row.tier.to_string(),
            if best_place == worst_place { best_place.to_string() } else { places },
            row.games.to_string(),
            row.wins.to_string(),
            row.forfeits.to_string(),
            format!("{rating:.1} +- {uncertainty:4.1}"),
            bar(*rating, *uncertainty),
        ]
    });
    let mut text = columns(heading, rows);
    for left_out in standings.left_out {
        text += &(printable(&format!("{} is left out: {}", left_out.name, left_out.reason)) + "\n");
    }
    if let Some(Versus { name, rivals }) = &standings.versus {
        let rows = rivals.iter().map(|it| {
            [it.name.into(), it.ahead.to_string(), it.tied.to_string(), it.behind.to_string()]
        });
        text += &format!(
            "\n{}",
            columns([&format!("{name} against"), "ahead", "tied", "behind"], rows)
        );
    }
    let plural = if standings.games == 1 { "" } else { "s" };
    format!("{text}\n{MEANING}\n{} game{plural}, with --seed {}\n", standings.games, standings.seed)
}

fn bar(rating: f64, uncertainty: f64) -> String {
    let column = |percent: f64| (percent / 100.0 * (SCALE.len() - 1) as f64).round() as usize;
    let interval = column(rating - uncertainty)..=column(rating + uncertainty);
    let mark = |at| match at {
        _ if at == column(rating) => 'o',
        _ if interval.contains(&at) => '-',
        _ => ' ',
    };
    (0..SCALE.len()).map(mark).collect()
}

/// The first column holds names, and is aligned left. The others are aligned right.
fn columns<const N: usize>(heading: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = [heading.map(String::from)].into_iter().chain(rows);
    let rows = Vec::from_iter(rows.map(|row| row.map(|cell| printable(&cell))));
    let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max();
    let widths = Vec::from_iter((0..N).flat_map(widest));
    let line = |row: &[String; N]| {
        let mut line = row[0].clone() + &" ".repeat(widths[0] - width(&row[0]));
        line.extend(
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")),
        );
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
