//! Gold Chase: up to five processes play on one map in shared memory.

mod bot;
mod cli;
mod entry;
mod field;
mod generate;
mod level;
mod listing;
mod opponents;
mod play;
mod player;
mod rules;
mod shared;
mod watch;

use std::{error::Error, process::ExitCode};

pub use cli::Cli;
use level::Level;

use crate::io::{self, warn};

const PROGRAM: &str = "goldchase";

type Outcome = Result<ExitCode, Box<dyn Error>>;

/// Does what the command line asks. It takes over the process, which must have no other thread.
///
/// # Errors
///
/// Any error reads as a message for the user, and the terminal has been restored to show it.
pub fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    if cli.check {
        let level = Level::find(cli.map.as_deref())?;
        level.warnings().iter().for_each(|warning| warn_of_map(warning));
        print(&level.to_string())
    } else if let Some(size) = cli.generate {
        print(&generate::generate(size, cli.seed_or_random()))
    } else if cli.status {
        print(&listing::list(&cli)?)
    } else if cli.watch {
        watch::run(&cli)
    } else if cli.bot {
        bot::run(&cli)
    } else {
        play::run(&cli)
    }
}

fn warn_of_map(warning: &str) {
    warn(PROGRAM, format_args!("warning: {warning}"));
}

fn print(text: &str) -> Outcome {
    io::print(text)?;
    Ok(ExitCode::SUCCESS)
}
