//! Which of the two games, for the programs and the files that serve both.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
pub enum Game {
    Goldchase,
    Mazewar,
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
