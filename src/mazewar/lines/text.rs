//! How the game's small values are written in JSON. Each is checked as it is read.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{
    grid::Dir,
    mazewar::{
        rules::{Coat, Id, MatchLength, compass, from_compass},
        view::ChatText,
    },
};

/// As `--list` and `--sniff` print it.
impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::from_str_radix(<&str>::deserialize(deserializer)?, 16).map(Self).map_err(Error::custom)
    }
}

impl<'de> Deserialize<'de> for Coat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(u8::deserialize(deserializer)?).ok_or_else(|| Error::custom("no such coat"))
    }
}

impl Serialize for ChatText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for ChatText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(Error::custom)
    }
}

/// In seconds.
impl<'de> Deserialize<'de> for MatchLength {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = u16::deserialize(deserializer)?;
        Self::from_seconds(seconds).ok_or_else(|| Error::custom("no match has that length"))
    }
}

/// A direction as `n`, `e`, `s` or `w`.
pub fn write_dir<S: Serializer>(dir: &Dir, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_char(compass(*dir))
}

pub fn read_dir<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Dir, D::Error> {
    from_compass(char::deserialize(deserializer)?).ok_or_else(|| Error::custom("no such direction"))
}
