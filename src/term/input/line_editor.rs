//! One line of text, as it is typed.

use super::Key;
use crate::term::width;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineEditor {
    text: String,
}

impl LineEditor {
    /// Types, pastes or erases. A character after which the line no longer `fits` is dropped.
    ///
    /// Enter and Esc are left to the caller.
    pub fn press(&mut self, key: Key, fits: impl FnOnce(&str) -> bool) {
        match key {
            Key::Char(character) | Key::Pasted(character) => {
                self.text.push(character);
                if !fits(&self.text) {
                    self.text.pop();
                }
            }
            Key::Backspace => _ = self.text.pop(),
            Key::ClearLine => self.text.clear(),
            _ => {}
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The longest end of the line that fits in so many columns.
    pub fn tail(&self, columns: usize) -> &str {
        let mut tails = self.text.char_indices().map(|(start, _)| &self.text[start..]);
        tails.find(|tail| width(tail) <= columns).unwrap_or_default()
    }
}
