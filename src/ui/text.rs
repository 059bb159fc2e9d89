//! Measures text in screen columns, as ncurses does.

use std::iter;

use crate::{
    locale::{self, Charset},
    plain_text::is_control,
};

impl Charset {
    /// Text of the same width, with `?` for control characters and for what cannot be drawn.
    pub fn render(self, text: &str) -> String {
        let mut rendered = String::with_capacity(text.len());
        for character in text.chars() {
            match drawn_columns(character) {
                Some(_) if self == Self::Unicode || character.is_ascii() => {
                    rendered.push(character);
                }
                columns => rendered.extend(iter::repeat_n('?', columns.unwrap_or(1))),
            }
        }
        rendered
    }
}

/// `None` for a character that must be replaced.
#[inline]
fn drawn_columns(character: char) -> Option<usize> {
    match character {
        // ASCII, and the lines and blocks that pictures are made of, need no look-up.
        ' '..='~' | '\u{2500}'..='\u{259f}' => Some(1),
        _ if is_control(character) => None,
        _ => locale::columns(character),
    }
}

#[inline]
pub fn columns(character: char) -> usize {
    drawn_columns(character).unwrap_or(1)
}

pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(columns).sum() }
}

/// The longest start of the text that fits in so many columns.
pub fn clip(text: &str, room: usize) -> &str {
    let mut used = 0;
    let overflow = text.char_indices().find(|&(_, character)| {
        used += columns(character);
        used > room
    });
    overflow.map_or(text, |(end, _)| &text[..end])
}

/// The longest end of the text that fits in so many columns.
pub fn tail(text: &str, columns: usize) -> &str {
    let mut tails = text.char_indices().map(|(start, _)| &text[start..]);
    tails.find(|tail| width(tail) <= columns).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stand_ins_keep_the_width() {
        let text = "é金e\u{301}\t\u{202e}";
        assert_eq!(Charset::Ascii.render(text), "???e??");
        assert_eq!(Charset::Unicode.render(text), "é金e\u{301}??");
        assert_eq!(width(text), 6);
    }

    #[test]
    #[cfg(target_env = "gnu")]
    fn spacing_vowel_signs_and_soft_hyphens_take_a_column() {
        assert_eq!(["বাংলা", "கா", "\u{ad}"].map(width), [5, 2, 1]);
    }

    #[test]
    fn clipping_never_splits_a_wide_character() {
        assert_eq!(clip("a金b", 2), "a");
        assert_eq!(clip("a金b", 3), "a金");
        assert_eq!(clip("a金b", 9), "a金b");
        assert_eq!([tail("a金b", 2), tail("a金b", 3)], ["b", "金b"]);
    }
}
