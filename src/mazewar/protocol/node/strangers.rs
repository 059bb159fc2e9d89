//! Players whom we hear but cannot play with. They are listed, so that nobody is left wondering.

use std::{collections::BTreeMap, time::Instant};

use crate::mazewar::{
    protocol::{DROPPED_AFTER, wire::DecodeError},
    rules::{Id, Maze},
};

const MAX_STRANGERS: usize = 16;

/// A notice about each, with the time at which it is forgotten.
#[derive(Debug, Default)]
pub struct Strangers(BTreeMap<Id, (String, Instant)>);

impl Strangers {
    pub fn note(&mut self, error: &DecodeError, arrived: Instant) {
        let (id, stranger) = match *error {
            DecodeError::OtherMaze { id, leaving: true, .. } => return drop(self.0.remove(&id)),
            DecodeError::OtherMaze { id, fingerprint, .. } => match Maze::name_of(fingerprint) {
                Some(maze) => (id, format!("{error}: {maze}")),
                None => (id, error.to_string()),
            },
            DecodeError::OtherVersion { id, version } => {
                (id, format!("a player uses protocol version {version}"))
            }
            _ => return,
        };
        if self.0.len() < MAX_STRANGERS || self.0.contains_key(&id) {
            self.0.insert(id, (stranger, arrived + DROPPED_AFTER));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.values().map(|(stranger, _)| stranger)
    }

    pub fn expire(&mut self, now: Instant) {
        self.0.retain(|_, &mut (_, until)| now < until);
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.0.values().map(|&(_, until)| until).min()
    }
}
