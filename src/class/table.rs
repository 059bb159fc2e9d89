//! Results in rows, for people and for a spreadsheet.

use crate::{plain_text::printable, ui::width};

/// Each row has a name, figures and a remark. Only the figures are aligned right.
pub fn columns<const N: usize>(
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows = [heading.map(String::from)].into_iter().chain(rows);
    let rows = Vec::from_iter(rows.map(|row| row.map(|cell| printable(&cell))));
    let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max();
    let widths = Vec::from_iter((0..N - 1).flat_map(widest));
    let line = |row: &[String; N]| {
        let mut line = row[0].clone() + &" ".repeat(widths[0] - width(&row[0]));
        line.extend((1..N - 1).map(|at| format!("  {:>1$}", row[at], widths[at])));
        format!("{line}  {}", row[N - 1]).trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// The first row is the header. No cell becomes a formula, whatever a student has called a folder.
pub fn csv(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| as_text(cell.as_ref()));
        writer.write_record(cells).expect("the rows are equally long");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("a vector takes anything")).into_owned()
}

/// A spreadsheet takes a leading apostrophe to mean text. In many countries it also splits cells at
/// semicolons.
fn as_text(cell: &str) -> String {
    let is_formula =
        |text: &str| text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
    if cell.parse::<f64>().is_ok_and(f64::is_finite) {
        return cell.into();
    }
    let cell = printable(cell);
    let parts = cell.split(';').map(|it| format!("{}{it}", if is_formula(it) { "'" } else { "" }));
    Vec::from_iter(parts).join(";")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        let rows = [["name", "n"], ["=1+1", "-2.5"], ["Ng, \"Al\"", "7"], ["a;@b\n", "-x"]];
        assert_eq!(csv(rows), "name,n\n'=1+1,-2.5\n\"Ng, \"\"Al\"\"\",7\na;'@b?,'-x\n");
    }
}
