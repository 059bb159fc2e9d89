//! The command line.

use std::{env, error::Error, num::NonZero, path::PathBuf, thread, time::Duration};

use clap::{Args, Parser, Subcommand, value_parser};

use super::{
    contest::Contest, entry, game::Game, goldchase, mazewar, process::Limits,
    recordings::Recordings, schedule::Schedule,
};
use crate::{manual, name::Name};

const USUAL_GAMES: u32 = 100;

const EXAMPLES: &str = "\
Examples:
  mazearena --entry ann='python3 ann.py' --entry hard goldchase --chase
  mazearena --entry old=./v1 --entry new=./v2 --games 1000 mazewar
  mazearena --entry me=./bot --entry hard --record lost --lost-by me goldchase";

/// Ranks bots for Gold Chase or Mazewar by playing many games, far faster than real time.
/// A bot speaks the game's --headless protocol on its standard input and output.
#[derive(Debug, Parser)]
#[command(name = "mazearena", version, after_help = EXAMPLES, disable_help_subcommand = true)]
#[command(subcommand_value_name = "GAME", subcommand_help_heading = "Games")]
// So that options may follow the game too. A global list would keep only those that follow it.
#[command(mut_args = |arg| { let is_list = arg.get_id() == "entry"; arg.global(!is_list) })]
pub struct Cli {
    #[command(flatten)]
    entries: Entries,
    /// How many games to play in all [default: about 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    games: Option<u32>,
    /// How many play in each game [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(2..))]
    seats: Option<u8>,
    /// Repeat a contest
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many games to play at once [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,

    /// Print the standings as JSON
    #[arg(long, help_heading = "Results")]
    pub(super) json: bool,
    /// Record each game in this new folder, for --replay
    #[arg(long, value_name = "FOLDER", help_heading = "Results")]
    record: Option<PathBuf>,
    /// Record only the games that this entry did not win
    #[arg(long, value_name = "NAME", requires = "record", help_heading = "Results")]
    lost_by: Option<Name>,

    /// Milliseconds for a turn; 0 is no limit
    #[arg(long, value_name = "MS", default_value_t = 1000, help_heading = "Limits on bots")]
    time_limit: u32,
    /// Mebibytes for each process
    #[arg(long, value_name = "MIB", default_value_t = 1024, help_heading = "Limits on bots")]
    #[arg(value_parser = value_parser!(u32).range(16..))]
    memory: u32,
    /// Let bots do all that you can, as a debugger needs
    #[arg(long, conflicts_with = "memory", help_heading = "Limits on bots")]
    unconfined: bool,

    #[command(subcommand)]
    game: GameOptions,
}

#[derive(Debug, Args)]
struct Entries {
    /// NAME=COMMAND, or a built-in bot: easy, medium or hard
    #[arg(long, value_name = "BOT")]
    entry: Vec<String>,
}

#[derive(Debug, Subcommand)]
enum GameOptions {
    #[command(about = "Each game is one round: goldchase [--chase] [MAP]")]
    Goldchase {
        #[command(flatten)]
        options: goldchase::GoldChaseArgs,
        #[command(flatten)]
        entries: Entries,
    },
    #[command(about = "Each game is one match: mazewar [--maze MAZE] [--match DURATION]")]
    Mazewar {
        #[command(flatten)]
        options: mazewar::MazewarArgs,
        #[command(flatten)]
        entries: Entries,
    },
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        manual::parse_or_exit(env::args_os())
    }

    pub(super) fn into_contest(self) -> Result<Contest, Box<dyn Error>> {
        let (game, later): (Box<dyn Game>, _) = match self.game {
            GameOptions::Goldchase { options, entries } => (Box::new(options.load()?), entries),
            GameOptions::Mazewar { options, entries } => (Box::new(options.load()?), entries),
        };
        let entries = entry::parse_all(&[self.entries.entry, later.entry].concat(), &*game)?;
        let seats = self.seats.map_or(game.seats(), usize::from);
        if seats > game.seats() {
            return Err(format!("this game has at most {} seats", game.seats()).into());
        }
        let schedule = Schedule {
            entries: entries.len(),
            seats: seats.min(entries.len()),
            games: self.games.unwrap_or(USUAL_GAMES.next_multiple_of(entries.len() as u32)),
            // Small enough to retype, and for any reader of JSON.
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
        };
        let find = |name| {
            let index = entries.iter().position(|entry| entry.name == name);
            index.ok_or_else(|| format!("--lost-by: no entry is called {name}"))
        };
        let loser = self.lost_by.map(find).transpose()?;
        let recordings =
            self.record.map(|folder| Recordings::new(folder, loser, schedule.games)).transpose()?;
        let limits = Limits {
            turn: Some(Duration::from_millis(self.time_limit.into())).filter(|it| !it.is_zero()),
            memory_bytes: u64::from(self.memory) << 20,
            is_confined: !self.unconfined,
        };
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let jobs = self.jobs.map_or_else(cores, usize::from);
        Ok(Contest { game, entries, schedule, limits, jobs, recordings })
    }
}
