//! The command line.

use std::{
    env,
    error::Error,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, Parser, Subcommand, value_parser};

use super::{
    goldchase::GoldChaseArgs, heat::Game, mazewar::MazewarArgs, report::OutputFormat,
    schedule::Schedule,
};
use crate::{
    class::ClassOptions,
    confinement::{SandboxOptions, TimeLimit},
    manual,
    workers::Jobs,
};

const USUAL_GAMES_EACH: usize = 100;
const USUAL_SEATS: usize = 8;
const MAX_GAMES: i64 = 1_000_000;

const EXAMPLES: &str = "\
Examples:
  mazearena --entry ann='python3 ann.py' --entry hard goldchase --chase
  mazearena --class submissions --csv mazewar > results.csv";

/// Ranks bots for Gold Chase or Mazewar by playing many games, quickly.
#[derive(Debug, Parser)]
#[command(name = "mazearena", version, after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(subcommand_value_name = "GAME", subcommand_help_heading = "Games")]
// Global options may follow the game too. The lists are not global, since clap would then drop
// the values that come before the game.
#[command(mut_args = |arg| { let is_list = LISTS.contains(&arg.get_id().as_str()); arg.global(!is_list) })]
pub struct Cli {
    #[command(flatten)]
    options: ContestOptions,
    #[command(subcommand)]
    game: GameCommand,
}

#[derive(Debug, Args)]
pub struct ContestOptions {
    /// NAME=COMMAND, or easy, medium, hard or expert
    #[arg(long, value_name = "BOT")]
    pub entry: Vec<String>,
    /// Games in all [default: about 100 for each entry]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_GAMES))]
    games: Option<u32>,
    /// Players in a game [default: 5, or 8 in Mazewar]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(2..))]
    seats: Option<u8>,
    /// Repeat a contest
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    pub jobs: Jobs,
    /// Processor time for a turn, or 0 [default: 1000]
    #[arg(long, value_name = "MS", default_value_t = 1000, hide_default_value = true)]
    time_limit: u32,

    /// Print the results as JSON
    #[arg(long, help_heading = "Results")]
    json: bool,
    /// Print the results as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Results")]
    csv: bool,
    /// Add this entry's record against each rival
    #[arg(long, value_name = "NAME", conflicts_with_all = ["csv", "rerun"], help_heading = "Results")]
    pub versus: Option<String>,
    /// Keep replays, logs and an index in this new folder
    #[arg(long, value_name = "FOLDER", help_heading = "Results")]
    pub record: Option<PathBuf>,
    /// Record only the games that this entry did not win
    #[arg(long, value_name = "NAME", requires = "record", help_heading = "Results")]
    pub lost_by: Option<String>,
    /// Play game N of --seed alone, showing standard error
    #[arg(long, value_name = "N", help_heading = "Results")]
    #[arg(value_parser = value_parser!(u32).range(1..=MAX_GAMES))]
    pub rerun: Option<u32>,

    #[command(flatten)]
    pub class: ClassOptions,
    #[command(flatten)]
    pub sandbox: SandboxOptions,
}

const LISTS: [&str; 2] = ["entry", "allow"];

/// The [`LISTS`], where they follow the game.
#[derive(Debug, Args)]
struct LaterLists {
    #[arg(long, hide = true)]
    entry: Vec<String>,
    #[arg(long, hide = true, value_parser = |text: &str| Path::new(text).canonicalize())]
    allow: Vec<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum GameCommand {
    #[command(about = "One round a game: goldchase [--chase] [MAP]")]
    Goldchase {
        #[command(flatten)]
        arguments: GoldChaseArgs,
        #[command(flatten)]
        lists: LaterLists,
    },
    #[command(about = "One match a game: mazewar [--maze MAZE] [--match DURATION]")]
    Mazewar {
        #[command(flatten)]
        arguments: MazewarArgs,
        #[command(flatten)]
        lists: LaterLists,
    },
}

impl manual::CommandLine for Cli {
    const EVERYDAY: &[&str] = &["entry", "games", "csv", "record", "class"];
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        manual::parse_or_exit(env::args_os())
    }

    pub(super) fn load(self) -> Result<(ContestOptions, Box<dyn Game>), Box<dyn Error>> {
        let mut options = self.options;
        if options.rerun.is_some() && options.seed.is_none() {
            return Err("--rerun needs the contest's --seed, which its results give".into());
        }
        let (game, later): (Box<dyn Game>, _) = match self.game {
            GameCommand::Goldchase { arguments, lists } => (Box::new(arguments.load()?), lists),
            GameCommand::Mazewar { arguments, lists } => (Box::new(arguments.load()?), lists),
        };
        if options.seats.is_some_and(|seats| usize::from(seats) > game.seats()) {
            return Err(format!("this game has at most {} seats", game.seats()).into());
        }
        options.entry.extend(later.entry);
        options.sandbox.allow.extend(later.allow);
        Ok((options, game))
    }
}

impl ContestOptions {
    pub fn schedule(&self, game: &dyn Game, entries: usize) -> Result<Schedule, String> {
        let seats = self.seats.map_or(game.seats().min(USUAL_SEATS), usize::from).min(entries);
        // In a cycle each entry plays once from every seat.
        let cycles = USUAL_GAMES_EACH.div_ceil(seats);
        let games = self.games.unwrap_or((cycles * entries) as u32);
        if let Some(number) = self.rerun.filter(|&number| number > games) {
            return Err(format!("--rerun {number}: the contest's last game is {games}"));
        }
        // Small enough to retype, and for any reader of JSON.
        let seed = self.seed.unwrap_or_else(|| rand::random::<u32>().into());
        Ok(Schedule { entries, seats, games, seed })
    }

    pub fn time_limit(&self) -> Option<TimeLimit> {
        (self.time_limit > 0)
            .then(|| TimeLimit::for_turn(Duration::from_millis(self.time_limit.into())))
    }

    pub fn format(&self) -> OutputFormat {
        match (self.json, self.csv) {
            (true, _) => OutputFormat::Json,
            (_, true) => OutputFormat::Csv,
            _ => OutputFormat::Table,
        }
    }
}
