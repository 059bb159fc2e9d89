//! How well the built-in opponents play, in either game.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    Easy,
    #[default]
    Medium,
    Hard,
    Expert,
}

impl Strength {
    /// The weakest is first.
    pub const ALL: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];
    /// As users type them, in the order of [`Self::ALL`].
    pub const NAMES: [&'static str; 4] = ["easy", "medium", "hard", "expert"];
}

impl fmt::Display for Strength {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(Self::NAMES[*self as usize])
    }
}
