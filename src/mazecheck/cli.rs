//! The command line.

use std::{
    env,
    error::Error,
    path::{Path, PathBuf},
};

use clap::Parser;

use super::{Game, Subject};
use crate::{
    class::ClassOptions,
    confinement::{ProgramFiles, SandboxFactory, SandboxOptions, has_namespaces},
    manual,
    workers::Jobs,
};

const EXAMPLES: &str = "\
Examples:
  mazecheck goldchase ./a.out
  mazecheck --only 18 goldchase ./a.out --map {map} --player {player}
  mazecheck mazewar python3 player.py
  mazecheck --class submissions --csv goldchase > marks.csv";

/// Checks a solution to the Gold Chase or the Mazewar assignment, by playing it.
/// It exits with 1 if a check failed, or 3 if too little could be judged.
#[derive(Debug, Parser)]
#[command(name = "mazecheck", version, after_help = EXAMPLES)]
pub struct Cli {
    /// goldchase or mazewar. Options come before it
    #[arg(hide_possible_values = true)]
    pub game: Game,
    /// What starts the solution; it may hold {map} and {player}
    #[arg(required_unless_present = "class", trailing_var_arg = true)]
    #[arg(conflicts_with_all = ["class", "build", "run", "csv", "reports", "jobs"])]
    command: Vec<String>,

    /// Run only this check or rule, such as 18.2 or 18
    #[arg(long, value_name = "NUMBER", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Print Gradescope's results file
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub class: ClassOptions,
    /// Print the marks as a spreadsheet
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Save each student's full report in this folder
    #[arg(long, value_name = "FOLDER")]
    pub reports: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    pub sandbox: SandboxOptions,
}

impl manual::CommandLine for Cli {
    const EVERYDAY: &[&str] = &["game", "command", "only", "json", "class", "csv"];
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        manual::parse_or_exit(env::args_os())
    }

    /// Without namespaces, two students' programs could meet.
    pub fn jobs(&self) -> usize {
        if has_namespaces() { self.jobs.count() } else { 1 }
    }

    /// The typed command, to be run in the current folder.
    pub fn subject(&self) -> Result<Subject, Box<dyn Error>> {
        let mut words = match &self.command[..] {
            // mazearena takes a command in quotes, so people will quote it here too.
            [line] if !Path::new(line).exists() => shlex::split(line).unwrap_or_default(),
            words => words.to_vec(),
        };
        let program = words.first_mut().ok_or("the command is empty, or a quote is not closed")?;
        if !program.contains('/') && Path::new(program).is_file() {
            program.insert_str(0, "./");
        }
        let folder = env::current_dir()?;
        let files = ProgramFiles::named_by(&super::quote(&words), &folder);
        let sandbox = SandboxFactory::new(&self.sandbox, &[], &[]).sandbox(&files);
        Ok(Subject { game: self.game, words, folder, options: self.sandbox.clone(), sandbox })
    }
}
