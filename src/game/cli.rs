//! The command line.

use std::{env, path::PathBuf, time::Duration};

use clap::{ArgGroup, Parser, value_parser};

use super::{generate::MIN_SIDE, player::Player, shared::valid_name};
use crate::{
    grid::{MAX_SIDE, Size},
    manual,
};

const HOW_TO_PLAY: &str = "\
How to play:
  You are the digit that the status line names. Every G looks like gold,
  but only one is real. Step on each to find out, then carry the real one
  off the edge of the map, through a gap in the outer wall.

  h j k l, arrows   Move left, down, up, right
  space             Dismiss a notice
  m, b              Send a message to one player, or to all; Esc cancels
  Q                 Quit; real gold that you carry stays where you stood

Examples:
  goldchase                       Play; run it in more terminals to join
  goldchase --bots 2              Race two bots, round after round
  goldchase --shared --game lab   Play with other users of this machine
  goldchase --generate 78x21 > mymap.txt";

/// Up to five players race through one maze to find the real gold and escape with it.
/// The first to start creates the game, and the others join it.
#[derive(Debug, Parser)]
#[command(name = "goldchase", version, after_help = HOW_TO_PLAY)]
#[command(group = ArgGroup::new("robots"))]
#[command(group = ArgGroup::new("aside").conflicts_with_all(["robots", "rounds", "pace"]))]
pub struct Cli {
    /// A map file, or a built-in map: mine, castle or caverns. A joiner needs none
    /// [default: ./mymap.txt if there is one, else mine]
    #[arg(conflicts_with_all = ["watch", "status", "generate"])]
    pub(super) map: Option<PathBuf>,

    /// Keep this game apart from others [default: default]
    #[arg(long, value_name = "NAME", value_parser = valid_name, help_heading = "Which game")]
    pub(super) game: Option<String>,
    /// Let other users of this machine join by the game's name
    #[arg(long, help_heading = "Which game")]
    pub(super) shared: bool,

    /// Play on after a win: everyone is told, fresh gold is hidden, wins are tallied
    #[arg(long, help_heading = "A new game")]
    pub(super) rounds: bool,
    /// Repeat the placement of gold and players, or a generated map
    #[arg(long, value_name = "N", help_heading = "A new game")]
    #[arg(conflicts_with_all = ["watch", "status", "check"])]
    pub(super) seed: Option<u64>,

    /// Add N opponents, who leave with the last human; implies --rounds
    #[arg(long, value_name = "N", group = "robots", help_heading = "Bots")]
    #[arg(value_parser = value_parser!(u8).range(1..=Player::COUNT as i64 - 1))]
    pub(super) bots: Option<u8>,
    /// Play one game as a bot, with no terminal; exits 0 if it wins and 1 if not
    #[arg(long, group = "robots", help_heading = "Bots")]
    pub(super) bot: bool,
    /// Milliseconds between a bot's steps; 0 is flat out
    #[arg(long, value_name = "MS", default_value_t = 250, help_heading = "Bots")]
    #[arg(requires = "robots")]
    pace: u32,

    /// Show the running game without taking a seat
    #[arg(long, group = "aside", help_heading = "Looking on")]
    pub(super) watch: bool,
    /// List the running games and their players
    #[arg(long, group = "aside", help_heading = "Looking on")]
    pub(super) status: bool,
    /// Print --status as JSON
    #[arg(long, requires = "status", help_heading = "Looking on")]
    #[arg(conflicts_with_all = ["map", "robots", "rounds", "seed", "watch", "check", "generate"])]
    pub(super) json: bool,

    /// Print MAP as it would be played, with warnings on standard error
    #[arg(long, group = "aside", conflicts_with_all = ["game", "shared"], help_heading = "Maps")]
    pub(super) check: bool,
    /// Print a random map of this many columns and rows
    #[arg(long, value_name = "WxH", value_parser = map_size, help_heading = "Maps")]
    #[arg(group = "aside", conflicts_with_all = ["game", "shared"])]
    pub(super) generate: Option<Size>,
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        manual::parse_or_exit(env::args_os())
    }

    pub(super) fn pace(&self) -> Duration {
        Duration::from_millis(self.pace.into())
    }

    pub(super) fn seed_or_random(&self) -> u64 {
        self.seed.unwrap_or_else(rand::random)
    }
}

fn map_size(text: &str) -> Result<Size, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (MIN_SIDE..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("give a size such as 78x21, each side {MIN_SIDE} to {MAX_SIDE}"))
}
