//! The `goldchase` command.

use std::process::ExitCode;

use goldchase::game::{self, Cli};

fn main() -> ExitCode {
    goldchase::report("goldchase", game::run(Cli::from_env()))
}
