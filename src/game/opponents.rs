//! The bots of `--bots`.

use std::{
    env, io,
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    time::Duration,
};

use super::{player::Player, shared::Game};

/// Set for a `--bot` that `--bots` started. It is no option, since it is of no use to people.
const MARK: &str = "GOLDCHASE_OPPONENT";

pub fn is_this_process() -> bool {
    env::var_os(MARK).is_some()
}

/// Starts as many as there are seats for, and says how many that was.
///
/// Each is a process in a group of its own, so that it plays on with the other humans after this
/// one has quit, been suspended or been killed.
pub fn start(game: &Game, wanted: usize, pace: Duration) -> io::Result<usize> {
    let count = wanted.min(Player::COUNT - game.board().players().count());
    let name = game.name();
    for _ in 0..count {
        Command::new(env::current_exe()?)
            .env(MARK, "1")
            .arg("--bot")
            .arg(format!("--game={}", name.name))
            .arg(format!("--pace={}", pace.as_millis()))
            .args(name.is_shared.then_some("--shared"))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
    }
    Ok(count)
}
