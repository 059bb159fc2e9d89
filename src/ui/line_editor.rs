//! One line of text, as it is typed.
//!
//! It moves by and erases graphemes, which are what a reader takes for one character: a flag, or a
//! letter with its accents.

use unicode_segmentation::UnicodeSegmentation;

use super::{Key, clip, tail, width};
use crate::grid::Dir;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineEditor {
    text: String,
    /// The number of bytes before the cursor.
    cursor: usize,
}

impl LineEditor {
    /// Types, pastes, moves or erases. A character with which the line no longer `fits` is dropped.
    ///
    /// Enter and Esc are left to the caller.
    pub fn press(&mut self, key: Key, fits: impl FnOnce(&str) -> bool) {
        match key {
            Key::Char(character) | Key::Pasted(character) => self.insert(character, fits),
            Key::Arrow(Dir::Left) => self.cursor = self.previous_grapheme(),
            Key::Arrow(Dir::Right) => self.cursor = self.next_grapheme(),
            Key::Home => self.cursor = 0,
            Key::End => self.cursor = self.text.len(),
            Key::Backspace => self.erase(self.previous_grapheme(), self.cursor),
            Key::Delete => self.erase(self.cursor, self.next_grapheme()),
            Key::EraseWord => self.erase(self.previous_word(), self.cursor),
            Key::ClearLine => self.erase(0, self.text.len()),
            _ => {}
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    pub fn after_cursor(&self) -> &str {
        &self.text[self.cursor..]
    }

    /// As much of the text before and after the cursor as fits in so many columns. When both are
    /// long, what follows the cursor gets a third of them.
    pub fn visible(&self, columns: usize) -> (&str, &str) {
        let reserved = width(clip(self.after_cursor(), columns.div_ceil(3)));
        let before = tail(self.before_cursor(), columns - reserved);
        (before, clip(self.after_cursor(), columns - width(before)))
    }

    fn insert(&mut self, character: char, fits: impl FnOnce(&str) -> bool) {
        self.text.insert(self.cursor, character);
        if fits(&self.text) {
            self.cursor += character.len_utf8();
        } else {
            self.text.remove(self.cursor);
        }
    }

    fn erase(&mut self, start: usize, end: usize) {
        self.text.replace_range(start..end, "");
        self.cursor = start;
    }

    fn previous_grapheme(&self) -> usize {
        self.cursor - self.before_cursor().graphemes(true).next_back().map_or(0, str::len)
    }

    fn next_grapheme(&self) -> usize {
        self.cursor + self.after_cursor().graphemes(true).next().map_or(0, str::len)
    }

    /// As in a shell, a word is whatever stands between spaces.
    fn previous_word(&self) -> usize {
        self.before_cursor().trim_end().trim_end_matches(|it: char| !it.is_whitespace()).len()
    }
}
