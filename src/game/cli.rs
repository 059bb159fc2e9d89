//! The command line.

use std::{
    env,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{ArgGroup, CommandFactory, Parser, error::ErrorKind, value_parser};

use super::{
    maps::generate::MIN_SIDE,
    options::{GameChoice, JoinOptions, Mode, Watching},
    rules::{Format, Seat},
    shared::valid_name,
};
use crate::{
    grid::{MAX_SIDE, Size},
    manual,
    name::Name,
    run::ReplayOutput,
    strength::Strength,
};

const MAX_BOTS: u8 = Seat::COUNT as u8 - 1;

const HOW_TO_PLAY: &str = "\
How to play:
  Every G looks like gold, but only one is real. Step on each to find out,
  then carry the real one off the map, through a gap in the outer wall.
  h j k l or the arrows move, m and b send messages, ? helps and Q quits.

Examples:
  goldchase                       Play; run it in more terminals to join
  goldchase --chase --bots 3      Steal the gold from three bots";

/// Up to five players race through a maze to find the real gold and escape.
#[derive(Debug, Parser)]
#[command(name = "goldchase", version, after_help = HOW_TO_PLAY)]
#[command(group = ArgGroup::new("mode"), group = ArgGroup::new("robots"))]
#[command(group = ArgGroup::new("playing").multiple(true))]
pub struct Cli {
    /// A file, or mine, castle or caverns [default: mymap.txt, else mine]
    #[arg(conflicts_with_all = ["status", "generate"])]
    map: Option<PathBuf>,

    /// Your name [default: your login name]
    #[arg(long, group = "playing", help_heading = "Joining")]
    name: Option<Name>,
    /// Keep this game apart from others [default: default]
    #[arg(long, value_name = "NAME", value_parser = valid_name, help_heading = "Joining")]
    game: Option<String>,
    /// Let other users of this machine join
    #[arg(long, help_heading = "Joining")]
    shared: bool,
    /// Queue if it is full, and top the bots up to --bots
    #[arg(long, group = "playing", conflicts_with = "bot", help_heading = "Joining")]
    guest: bool,

    /// Play on after a win, and keep score
    #[arg(long, group = "playing", help_heading = "A new game")]
    rounds: bool,
    /// Play rounds in which the real gold can be stolen
    #[arg(long, group = "playing", help_heading = "A new game")]
    chase: bool,
    /// Play matches that end when somebody has won N rounds
    #[arg(long, value_name = "N", group = "playing", help_heading = "A new game")]
    #[arg(value_parser = value_parser!(u32).range(1..=999))]
    first_to: Option<u32>,
    /// Repeat the placements, or a generated map
    #[arg(long, value_name = "N", conflicts_with_all = ["status", "check"])]
    #[arg(help_heading = "A new game")]
    seed: Option<u64>,

    /// Add 1 to 4 opponents; implies --rounds
    #[arg(long, value_name = "N", groups = ["robots", "playing"], help_heading = "Bots")]
    #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_BOTS)))]
    bots: Option<u8>,
    /// easy, medium, hard or expert [default: medium]
    #[arg(long, value_name = "HOW", hide_possible_values = true, help_heading = "Bots")]
    #[arg(group = "playing", requires = "robots")]
    strength: Option<Strength>,
    /// Milliseconds between a bot's steps; 0 is flat out
    #[arg(long, value_name = "MS", group = "playing", requires = "robots", help_heading = "Bots")]
    pace: Option<u32>,
    /// Play one game as a bot; exits 0 if it wins
    #[arg(long, groups = ["mode", "robots"], help_heading = "Bots")]
    bot: bool,
    /// Let a program play: commands in, JSON lines out
    #[arg(long, help_heading = "Bots")]
    #[arg(conflicts_with_all = ["bot", "status", "check", "generate", "inspect"])]
    headless: bool,

    /// Show the game without taking a seat
    #[arg(long, group = "mode", help_heading = "Looking on")]
    watch: bool,
    /// Keep the game in a new file
    #[arg(long, value_name = "FILE", help_heading = "Looking on")]
    #[arg(conflicts_with_all = ["replay", "status", "check", "generate", "inspect", "dry_run"])]
    record: Option<PathBuf>,
    /// Watch a recorded game
    #[arg(long, value_name = "FILE", group = "mode", help_heading = "Looking on")]
    #[arg(conflicts_with_all = ["map", "game", "shared", "playing", "seed"])]
    replay: Option<PathBuf>,
    /// Print --replay as an asciicast, for asciinema
    #[arg(long, requires = "replay", conflicts_with = "headless", help_heading = "Looking on")]
    #[arg(conflicts_with_all = ["map", "game", "shared", "playing", "seed", "record"])]
    #[arg(conflicts_with_all = ["bot", "watch", "inspect", "status", "check", "generate"])]
    cast: bool,
    /// Show the live shared memory, real gold and all
    #[arg(long, group = "mode", help_heading = "Looking on")]
    #[arg(conflicts_with_all = ["map", "playing", "seed"])]
    inspect: bool,
    /// List the running games and their players
    #[arg(long, group = "mode", conflicts_with = "playing", help_heading = "Looking on")]
    status: bool,
    /// Print --status as JSON
    #[arg(long, requires = "status", help_heading = "Looking on")]
    #[arg(conflicts_with_all = ["map", "playing", "seed", "bot", "headless"])]
    #[arg(conflicts_with_all = ["watch", "check", "generate", "inspect", "replay", "record"])]
    json: bool,

    /// Print MAP as it would be played, with warnings
    #[arg(long, group = "mode", conflicts_with_all = ["game", "shared", "playing"])]
    #[arg(help_heading = "Maps")]
    check: bool,
    /// Print a random map of this many columns and rows
    #[arg(long, value_name = "WxH", value_parser = map_size, help_heading = "Maps")]
    #[arg(group = "mode", conflicts_with_all = ["game", "shared", "playing"])]
    generate: Option<Size>,

    /// For `--bots`: be an opponent, unless so many are in the game already
    #[arg(long, hide = true, requires = "bot")]
    opponent: Option<usize>,
    /// For `mazehost`: check the options and the map, and exit
    #[arg(long, hide = true, group = "playing")]
    dry_run: bool,
}

impl manual::CommandLine for Cli {
    const EVERYDAY: &[&str] = &["map", "shared", "chase", "first_to", "bots", "watch"];
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        let cli: Self = manual::parse_or_exit(env::args_os());
        if let Err(why) = cli.check_watch() {
            Self::command().error(ErrorKind::ArgumentConflict, why).exit();
        }
        cli
    }

    pub(super) fn recording(&self) -> Option<&Path> {
        self.record.as_deref()
    }

    pub(super) fn into_mode(self) -> Result<Mode, &'static str> {
        self.check_watch()?;
        let game = GameChoice { name: self.game, is_shared: self.shared };
        let has_rounds = self.rounds || self.bots.is_some() || self.first_to.is_some();
        let options = JoinOptions {
            game: game.clone(),
            name: self.name,
            bots: self.bots.unwrap_or(0).into(),
            strength: self.strength.unwrap_or_default(),
            pace: self.pace.map(|ms| Duration::from_millis(ms.into())),
            is_guest: self.guest,
            is_watcher: self.watch,
            map: self.map,
            format: Format::of_flags(has_rounds, self.chase),
            first_to: self.first_to,
            seed: self.seed.unwrap_or_else(rand::random),
        };
        Ok(if self.dry_run {
            Mode::DryRun(options)
        } else if self.check {
            Mode::Check { map: options.map }
        } else if let Some(size) = self.generate {
            Mode::Generate { size, seed: options.seed }
        } else if self.status {
            Mode::Status { game, as_json: self.json }
        } else if self.inspect {
            Mode::Inspect(game)
        } else if let Some(path) = self.replay {
            Mode::Replay { path, output: ReplayOutput::of_flags(self.headless, self.cast) }
        } else if self.watch {
            let is_listed = self.guest || self.bots.is_some();
            let watching =
                if is_listed { Watching::Listed(options) } else { Watching::Unseen(game) };
            Mode::Watch { watching, is_headless: self.headless }
        } else if let Some(quota) = self.opponent {
            Mode::Opponent { options, quota }
        } else if self.bot {
            Mode::Bot(options)
        } else if self.headless {
            Mode::Headless(options)
        } else {
            Mode::Play(options)
        })
    }

    /// clap cannot say that options conflict only when a third is absent.
    fn check_watch(&self) -> Result<(), &'static str> {
        let has_value = self.map.is_some() || self.first_to.is_some() || self.seed.is_some();
        let has_pace = self.pace.is_some() || self.strength.is_some();
        let sets_up_a_game =
            has_value || has_pace || self.rounds || self.chase || self.name.is_some();
        if self.watch && self.bots.is_none() && !self.guest && sets_up_a_game {
            return Err(
                "--watch takes a name, a map or a new game's options only with --bots or --guest",
            );
        }
        Ok(())
    }
}

fn map_size(text: &str) -> Result<Size, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (MIN_SIDE..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("give a size such as 78x21, each side {MIN_SIDE} to {MAX_SIDE}"))
}
