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
pub(crate) mod rules;
mod screen;
#[cfg(test)]
mod tests;
mod view;

use std::{
    error::Error,
    io::{self, IsTerminal},
    ops::ControlFlow,
    path::Path,
    process::ExitCode,
};

pub use cli::Cli;
pub use drivers::simulated;
#[cfg(feature = "mazehost")]
pub(crate) use net::{DEFAULT_LINK_PORT, MAX_JOINS, PASSPHRASE_VARIABLE};

// What `mazecheck` needs to play the part of a student's peers.
use self::{
    cli::{BadStart, Mode, PlayerOptions},
    drivers::live::Session,
    net::Endpoint,
};
pub(crate) use self::{
    lines::inspect::explain,
    net::{clock, udp},
    protocol::{node, wire},
    rules::{Command, Pose, maze::Maze, player::Id},
};
use crate::{
    io::warn,
    recording::{Game, Recorder},
    run::Outcome,
};

const PROGRAM: &str = "mazewar";

/// Does what the command line asks, and returns the exit status.
pub fn run(cli: Cli) -> Outcome {
    let mode = cli.mode();
    let Cli { maze, mut players, record, network, .. } = cli;
    let maze = maze.as_deref().map_or_else(|| Ok(Maze::built_in()), load_maze)?;
    let (first_match, fixed_terms) = (players.first_match(), players.fixed_terms());
    let join = |players: &PlayerOptions, has_seat, first_match| -> Result<_, Box<dyn Error>> {
        let recorder =
            record.as_deref().map(|it| Recorder::create(it, Game::Mazewar)).transpose()?;
        let (endpoint, maze) = connect(&network, &maze)?;
        match players.lineup(&maze, has_seat) {
            Ok(lineup) => Ok(Session::join(endpoint, &maze, lineup, first_match, recorder)),
            Err(bad_start) => {
                endpoint.leave();
                Err(bad_start.into())
            }
        }
    };
    match mode {
        Mode::Screen => {
            // A bad start is refused before the player is asked anything.
            check_start(&players, &network, &maze)?;
            if players.name.is_none() && io::stdin().is_terminal() {
                match screen::prompt::ask_name()? {
                    ControlFlow::Continue(name) => players.name = Some(name),
                    ControlFlow::Break(status) => return Ok(status),
                }
            }
            // A person reads the keys before the clock starts. A robot has no need to.
            let (at_once, on_enter) =
                if players.robot { (first_match, None) } else { (None, first_match) };
            screen::show(join(&players, true, at_once)?, fixed_terms, on_enter)
        }
        Mode::Headless => {
            lines::play(join(&players, true, first_match)?, fixed_terms, !players.robot)
        }
        Mode::DryRun => {
            check_start(&players, &network, &maze)?;
            connect(&network, &maze)?.0.leave();
            Ok(ExitCode::SUCCESS)
        }
        Mode::Watch => screen::show(join(&players, false, first_match)?, None, None),
        Mode::WatchHeadless => lines::watch(join(&players, false, first_match)?),
        Mode::Replay(path, output) => screen::replay(&path, output),
        Mode::List => lines::inspect::list(join(&players, false, None)?),
        Mode::Sniff => {
            let (endpoint, maze) = connect(&network, &maze)?;
            lines::inspect::sniff(endpoint, maze)
        }
    }
}

/// With `--join` the maze is not yet known, so the check must wait.
fn check_start(
    players: &PlayerOptions,
    network: &net::NetworkArgs,
    maze: &Maze,
) -> Result<(), BadStart> {
    if network.joins_by_address() { Ok(()) } else { players.start(maze).map(drop) }
}

/// Returns the maze to play in too, which with `--join` is that of the game that answers.
fn connect(network: &net::NetworkArgs, maze: &Maze) -> Result<(Endpoint, Maze), Box<dyn Error>> {
    let mut endpoint = Endpoint::open(network, maze)?;
    endpoint.wait_until_joined()?;
    let maze = endpoint.links.maze().unwrap_or(maze).clone();
    Ok((endpoint, maze))
}

fn load_maze(path: &Path) -> Result<Maze, String> {
    let file = path.display();
    let (maze, adjustments) = Maze::load(path).map_err(|why| format!("{file}: {why}"))?;
    for adjustment in adjustments {
        warn(PROGRAM, format_args!("{file}: {adjustment}"));
    }
    Ok(maze)
}
