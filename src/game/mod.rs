//! Gold Chase: up to five processes play on one map in shared memory.

mod bot;
mod cli;
mod client;
mod entry;
mod field;
mod generate;
mod headless;
mod level;
mod listing;
mod options;
mod play;
mod rules;
mod shared;
mod watch;

use std::{error::Error, process::ExitCode};

pub use cli::Cli;
use entry::Entry;
use level::Level;
use options::{JoinOptions, Mode, WatchOptions};
use shared::JoinError;

use crate::io::{self, warn};

const PROGRAM: &str = "goldchase";

type Outcome = Result<ExitCode, Box<dyn Error>>;

/// Does what the command line asks. It takes over the process, which must have no other thread.
///
/// # Errors
///
/// Any error reads as a message for the user, and the terminal has been restored to show it.
pub fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    match cli.into_mode()? {
        Mode::Play(options) => play_or_watch(&options),
        Mode::Headless(options) => headless::run(&options),
        Mode::Bot(options) => bot::run(&options),
        Mode::Opponent { options, quota } => bot::run_opponent(&options, quota),
        Mode::Watch(options) => watch::run(&options),
        Mode::Status { game, as_json } => print(&listing::list(&game, as_json)?),
        Mode::Check { map } => {
            let level = Level::find(map.as_deref())?;
            warn_of_map(&level.warnings());
            print(&level.to_string())
        }
        Mode::Generate { size, seed } => print(&generate::generate(size, seed)),
        Mode::DryRun(options) => {
            Entry::new(&options)?.require_map()?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// A guest who finds the game full watches it instead.
fn play_or_watch(options: &JoinOptions) -> Outcome {
    match play::run(options) {
        Err(error) if options.is_guest && matches!(error.downcast_ref(), Some(JoinError::Full)) => {
            watch::run(&WatchOptions { game: options.game.clone(), with_bots: None, is_full: true })
        }
        outcome => outcome,
    }
}

fn warn_of_map(warnings: &[String]) {
    for warning in warnings {
        warn(PROGRAM, format_args!("warning: {warning}"));
    }
}

fn print(text: &str) -> Outcome {
    io::print(text)?;
    Ok(ExitCode::SUCCESS)
}
