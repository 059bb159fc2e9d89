//! Mazewar: a first-person maze game with no server.
//!
//! ```text
//! key | script | robot --Command--> Node --World--> screen | JSON
//!                                   ^  |
//!                          datagram |  v datagram
//!                                  Socket
//! ```
//!
//! To read it from the inside out: `rules` is the game, `wire` the message and `node` the
//! protocol. None of them touches a socket or a clock; `session` adds both.

mod cli;
mod headless;
mod maze;
mod node;
mod player;
mod prompt;
mod robot;
mod rules;
mod screen;
mod session;
#[cfg(test)]
mod sim;
mod socket;
mod wire;
mod world;

use std::{
    error::Error,
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

pub use cli::Cli;

use self::{
    maze::Maze,
    session::{Lineup, Session},
    socket::Socket,
};
use crate::io::warn;

const PROGRAM: &str = "mazewar";

/// Does what the command line asks, and returns the exit status.
pub fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let maze = cli.maze.as_deref().map_or_else(|| Ok(Maze::built_in()), load_maze)?;
    let outcome = if cli.list || cli.sniff { watch(&cli, &maze) } else { play(&cli, &maze) };
    // A reader that has seen enough, such as `head`, is no failure.
    outcome.or_else(|error| match error.downcast_ref().map(io::Error::kind) {
        Some(io::ErrorKind::BrokenPipe) => Ok(ExitCode::SUCCESS),
        _ => Err(error),
    })
}

fn load_maze(path: &Path) -> Result<Maze, String> {
    let file = path.display();
    let (maze, adjustments) = Maze::load(path).map_err(|flaw| format!("{file}: {flaw}"))?;
    for adjustment in adjustments {
        warn(PROGRAM, format_args!("{file}: {adjustment}"));
    }
    Ok(maze)
}

fn watch(cli: &Cli, maze: &Maze) -> Result<ExitCode, Box<dyn Error>> {
    let socket = Socket::open(&cli.channel())?;
    socket.note().inspect(|note| warn(PROGRAM, note));
    let watch = if cli.list { headless::list } else { headless::sniff };
    Ok(watch(&socket, maze)?)
}

fn play(cli: &Cli, maze: &Maze) -> Result<ExitCode, Box<dyn Error>> {
    let start = cli.start(maze)?;
    let name = match &cli.name {
        Some(name) => name.clone(),
        None if !cli.headless && io::stdin().is_terminal() => prompt::ask_name()?,
        None => prompt::login_name(),
    };
    let (is_robot, bots, robot_interval) = (cli.robot, cli.bots.into(), cli.robot_interval());
    let lineup = Lineup { name, start, is_robot, bots, robot_interval };
    // Opened only now, or old news would pile up in it while the player thinks of a name.
    let session = Session::join(Socket::open(&cli.channel())?, maze, lineup);
    if cli.headless { headless::play(session, !cli.robot) } else { screen::play(session) }
}
