//! Reads rows of asterisks and spaces, as editors really save them.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{FLOOR, Grid, Size, WALL};

/// The most rows, and the most columns, that a grid may have.
pub const MAX_SIDE: usize = 1000;

/// Twice what the largest grid takes in UTF-16, which leaves room for stray spaces.
const MAX_FILE_BYTES: usize = 4 * MAX_SIDE * MAX_SIDE;

/// Why a file holds no grid. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("the file is too large: the limit is {MAX_SIDE}x{MAX_SIDE} cells")]
    TooLarge,
    #[error("line {line}: too many rows: the limit is {MAX_SIDE}x{MAX_SIDE} cells")]
    TooTall { line: usize },
    #[error("line {line}: {width} columns are too many: the limit is {MAX_SIDE}x{MAX_SIDE} cells")]
    TooWide { line: usize, width: usize },
    #[error("line {line}, column {column}: found {}, but rows hold only '*' and spaces", describe(*.found))]
    Stray { line: usize, column: usize, found: char },
    #[error("there are no rows of '*' and spaces")]
    NoRows,
}

fn describe(stray: char) -> String {
    match stray {
        '\t' => "a tab".into(),
        char::REPLACEMENT_CHARACTER => "bytes that are not UTF-8 text".into(),
        _ if stray.is_ascii() => format!("{stray:?}"),
        _ => format!("{stray:?} (U+{:04X})", u32::from(stray)),
    }
}

/// A change that made ragged rows into a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adjustment {
    line: usize,
    from: usize,
    to: usize,
}

impl fmt::Display for Adjustment {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { line, from, to } = self;
        let change = if from < to { "padded with floor" } else { "trailing spaces trimmed" };
        write!(out, "line {line}: {change}, from {from} to {to} columns")
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, ParseError> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ParseError::TooLarge);
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Each line with its number, as an editor counts them. A line ends in LF, CRLF or a lone CR.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')))
}

impl Grid {
    /// Rows of equal length are taken as they are. Otherwise the rightmost wall sets the width.
    pub fn parse<'text>(
        lines: impl Iterator<Item = (usize, &'text str)> + Clone,
    ) -> Result<(Self, Vec<Adjustment>), ParseError> {
        Self::parse_rows(lines, None)
    }

    /// Like [`Self::parse`], for a grid whose width is known. Spaces beyond that width are trimmed,
    /// even if every row has them. A wall beyond it is kept, so the caller must check the size.
    pub fn parse_with_width<'text>(
        lines: impl Iterator<Item = (usize, &'text str)> + Clone,
        width: usize,
    ) -> Result<(Self, Vec<Adjustment>), ParseError> {
        Self::parse_rows(lines, Some(width))
    }

    fn parse_rows<'text>(
        lines: impl Iterator<Item = (usize, &'text str)> + Clone,
        known_width: Option<usize>,
    ) -> Result<(Self, Vec<Adjustment>), ParseError> {
        lines.clone().try_for_each(reject_strays)?;
        let wall_width = lines.clone().filter_map(|(_, row)| Some(row.rfind(WALL)? + 1)).max();
        let rows = without_margins(lines, wall_width)?;

        let longest = rows.iter().map(|(_, row)| row.len()).max().ok_or(ParseError::NoRows)?;
        let is_ragged = rows.iter().any(|(_, row)| row.len() != longest);
        let width = match known_width {
            Some(known) if wall_width <= Some(known) && known <= longest => known,
            _ => wall_width.filter(|_| is_ragged).unwrap_or(longest),
        };
        if let Some(&(line, _)) = rows.iter().find(|(_, row)| row.len().min(width) > MAX_SIDE) {
            return Err(ParseError::TooWide { line, width });
        }

        let grid = Self::from_fn(Size::new(width, rows.len()), |pos| {
            rows[pos.y].1.as_bytes().get(pos.x) == Some(&(WALL as u8))
        });
        let adjustments = rows
            .iter()
            .filter(|(_, row)| row.len() != width)
            .map(|&(line, row)| Adjustment { line, from: row.len(), to: width });
        Ok((grid, adjustments.collect()))
    }
}

