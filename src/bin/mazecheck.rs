//! The `mazecheck` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    goldchase::report("mazecheck", goldchase::mazecheck::run())
}
