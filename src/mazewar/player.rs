//! What tells players apart: an id for programs, and a name for people.

use std::fmt;

pub use crate::name::{BadName, Name};

/// Drawn at random by each run of the program, so a restarted player is a new one. Never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

impl Id {
    /// Stands where no player is meant.
    pub const NOBODY: Self = Self(0);
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:08x}", self.0)
    }
}
