//! `mazecheck`: checks a solution to either assignment. docs/mazecheck.md is the manual.
//!
//! `goldchase` and `mazewar` each list their checks. `runner` gives every attempt at a check a
//! process of its own, in which a `Trial` starts the solution, and `report` words the verdicts.
//! `marking` does that for a whole class.

mod check;
mod cli;
mod goldchase;
mod marking;
mod mazewar;
mod redirect;
mod report;
mod runner;
mod terminal;
mod trial;
mod waiting;

use std::{env, error::Error, path::PathBuf, process::ExitCode};

use check::Check;
use cli::Cli;
use indicatif::ProgressBar;
use report::Conclusion;
use serde::{Deserialize, Serialize};

use crate::{
    class::Class,
    confinement::{Sandbox, SandboxOptions, has_namespaces},
    game_kind::Game,
    io,
    workers::Workers,
};

const PROGRAM: &str = "mazecheck";

impl Game {
    fn checks(self) -> &'static [Check] {
        match self {
            Self::Goldchase => goldchase::CHECKS,
            Self::Mazewar => mazewar::CHECKS,
        }
    }
}

/// A solution: a command, and the folder in which it would be typed.
#[derive(Clone, Serialize, Deserialize)]
struct Subject {
    game: Game,
    words: Vec<String>,
    folder: PathBuf,
    options: SandboxOptions,
    sandbox: Sandbox,
}

impl Subject {
    /// What to type in the folder to run one check alone.
    fn command_for(&self, number: &str) -> String {
        let mut words = Vec::from([PROGRAM, "--only", number].map(String::from));
        words.extend(self.options.arguments());
        words.push(self.game.program().into());
        quote(&[&words[..], &self.words].concat())
    }
}

/// Joins words as a shell would need them.
fn quote(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// Checks what the process's arguments name, and prints the report.
///
/// # Errors
///
/// Any error reads as a message for the user.
pub fn run() -> Result<ExitCode, Box<dyn Error>> {
    if env::args_os().nth(1).is_some_and(|first| first == runner::TRIAL_ARGUMENT) {
        return trial::serve();
    }
    let cli = Cli::from_env();
    let checks = runner::select(cli.game, &cli.only)?;
    let mut workers = Workers::new(cli.jobs(), checks.len())?;
    cli.sandbox.warn_of_shortfall(PROGRAM);
    if !has_namespaces() {
        let shared = "this system forbids namespaces, so checks run one at a time, and share the \
                      machine's network, message queues and process table";
        io::warn(PROGRAM, shared);
    }
    let results = match Class::open(&cli.class)? {
        Some(class) => Some(marking::run(&cli, &class, &checks, &mut workers)?),
        None => {
            let check = |subject: &_, is_stopped: &_| Ok(runner::run(subject, &checks, is_stopped));
            workers.map(&[cli.subject()?], &ProgressBar::hidden(), check)?.pop().map(|it| {
                let text =
                    if cli.json { format!("{:#}\n", it.gradescope()) } else { it.to_string() };
                (text, it.conclusion())
            })
        }
    };
    // Nothing is printed after an interruption: a list with students missing could pass for whole.
    if let Some(interruption) = workers.interruption.take() {
        return interruption.into_ending();
    }
    // While the workers hold the signals, `print` does not wait for a slow reader.
    drop(workers);
    let (text, conclusion) = results.expect("only an interruption leaves no report");
    io::print(&text)?;
    Ok(ExitCode::from(match conclusion {
        Conclusion::Passed => 0,
        Conclusion::Failed => 1,
        Conclusion::Inconclusive => 3,
    }))
}
