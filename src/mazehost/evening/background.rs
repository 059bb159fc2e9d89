//! The one Mazewar that runs the robots and listens for players by address.

use std::{sync::Arc, time::Duration};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    join,
    process::{ChildStderr, Command},
    select,
    time::sleep,
};

use super::room::Table;
use crate::mazehost::{launch::process::Process, log::log, state::ServerState};

const RESTART_PAUSE: Duration = Duration::from_secs(1);

/// Keeps it running until the server ends. With a lobby, it runs only while somebody is at its table.
pub async fn run(state: Arc<ServerState>) {
    while let Some(command) = state.launcher.for_background() {
        select! {
            biased;
            () = state.shutdown.cancelled() => return,
            () = until_wanted(&state, true) => {}
        }
        if let Err(why) = run_once(&state, command).await {
            log(format_args!("the background mazewar {why}; starting it again"));
            select! {
                () = state.shutdown.cancelled() => return,
                () = sleep(RESTART_PAUSE) => {}
            }
        }
    }
}

/// Fails unless it ended because it was no longer wanted.
async fn run_once(state: &ServerState, mut command: Command) -> Result<(), String> {
    let (mut game, stderr) =
        Process::spawn_quiet(&mut command).map_err(|why| format!("cannot start: {why}"))?;
    let running = async {
        select! {
            status = game.wait() => return Err(format!("exited with status {status}")),
            () = until_wanted(state, false) => {}
            () = state.shutdown.cancelled() => {}
        }
        game.end().await;
        Ok(())
    };
    join!(running, log_lines(stderr)).0
}

async fn until_wanted(state: &ServerState, is_wanted: bool) {
    let is_always_wanted = state.launcher.only_game().is_some();
    let mut room = state.guests.subscribe();
    let _ =
        room.wait_for(|it| is_wanted == (is_always_wanted || it.is_in_use(Table::Mazewar))).await;
}

/// Passes the game's messages on to the log, which gives each its time.
async fn log_lines(stderr: ChildStderr) {
    let mut lines = BufReader::new(stderr).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        log(format_args!("{line}"));
    }
}
