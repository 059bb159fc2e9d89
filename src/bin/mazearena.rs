//! The `mazearena` command.

use std::process::ExitCode;

use goldchase::mazearena::{self, Cli};

fn main() -> ExitCode {
    goldchase::report("mazearena", mazearena::run(Cli::from_env()))
}
