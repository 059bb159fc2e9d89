//! What a table plays, and the choices that its form offers.

use std::{fmt, ops::RangeInclusive, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{game::rules::Seat, game_kind::Game, strength::Strength};

/// A map of Gold Chase or a maze of Mazewar. In any list, a game's first is its default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Board {
    pub game: Game,
    /// No other board of its game has it.
    pub name: String,
    /// As the game takes it: a file, or the name of a built-in board.
    #[serde(skip)]
    pub path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableSettings {
    pub game: Game,
    /// A [`Board::name`].
    pub board: String,
    pub bots: u8,
    pub strength: Strength,
    /// The value of Gold Chase's `--first-to`, or of Mazewar's `--match`.
    pub length: Option<String>,
    pub has_teams: bool,
}

impl Game {
    pub fn bot_counts(self) -> RangeInclusive<u8> {
        match self {
            Self::Goldchase => 0..=Seat::COUNT as u8 - 1,
            Self::Mazewar => 0..=9,
        }
    }

    pub fn lengths(self) -> [&'static str; 6] {
        match self {
            Self::Goldchase => ["1", "2", "3", "5", "7", "10"],
            Self::Mazewar => ["30s", "1m", "2m", "3m", "5m", "10m"],
        }
    }

    pub fn board_names(self, boards: &[Board]) -> impl Iterator<Item = &str> {
        boards.iter().filter(move |board| board.game == self).map(|board| board.name.as_str())
    }
}

impl fmt::Display for Game {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Goldchase => "Gold Chase",
            Self::Mazewar => "Mazewar",
        })
    }
}

impl TableSettings {
    /// What `g` and `m` start, and what the form begins with.
    pub fn usual(game: Game, boards: &[Board]) -> Self {
        Self {
            game,
            board: game.board_names(boards).next().unwrap_or_default().into(),
            bots: 2,
            strength: Strength::default(),
            length: Some(if game == Game::Goldchase { "3" } else { "5m" }.into()),
            has_teams: false,
        }
    }

    /// Whether the form could have given these.
    pub fn is_offered(&self, boards: &[Board]) -> bool {
        self.game.board_names(boards).any(|name| name == self.board)
            && self.game.bot_counts().contains(&self.bots)
            && self.length.as_deref().is_some_and(|it| self.game.lengths().contains(&it))
    }

    /// Such as "first to 3" or "5m matches".
    pub fn describe_length(&self) -> Option<String> {
        self.length.as_ref().map(|length| match self.game {
            Game::Goldchase => format!("first to {length}"),
            Game::Mazewar => format!("{length} matches"),
        })
    }
}

/// Such as "mine, first to 3, 2 medium bots".
impl fmt::Display for TableSettings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.board)?;
        if let Some(length) = self.describe_length() {
            write!(out, ", {length}{}", if self.has_teams { " in teams" } else { "" })?;
        }
        match self.bots {
            0 => write!(out, ", no bots"),
            1 => write!(out, ", 1 {} bot", self.strength),
            count => write!(out, ", {count} {} bots", self.strength),
        }
    }
}
