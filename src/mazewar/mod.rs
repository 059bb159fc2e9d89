//! Mazewar: a first-person maze game with no server.
//!
//! ```text
//! keys | lines | a robot --Request--> driver --View, Events--> screen | JSON | file
//! ```
//!
//! | Driver | Its clock | Where the game is |
//! |---|---|---|
//! | `drivers::live` | the machine's | local players, and others over the sockets in `net` |
//! | [`simulated`] | jumps to the next deadline | nodes in memory |
//! | `screen::replay` | the viewer's | a file that `drivers::record` wrote |
//!
//! To read it from the inside out: `rules` is the game, `view` what a player knows of it, and
//! `protocol` how players agree on it. None of them touches a socket or a clock. `tests` plays whole
//! games on a faulty network.

mod cli;
mod drivers;
mod lines;
mod net;
mod picture;
mod protocol;
mod robot;
mod rules;
mod screen;
#[cfg(test)]
mod tests;
mod view;

use std::{
    io::{self, IsTerminal},
    ops::ControlFlow,
    path::Path,
    process::ExitCode,
};

// What `mazehost` needs to start games and to rank their players.
pub use self::{cli::Cli, drivers::simulated};
use self::{cli::Mode, drivers::live::Session, net::Endpoint};
#[cfg(feature = "mazehost")]
pub(crate) use self::{
    net::{DEFAULT_LINK_PORT, MAX_JOINS, PASSPHRASE_VARIABLE},
    rules::earns_place,
};
// What `mazecheck` needs to play the part of a student's peers.
pub(crate) use self::{
    lines::explain,
    net::{clock, udp},
    protocol::{node, wire},
    rules::{Command, Id, Maze, Pose},
};
use crate::{
    io::warn,
    recording::{Game, Recorder},
    run::Outcome,
};

const PROGRAM: &str = "mazewar";

/// Does what the command line asks, and returns the exit status.
pub fn run(cli: Cli) -> Outcome {
    if let Some((path, output)) = cli.replay() {
        return screen::replay(path, output);
    }
    let mode = cli.mode();
    let Cli { maze, mut players, record, network, .. } = cli;
    let maze = maze.as_deref().map_or_else(|| Ok(Maze::built_in()), load_maze)?;
    // A bad start is refused before the player is asked anything, if the maze is already known.
    if !network.joins_by_address() {
        players.start(&maze)?;
    }
    if mode == Mode::Screen && players.name.is_none() && io::stdin().is_terminal() {
        match screen::prompt::ask_name()? {
            ControlFlow::Continue(name) => players.name = Some(name),
            ControlFlow::Break(status) => return Ok(status),
        }
    }
    let record = record.filter(|_| mode != Mode::DryRun);
    let recorder = record.map(|path| Recorder::create(&path, Game::Mazewar)).transpose()?;
    let mut endpoint = Endpoint::open(&network, &maze)?;
    if let ControlFlow::Break(status) = lines::wait_until_joined(&mut endpoint)? {
        return Ok(status);
    }
    // With `--join`, the maze is that of the game that answered.
    let maze = endpoint.links.maze().cloned().unwrap_or(maze);

    let join = |mut endpoint: Endpoint, has_seat, first_match| {
        let lineup = players.lineup(&maze, has_seat).inspect_err(|_| endpoint.leave());
        lineup.map(|lineup| Session::join(endpoint, &maze, lineup, first_match, recorder))
    };
    let (first_match, fixed_terms) = (players.first_match(), players.fixed_terms());
    match mode {
        Mode::Screen if players.robot => {
            screen::show(join(endpoint, true, first_match)?, fixed_terms, None)
        }
        // A person reads the keys before the clock starts.
        Mode::Screen => screen::show(join(endpoint, true, None)?, fixed_terms, first_match),
        Mode::Headless => {
            lines::play(join(endpoint, true, first_match)?, fixed_terms, !players.robot)
        }
        Mode::Watch => screen::show(join(endpoint, false, first_match)?, None, None),
        Mode::WatchHeadless => lines::watch(join(endpoint, false, first_match)?),
        Mode::List => lines::list(join(endpoint, false, None)?),
        Mode::Sniff => lines::sniff(endpoint, &maze),
        Mode::DryRun => {
            endpoint.leave();
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn load_maze(path: &Path) -> Result<Maze, String> {
    let file = path.display();
    let (maze, adjustments) = Maze::load(path).map_err(|why| format!("{file}: {why}"))?;
    for adjustment in adjustments {
        warn(PROGRAM, format_args!("{file}: {adjustment}"));
    }
    Ok(maze)
}
