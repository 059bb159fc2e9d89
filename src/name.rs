//! A player's name, in either game.

use std::{env, fmt, str::FromStr, sync::Arc};

use nix::unistd::{User, getuid};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use unicode_segmentation::UnicodeSegmentation;

use crate::plain_text;

/// Short text that is harmless on a terminal. Two players may have the same name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(Arc<str>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadName {
    #[error("a name takes 1 to {} bytes, not {}", Name::MAX_BYTES, .0)]
    Length(usize),
    #[error("a name cannot hold the control character U+{:04X}", u32::from(*.0))]
    Control(char),
    #[error("a name must be UTF-8 text")]
    Encoding,
}

impl Name {
    pub const MAX_BYTES: usize = 32;

    /// Such as `bot3`, for a player that nobody named.
    pub fn numbered(stem: &'static str, number: usize) -> Self {
        format!("{stem}{number}").parse().expect("the stem is short and plain")
    }

    /// The user's login name, unless there is none or it is no valid name.
    pub fn login() -> Option<Self> {
        let account = || Some(User::from_uid(getuid()).ok()??.name);
        env::var("LOGNAME").or_else(|_| env::var("USER")).ok().or_else(account)?.parse().ok()
    }

    /// A name exactly as another program sent it. Unlike `parse`, this mends nothing.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BadName> {
        let text = str::from_utf8(bytes).map_err(|_| BadName::Encoding)?;
        if !(1..=Self::MAX_BYTES).contains(&text.len()) {
            return Err(BadName::Length(text.len()));
        }
        match text.chars().find(|&letter| plain_text::is_control(letter)) {
            Some(letter) => Err(BadName::Control(letter)),
            None => Ok(Self(text.into())),
        }
    }

    /// Whether the two differ only in case, as when a phone's keyboard adds a capital.
    #[cfg(feature = "mazehost")]
    pub fn matches(&self, other: &Self) -> bool {
        self.0.to_lowercase() == other.0.to_lowercase()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = BadName;

    /// A name as a person gave it. It is trimmed, and shortened if it is too long.
    fn from_str(text: &str) -> Result<Self, BadName> {
        Self::from_bytes(shorten(plain_text::trim(text)).trim_end().as_bytes())
    }
}

/// The graphemes that fit in a name. If even the first does not, it is cut between its characters.
fn shorten(text: &str) -> &str {
    let graphemes = text.grapheme_indices(true).map(|(start, it)| start + it.len());
    let characters = text.char_indices().map(|(start, it)| start + it.len_utf8());
    let fits = |end: &usize| *end <= Name::MAX_BYTES;
    let end = graphemes.take_while(fits).last().or_else(|| characters.take_while(fits).last());
    &text[..end.unwrap_or(0)]
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(String::deserialize(deserializer)?.as_bytes()).map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_any_short_plain_text() {
        for text in ["ann", "Zoë", "鼠", "%s%n", "two words", &"x".repeat(32)] {
            assert_eq!(text.parse::<Name>().unwrap().as_str(), text);
        }
        assert_eq!(" \t".parse::<Name>(), Err(BadName::Length(0)));
    }

    #[test]
    fn a_given_name_is_trimmed_and_shortened_at_a_whole_character() {
        let stem = "x".repeat(27);
        for (given, kept) in [
            ("\u{feff} ann\r\n", "ann"),
            ("lantern.keeper@students.example.org", "lantern.keeper@students.example."),
            ("Повелитель лабиринта", "Повелитель лабир"),
            (&format!("{stem}🇳🇿"), &stem),
            (&format!("{stem}    e\u{301}"), &stem),
            (&format!("e{}", "\u{301}".repeat(40)), &format!("e{}", "\u{301}".repeat(15))),
        ] {
            assert_eq!(given.parse::<Name>().unwrap().as_str(), kept);
        }
    }

    #[test]
    fn a_received_name_is_taken_as_it_is_or_refused() {
        assert_eq!(Name::from_bytes(b" ann ").unwrap().as_str(), " ann ");
        assert_eq!(Name::from_bytes(&[b'x'; 33]), Err(BadName::Length(33)));
        assert_eq!(Name::from_bytes(b"\xff"), Err(BadName::Encoding));
    }

    #[test]
    fn a_name_cannot_control_a_terminal() {
        for letter in ['\0', '\n', '\x1b', '\x7f', '\u{9b}', '\u{202e}'] {
            assert_eq!(format!("a{letter}b").parse::<Name>(), Err(BadName::Control(letter)));
        }
    }
}
