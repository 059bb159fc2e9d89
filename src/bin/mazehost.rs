//! The `mazehost` command.

use std::process::ExitCode;

use goldchase::mazehost;

fn main() -> ExitCode {
    goldchase::report("mazehost", mazehost::run())
}
