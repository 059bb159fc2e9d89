//! The command line.

use std::{env, ffi::OsString, net::SocketAddr};

use clap::{Parser, ValueEnum};

use crate::manual;

const DETAILS: &str = "\
For guests:
  ssh -p 2222 NAME@HOST      Play as NAME
  ssh -T -p 2222 NAME@HOST   Get the game's --headless stream, for a program

Environment:
  MAZEHOST_PASSWORD   The password, in place of a random one
  XDG_STATE_HOME      Holds mazehost/host_key [default: ~/.local/state]

Examples:
  mazehost goldchase --chase --bots 1
  mazehost --listen 192.168.1.20:2200 mazewar --bots 3";

/// Let friends play Gold Chase or Mazewar from any computer that has ssh.
/// Each guest gets the game and nothing else. Ctrl-C ends every guest's game.
#[derive(Debug, Parser)]
#[command(name = "mazehost", version, after_help = DETAILS)]
#[command(override_usage = "mazehost [--listen ADDRESS:PORT] [--open] GAME [GAME_OPTIONS]...")]
pub struct Cli {
    /// Where to listen [default: port 2222 of every address]
    #[arg(long, value_name = "ADDRESS:PORT", value_parser = socket_address)]
    pub listen: Option<SocketAddr>,
    /// Ask for no password
    #[arg(long)]
    pub open: bool,

    /// The game to serve
    pub game: Game,
    /// That game's own options. --bots N means N in the game, not N for each guest
    #[arg(value_name = "GAME_OPTIONS")]
    pub options: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Game {
    Goldchase,
    Mazewar,
}

impl Game {
    pub fn program(self) -> &'static str {
        match self {
            Self::Goldchase => "goldchase",
            Self::Mazewar => "mazewar",
        }
    }
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        let mut args: Vec<_> = env::args_os().collect();
        // All that follows the game's name is the game's, even `--listen` or `--help`.
        let is_game = |arg: &OsString| Game::value_variants().iter().any(|it| arg == it.program());
        if let Some(index) = args.iter().position(is_game) {
            args.insert(index + 1, "--".into());
        }
        manual::parse_or_exit(args.into_iter())
    }
}

fn socket_address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse().map_err(|_| "give an IP address and a port, such as 0.0.0.0:2222 or [::1]:2222")
}
