//! The results as a table for people, as JSON and as CSV.

use serde::Serialize;
use serde_json::{Value, json};

use super::{
    admission::LeftOut,
    contest::SeatResult,
    standings::{Standing, Standings, Versus},
};
use crate::{
    class::table::{self, columns},
    plain_text::printable,
};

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
                let row = |it: &LeftOut| json!({"name": it.name, "games": 0, "reason": it.reason});
                let rows = standings.standings.iter().map(|it| json!(it));
                to_csv(&STANDING_FIELDS, rows.chain(standings.left_out.iter().map(row)))
            }
        }
    }

    /// Who sat where in some games, and how each did.
    pub fn seats(self, seats: &[SeatResult]) -> String {
        let row = |seat: &SeatResult| {
            let score = seat.score.map_or("forfeit".into(), |it| it.to_string());
            let remark = if seat.won { "won" } else { "" };
            [seat.name.into(), seat.seat.to_string(), score, remark.into()]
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
    table::csv([heading].into_iter().chain(rows))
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
    for left_out in &standings.left_out {
        text += &(printable(&format!("{} is left out: {}", left_out.name, left_out.reason)) + "\n");
    }
    if let Some(Versus { name, rivals }) = &standings.versus {
        let rows = rivals.iter().map(|it| {
            let [ahead, tied, behind] = [it.ahead, it.tied, it.behind].map(|it| it.to_string());
            [it.name.into(), ahead, tied, behind, String::new()]
        });
        let heading = [&format!("{name} against"), "ahead", "tied", "behind", ""];
        text += &format!("\n{}", columns(heading, rows));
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
