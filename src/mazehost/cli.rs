//! The command line.

use std::{env, ffi::OsString, net::SocketAddr};

use clap::{Parser, ValueEnum};

use super::room::Game;
use crate::{address, manual};

pub const DEFAULT_PORT: u16 = 2222;

const DETAILS: &str = "\
For guests:
  ssh -p 2222 NAME@HOST           Arrive as NAME
  ssh -T -p 2222 NAME@HOST GAME   Let a program play GAME, as with --headless

Environment:
  MAZEHOST_PASSWORD   The password, in place of a random one
  XDG_STATE_HOME      Holds the host keys, in mazehost/ [default: ~/.local/state]

Examples:
  mazehost                              A lobby with both games
  mazehost goldchase --chase --bots 1   Straight to one game
  mazehost --listen 2200 mazewar        On another port";

/// Let friends play Gold Chase and Mazewar from any computer that has ssh.
/// Each guest gets the games and nothing else. Ctrl-C ends every guest's game.
#[derive(Debug, Parser)]
#[command(name = "mazehost", version, after_help = DETAILS)]
#[command(override_usage = "mazehost [--listen [HOST:]PORT] [--open] [GAME [GAME_OPTIONS]...]")]
pub struct Cli {
    /// Where to listen [default: port 2222 of every address]
    #[arg(long, value_name = "[HOST:]PORT")]
    #[arg(value_parser = |text: &str| address::parse_listen(text, DEFAULT_PORT))]
    pub listen: Option<SocketAddr>,
    /// Ask for no password
    #[arg(long)]
    pub open: bool,
    /// For the server itself: be one guest's lobby
    #[arg(long, hide = true, exclusive = true)]
    pub lobby: bool,

    /// The only game to serve [default: a lobby with both]
    pub game: Option<Game>,
    /// That game's own options. --bots N means N in the game, not N for each guest
    #[arg(value_name = "GAME_OPTIONS")]
    pub options: Vec<OsString>,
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
