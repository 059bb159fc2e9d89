//! `mazearena`: a contest between bots, on a simulated clock. docs/mazearena.md is the manual.
//!
//! It holds no rule of either game. `schedule` says who plays in each game, `contest` plays
//! them through a `game::Game`, and `standings` adds up the results.

mod cli;
mod contest;
mod entry;
mod game;
mod goldchase;
mod mazewar;
mod outcome;
mod process;
mod program;
mod progress;
mod rating;
mod recordings;
mod schedule;
mod standings;
mod table;

use std::{error::Error, process::ExitCode};

pub use cli::Cli;

use crate::{confinement, io};

const PROGRAM: &str = "mazearena";

/// Runs the contest and prints the standings. It takes over the process's signals and children.
///
/// # Errors
///
/// Any error reads as a message for the user.
pub fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let as_json = cli.json;
    let contest = cli.into_contest()?;
    if contest.confines_anybody()
        && let Some(shortfall) = confinement::shortfall()
    {
        io::warn(PROGRAM, format_args!("warning: {shortfall}"));
    }
    let (results, ending) = contest.run()?;
    let standings = standings::Standings::new(&results, &contest.entries, &contest.schedule);
    io::print(&if as_json {
        serde_json::to_string(&standings)? + "\n"
    } else {
        standings.to_string()
    })?;
    Ok(ending?)
}
