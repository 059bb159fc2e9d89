//! Gold Chase: up to five processes play on one map in shared memory.

pub(crate) mod bot;
mod cli;
pub(crate) mod drivers;
pub(crate) mod lines;
pub(crate) mod maps;
mod options;
pub(crate) mod rules;
mod screen;
mod shared;

use std::{error::Error, process::ExitCode};

pub use cli::Cli;
use drivers::live::{self, entry::JoinRequest};
use lines::listing;
use maps::{generate, level::Level};
use options::{Mode, Watching};

use crate::{
    io::{self, warn},
    recording::{Game, Recorder},
    run::Outcome,
};

const PROGRAM: &str = "goldchase";

/// Does what the command line asks. It takes over the process, which must have no other thread.
///
/// # Errors
///
/// Any error reads as a message for the user, and the terminal has been restored to show it.
pub fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let recorder =
        cli.recording().map(|path| Recorder::create(path, Game::Goldchase)).transpose()?;
    match cli.into_mode()? {
        Mode::Watch { watching, is_headless: true } => lines::watch::run(&watching, recorder),
        Mode::Play(options) | Mode::Watch { watching: Watching::Listed(options), .. } => {
            screen::live::join(&options, recorder)
        }
        Mode::Watch { watching: Watching::Unseen(game), .. } => {
            screen::live::spectate(&game, recorder)
        }
        Mode::Headless(options) => lines::play::run(&options, recorder),
        Mode::Bot(options) => live::bot::run(&options, recorder),
        Mode::Opponent { options, quota } => live::bot::run_opponent(&options, quota),
        Mode::Replay { path, output } => screen::replay::run(&path, output),
        Mode::Inspect(game) => screen::inspect::run(&game),
        Mode::Status { game, as_json } => print(&listing::list(&game, as_json)?),
        Mode::Check { map } => {
            let level = Level::find(map.as_deref())?;
            warn_of_map(&level.warnings());
            print(&level.to_string())
        }
        Mode::Generate { size, seed } => print(&generate::generate(size, seed)),
        Mode::DryRun(options) => {
            JoinRequest::new(&options, None)?.require_map()?;
            Ok(ExitCode::SUCCESS)
        }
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
