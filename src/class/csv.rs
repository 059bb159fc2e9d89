//! A table for a spreadsheet.

use csv::WriterBuilder;

use crate::plain_text::printable;

/// The first row is the header. No cell becomes a formula, whatever a student has called a folder.
pub fn table<Row>(rows: impl IntoIterator<Item = Row>) -> String
where
    Row: IntoIterator<Item: AsRef<str>>,
{
    let mut builder = WriterBuilder::new();
    let mut writer = builder.flexible(true).from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| as_text(cell.as_ref()));
        writer.write_record(cells).expect("a vector takes anything");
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
        assert_eq!(table(rows), "name,n\n'=1+1,-2.5\n\"Ng, \"\"Al\"\"\",7\na;'@b?,'-x\n");
    }
}
