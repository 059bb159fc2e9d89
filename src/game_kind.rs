//! Which of the two games, for the programs and the files that serve both.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Each has the number that stands for it in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
pub enum Game {
    Goldchase = 1,
    Mazewar = 2,
}

impl Game {
    pub const ALL: [Self; 2] = [Self::Goldchase, Self::Mazewar];

    pub fn program(self) -> &'static str {
        match self {
            Self::Goldchase => "goldchase",
            Self::Mazewar => "mazewar",
        }
    }
}
