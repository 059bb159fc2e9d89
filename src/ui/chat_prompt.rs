//! A line of chat, typed on one row of the screen while the game goes on.

use super::{Hint, Key, LineEditor, Response, frame::Row, input_row, with_hints};
use crate::plain_text::trim;

const HINTS: [Hint; 2] = [Hint::new("Enter", "send", 1), Hint::new("Esc", "cancel", 2)];

#[derive(Clone, Debug)]
pub struct ChatPrompt {
    line: LineEditor,
    fits: fn(&str) -> bool,
}

impl ChatPrompt {
    /// `fits` says whether a line is within the game's limit.
    pub fn new(fits: fn(&str) -> bool) -> Self {
        Self { line: LineEditor::default(), fits }
    }

    /// Enter gives the line, trimmed, unless it is blank.
    pub fn press(&mut self, key: Key) -> Response<String> {
        match (key, trim(self.line.text())) {
            (Key::Mouse(_), _) => Response::Pass,
            (Key::Escape, _) | (Key::Enter, "") => Response::Close,
            (Key::Enter, text) => Response::Done(text.into()),
            _ => {
                self.line.press(key, self.fits);
                Response::Consume
            }
        }
    }

    pub fn row(&self, label: &str, columns: usize) -> Row {
        with_hints(input_row(label, &self.line, columns), &HINTS, columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entered(typing: &str) -> Response<String> {
        let mut prompt = ChatPrompt::new(|text| text.len() <= 4);
        for letter in typing.chars() {
            assert_eq!(prompt.press(Key::Char(letter)), Response::Consume);
        }
        prompt.press(Key::Enter)
    }

    #[test]
    fn a_line_is_limited_and_trimmed_and_a_blank_one_is_not_sent() {
        assert_eq!(entered(" hi there"), Response::Done("hi".into()));
        assert_eq!(entered("  "), Response::Close);
    }
}
