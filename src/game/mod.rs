//! Gold Chase: up to five processes play on one map in shared memory.

pub(crate) mod agent;
pub(crate) mod bot;
mod cli;
mod field;
mod generate;
pub(crate) mod headless;
pub(crate) mod level;
mod listing;
mod live;
mod options;
pub(crate) mod rules;
mod screen;
mod shared;
#[cfg_attr(not(test), allow(dead_code))]
pub(crate) mod simulation;

use std::{error::Error, process::ExitCode};

pub use cli::Cli;
use level::Level;
use live::{entry::Entry, terminal};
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
        Mode::Headless(options) => live::pipes::run(&options),
        Mode::Bot(options) => live::bot::run(&options),
        Mode::Opponent { options, quota } => live::bot::run_opponent(&options, quota),
        Mode::Watch(options) => terminal::watch(&options),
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
    match terminal::play(options) {
        Err(error) if options.is_guest && matches!(error.downcast_ref(), Some(JoinError::Full)) => {
            terminal::watch(&WatchOptions {
                game: options.game.clone(),
                with_bots: None,
                is_full: true,
            })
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
