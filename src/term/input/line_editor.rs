//! One line of text, as it is typed.

use super::Key;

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
}
