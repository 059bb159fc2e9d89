//! Breaks text into lines of a given width.

use super::frame::{self, Cell, Row};
use crate::ui::clip;

/// Breaks at newlines, then at spaces, and inside a word only when it is too long for a line.
pub fn wrap(text: &str, columns: usize) -> impl Iterator<Item = &str> {
    text.lines().flat_map(move |line| {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let (first, remainder) = split(rest?, columns);
            rest = Some(remainder).filter(|it| !it.is_empty());
            Some(first)
        })
    })
}

/// [`wrap`] for one line of styled text.
pub fn wrap_row(row: &[Cell], columns: usize) -> Vec<Row> {
    let text = frame::text(row);
    let (mut rest, mut cells, mut rows) = (text.as_str(), row, Vec::new());
    while !rest.is_empty() {
        let (line, remainder) = split(rest, columns);
        rows.push(cells[..line.chars().count()].to_vec());
        cells = &cells[cells.len() - remainder.chars().count()..];
        rest = remainder;
    }
    rows
}

/// The first line, and what remains after the spaces at the break.
fn split(line: &str, columns: usize) -> (&str, &str) {
    let fitting = clip(line, columns);
    let rest = &line[fitting.len()..];
    let end = match (rest.chars().next(), fitting.rfind(' ')) {
        (None | Some(' '), _) => fitting.len(),
        (_, Some(space)) if space > 0 => space,
        (Some(too_wide), _) if fitting.is_empty() => too_wide.len_utf8(),
        _ => fitting.len(),
    };
    (&line[..end], line[end..].trim_start_matches(' '))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::Style;

    fn wrapped(text: &str, columns: usize) -> Vec<&str> {
        wrap(text, columns).collect()
    }

    #[test]
    fn text_that_fits_is_untouched() {
        assert_eq!(wrapped(" two words ", 11), [" two words "]);
    }

    #[test]
    fn lines_break_at_spaces_and_newlines() {
        assert_eq!(wrapped("one two three\n\nfour\n", 7), ["one two", "three", "", "four"]);
    }

    #[test]
    fn styles_stay_with_their_words() {
        let bold = Style::PLAIN.bold();
        let row = frame::row([("é met ", Style::PLAIN), ("金 bob", bold)]);
        let first = frame::row([("é met ", Style::PLAIN), ("金", bold)]);
        assert_eq!(wrap_row(&row, 9), [first, frame::styled("bob", bold)]);
    }

    #[test]
    fn a_long_word_is_cut() {
        assert_eq!(wrapped("a bcdefgh", 4), ["a", "bcde", "fgh"]);
        assert_eq!(wrapped("金金", 1), ["金", "金"]);
    }
}
