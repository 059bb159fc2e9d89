//! The standings as people read them.

use std::fmt;

use super::standings::{Standing, Standings};
use crate::term;

/// A mark for each five points of the scale, from 0 to 100.
const BAR_COLUMNS: usize = 21;

impl fmt::Display for Standings<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let scale = "0        50       100";
        let heading = ["name", "tier", "place", "games", "wins", "forfeits", "rating", scale];
        let rows = self.standings.iter().map(|row| {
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
        write_columns(out, heading, rows)?;
        writeln!(
            out,
            "\nA rating is how often the bot finishes ahead of a rival, in percent, ties aside."
        )?;
        let plural = if self.games == 1 { "" } else { "s" };
        writeln!(out, "{} game{plural}, with --seed {}", self.games, self.seed)
    }
}

fn bar(rating: f64, uncertainty: f64) -> String {
    let column = |percent: f64| (percent / 100.0 * (BAR_COLUMNS - 1) as f64).round() as usize;
    let interval = column(rating - uncertainty)..=column(rating + uncertainty);
    let mark = |at| match at {
        _ if at == column(rating) => 'o',
        _ if interval.contains(&at) => '-',
        _ => ' ',
    };
    (0..BAR_COLUMNS).map(mark).collect()
}

/// The first column is aligned left, and the others right.
fn write_columns<const N: usize>(
    out: &mut fmt::Formatter,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let rows = Vec::from_iter([heading.map(String::from)].into_iter().chain(rows));
    let widest = |column: usize| rows.iter().map(|row| term::width(&row[column])).max();
    let widths = Vec::from_iter((0..N).flat_map(widest));
    for row in &rows {
        let mut line = row[0].clone() + &" ".repeat(widths[0] - term::width(&row[0]));
        line.extend(
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")),
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
