//! What a command line asks for, with each mode holding only the options that apply to it.

use std::{path::PathBuf, time::Duration};

use super::{bot::Strength, rules::Format, shared::GameName};
use crate::{grid::Size, name::Name};

const DEFAULT_GAME: &str = "default";

pub enum Mode {
    Play(JoinOptions),
    Headless(JoinOptions),
    Bot(JoinOptions),
    /// One of the processes that `--bots` starts. It stays out if `quota` opponents are seated.
    Opponent {
        options: JoinOptions,
        quota: usize,
    },
    Watch(WatchOptions),
    Status {
        game: GameChoice,
        as_json: bool,
    },
    Check {
        map: Option<PathBuf>,
    },
    Generate {
        size: Size,
        seed: u64,
    },
    /// Checks the options and the map, and plays nothing.
    DryRun(JoinOptions),
}

/// `--game` and `--shared`.
#[derive(Clone)]
pub struct GameChoice {
    pub name: Option<String>,
    pub is_shared: bool,
}

impl GameChoice {
    /// The game that the flags name, whatever is running.
    pub fn as_typed(&self) -> GameName {
        let name = self.name.clone().unwrap_or_else(|| DEFAULT_GAME.into());
        GameName { name, is_shared: self.is_shared }
    }
}

pub struct JoinOptions {
    pub game: GameChoice,
    pub name: Option<Name>,
    /// How many opponents to start.
    pub bots: usize,
    pub strength: Strength,
    /// An explicit time between a bot's steps.
    pub pace: Option<Duration>,
    /// For a guest, `bots` counts the opponents who are already in the game.
    pub is_guest: bool,
    // The rest matter only if the game has to be created.
    pub map: Option<PathBuf>,
    pub format: Format,
    pub first_to: Option<u32>,
    pub seed: u64,
}

pub struct WatchOptions {
    pub game: GameChoice,
    /// With `--bots`, the spectator starts them, and the game too if need be.
    pub with_bots: Option<JoinOptions>,
    /// They wanted to play, but every seat was taken.
    pub is_full: bool,
}
