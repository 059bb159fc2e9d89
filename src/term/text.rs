//! Keeps other people's text plain text, and measures it in screen columns.

use std::{
    ffi::CStr,
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use unicode_width::UnicodeWidthChar;

/// The characters that the terminal can be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    Ascii,
    Unicode,
}

impl Charset {
    #[allow(unsafe_code)]
    pub fn of_locale() -> Self {
        // SAFETY: `nl_langinfo` always returns a C string, and we are done with it at once.
        let codeset = unsafe { CStr::from_ptr(libc::nl_langinfo(libc::CODESET)) };
        if codeset == c"UTF-8" { Self::Unicode } else { Self::Ascii }
    }

    /// [`printable`] text of the same width, with `?` for what the charset lacks.
    pub fn render(self, text: &str) -> String {
        let text = printable(text);
        match self {
            Self::Unicode => text,
            Self::Ascii => text
                .chars()
                .flat_map(|it| {
                    [if it.is_ascii() { it } else { '?' }; 2].into_iter().take(columns(it))
                })
                .collect(),
        }
    }
}

/// The text with `?` for each character that would steer the terminal instead of showing.
pub fn printable(text: &str) -> String {
    text.chars().map(|it| if steers(it) { '?' } else { it }).collect()
}

/// Controls, line separators, and the marks that reorder the text around them.
fn steers(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn columns(character: char) -> usize {
    if steers(character) { 1 } else { character.width().unwrap_or(1) }
}

pub fn width(text: &str) -> usize {
    text.chars().map(columns).sum()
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

/// Prints a line on standard error. Unlike `eprintln!`, it survives a closed terminal.
pub fn warn(program: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{program}: {}", printable(&message.to_string()));
}

/// How a program ends: with its own status, or with its error and status 1.
pub fn report(program: &str, outcome: Result<ExitCode, impl Display>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        warn(program, error);
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_lose_their_power() {
        assert_eq!(printable("a\x1b[2J\0\u{9b}\u{202e}é%s"), "a?[2J???é%s");
    }

    #[test]
    fn ascii_stand_ins_keep_the_width() {
        let text = "é金e\u{301}\t";
        assert_eq!(Charset::Ascii.render(text), "???e?");
        assert_eq!(width(text), 5);
    }

    #[test]
    fn clipping_never_splits_a_wide_character() {
        assert_eq!(clip("a金b", 2), "a");
        assert_eq!(clip("a金b", 3), "a金");
        assert_eq!(clip("a金b", 9), "a金b");
    }
}
