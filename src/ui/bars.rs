//! What can go on the bottom row: hints about the keys, or a line being typed.

use unicode_segmentation::UnicodeSegmentation;

use super::frame::{self, Cell, Row};
use crate::ui::{self, Colour, LineEditor, Style};

/// How a key is written, wherever one is named.
pub const KEY: Style = Style::new(Colour::CYAN, Colour::BLACK).bold();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint {
    pub keys: &'static str,
    pub action: &'static str,
    /// In a narrow terminal the lowest goes first.
    pub priority: u8,
}

impl Hint {
    pub const fn new(keys: &'static str, action: &'static str, priority: u8) -> Self {
        Self { keys, action, priority }
    }
}

/// As many of the hints as fit, in their order.
pub fn key_bar(hints: &[Hint], columns: usize) -> Row {
    const GAP: &str = "  ";
    let width = |hint: &Hint| GAP.len() + ui::width(hint.keys) + 1 + ui::width(hint.action);
    let (mut least, mut used) = (0, hints.iter().map(width).sum::<usize>());
    while used > columns + GAP.len() {
        used -= hints.iter().filter(|hint| hint.priority == least).map(width).sum::<usize>();
        least += 1;
    }
    let mut row = Row::with_capacity(used);
    for hint in hints.iter().filter(|hint| hint.priority >= least) {
        let gap = if row.is_empty() { "" } else { GAP };
        frame::push_text(&mut row, gap, Style::PLAIN);
        frame::push_text(&mut row, hint.keys, KEY);
        row.push(Cell::BLANK);
        frame::push_text(&mut row, hint.action, Style::PLAIN);
    }
    row
}

/// The row, with as many hints as fit at its right-hand end.
pub fn with_hints(mut row: Row, hints: &[Hint], columns: usize) -> Row {
    let room = columns.saturating_sub(frame::width(&row));
    let bar = key_bar(hints, room.saturating_sub(2));
    row.resize(row.len() + room - frame::width(&bar), Cell::BLANK);
    row.extend(bar);
    row
}

/// A prompt, as much of the line as fits, and a block for the cursor.
pub fn input_row(prompt: &str, line: &LineEditor, columns: usize) -> Row {
    let prompt = ui::clip(prompt, columns / 2);
    let (before, after) = line.visible(columns.saturating_sub(ui::width(prompt) + 1));
    let cursor = after.graphemes(true).next();
    frame::row([
        (prompt, KEY),
        (before, Style::PLAIN),
        (cursor.unwrap_or(" "), Style::PLAIN.standout()),
        (&after[cursor.map_or(0, str::len)..], Style::PLAIN),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_needed_hints_go_first() {
        let hints = [Hint::new("h", "go", 2), Hint::new("b", "say", 1), Hint::new("Q", "quit", 3)];
        let bars = [19, 18, 11, 5].map(|columns| frame::text(&key_bar(&hints, columns)));
        assert_eq!(bars, ["h go  b say  Q quit", "h go  Q quit", "Q quit", ""]);
    }

    #[test]
    fn a_long_line_shows_its_end() {
        let shown = |text: &str, columns| {
            let mut line = LineEditor::default();
            text.chars().for_each(|letter| line.press(ui::Key::Char(letter), |_| true));
            frame::text(&input_row("Say: ", &line, columns))
        };
        assert_eq!([shown("hi", 12), shown("one 金 three", 13)], ["Say: hi ", "Say:  three "]);
    }
}
