//! The `mazewar` command.

use std::process::ExitCode;

use goldchase::mazewar::{self, Cli};

fn main() -> ExitCode {
    goldchase::report("mazewar", mazewar::run(Cli::from_env()))
}
