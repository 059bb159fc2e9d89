//! What a command line asks for, with each mode holding only the options that apply to it.

use std::{path::PathBuf, time::Duration};

use super::{rules::Format, shared::GameName};
use crate::{grid::Size, name::Name, run::ReplayOutput, strength::Strength};

const DEFAULT_GAME: &str = "default";

pub enum Mode {
    Play(JoinOptions),
    Headless(JoinOptions),
    Bot(JoinOptions),
    /// One of the processes that `--bots` starts. It stays out if `quota` opponents are in the game.
    Opponent {
        options: JoinOptions,
        quota: usize,
    },
    Watch {
        watching: Watching,
        is_headless: bool,
    },
    Replay {
        path: PathBuf,
        output: ReplayOutput,
    },
    Inspect(GameChoice),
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
    /// They want no seat.
    pub is_watcher: bool,
    // The rest matter only if the game has to be created.
    pub map: Option<PathBuf>,
    pub format: Format,
    pub first_to: Option<u32>,
    pub seed: u64,
}

pub enum Watching {
    /// They only read, and keep no game running.
    Unseen(GameChoice),
    /// A guest, or somebody who brings bots. They can chat, and start the game if need be.
    Listed(JoinOptions),
}