fn reject_strays((line, row): (usize, &str)) -> Result<(), ParseError> {
    match (1..).zip(row.chars()).find(|&(_, found)| found != WALL && found != FLOOR) {
        Some((column, found)) => Err(ParseError::Stray { line, column, found }),
        None => Ok(()),
    }
}

/// Drops the blank lines above and below. One exactly as wide as the others is a row of floor.
fn without_margins<'text>(
    lines: impl Iterator<Item = (usize, &'text str)> + Clone,
    wall_width: Option<usize>,
) -> Result<Vec<(usize, &'text str)>, ParseError> {
    let walled = lines.clone().filter(|(_, row)| row.contains(WALL));
    let widths = [wall_width, walled.map(|(_, row)| row.len()).max()];
    let is_row = |&(_, row): &(usize, &str)| match wall_width {
        Some(_) => row.contains(WALL) || widths.contains(&Some(row.len())),
        None => !row.is_empty(),
    };
    let (last, _) = lines.clone().filter(is_row).last().ok_or(ParseError::NoRows)?;
    let mut rows = lines.skip_while(|line| !is_row(line)).take_while(|&(line, _)| line <= last);
    let kept = rows.by_ref().take(MAX_SIDE).collect();
    match rows.next() {
        Some((line, _)) => Err(ParseError::TooTall { line }),
        None => Ok(kept),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<(String, Vec<String>), String> {
        let (grid, changes) =
            Grid::parse(numbered_lines(text)).map_err(|error| error.to_string())?;
        Ok((grid.to_string(), changes.iter().map(Adjustment::to_string).collect()))
    }

    #[test]
    fn equal_rows_keep_their_trailing_floor() {
        let text = "    \n**  \n*   \n    \n";
        assert_eq!(parse(text), Ok((text.into(), vec![])));
    }

    #[test]
    fn ragged_rows_end_at_the_rightmost_wall() {
        let (grid, changes) = parse("****  \n*\n\n****").unwrap();
        assert_eq!(grid, "****\n*   \n    \n****\n");
        assert_eq!(changes[0], "line 1: trailing spaces trimmed, from 6 to 4 columns");
        assert_eq!(changes[1], "line 2: padded with floor, from 1 to 4 columns");
        assert_eq!(changes.len(), 3);
    }

    #[test]
    fn every_kind_of_line_end_reads_the_same() {
        for end in ["\n", "\r\n", "\r", "\r\r\n"] {
            assert_eq!(parse(&"* *\n***\n".replace('\n', end)), Ok(("* *\n***\n".into(), vec![])));
            assert!(parse(&format!("*{end}x")).unwrap_err().starts_with("line 2, column 1"));
        }
    }

    #[test]
    fn a_known_width_trims_spaces_but_not_walls() {
        let parse = |text| Grid::parse_with_width(numbered_lines(text), 3).unwrap().0.to_string();
        assert_eq!(parse("*** \n* * \n"), "***\n* *\n");
        assert_eq!(parse("**   \n*   \n"), "** \n*  \n");
        assert_eq!(parse("****\n*   \n"), "****\n*   \n");
        assert_eq!(parse("**\n* \n"), "**\n* \n");
    }

    #[test]
    fn blank_lines_around_the_rows_are_not_rows() {
        assert_eq!(parse("\n \n* *\n***\n\n      \n"), Ok(("* *\n***\n".into(), vec![])));
        assert_eq!(parse("\n\n"), Err(ParseError::NoRows.to_string()));
    }

    #[test]
    fn a_stray_character_is_located_and_named_harmlessly() {
        assert!(parse("***\n*\t*").unwrap_err().starts_with("line 2, column 2: found a tab"));
        assert!(parse("*\u{a0}").unwrap_err().contains("U+00A0"));
        assert!(!parse("\x1b[2J").unwrap_err().contains('\x1b'));
    }

    #[test]
    fn the_limit_is_exact() {
        let row = "*".repeat(MAX_SIDE);
        assert!(parse(&row).is_ok());
        assert!(parse(&"*\n".repeat(MAX_SIDE)).is_ok());
        assert!(parse(&format!("*\n{row}*")).unwrap_err().starts_with("line 2: 1001 columns"));
        assert!(parse(&"*\n".repeat(MAX_SIDE + 1)).unwrap_err().starts_with("line 1001"));
    }
}
