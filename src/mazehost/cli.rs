//! The command line.

use std::{env, ffi::OsString, net::SocketAddr};

use clap::{Parser, ValueEnum};

use super::evening::room::Game;
use crate::{address, manual};

pub const DEFAULT_PORT: u16 = 2222;

const DETAILS: &str = "\
For guests:
  ssh -p 2222 NAME@HOST           Arrive as NAME
  ssh -T -p 2222 NAME@HOST GAME   Let a program play GAME, as with --headless

Environment:
  MAZEHOST_PASSWORD   The password, in place of a random one
  XDG_STATE_HOME      Holds mazehost/host_key [default: ~/.local/state]

Examples:
  mazehost                              A lobby with both games
  mazehost goldchase --chase --bots 1   Straight to one game
  mazehost --listen 2200 mazewar        On another port";

/// Let friends play Gold Chase and Mazewar from any computer that has ssh
#[derive(Debug, Parser)]
#[command(name = "mazehost", version, after_help = DETAILS)]
#[command(override_usage = "mazehost [--listen [HOST:]PORT] [--open] [GAME [GAME_OPTIONS]...]")]
pub struct Cli {
    /// Where to listen [default: 2222, on every address]
    #[arg(long, value_name = "[HOST:]PORT")]
    #[arg(value_parser = |text: &str| address::parse_listen(text, DEFAULT_PORT))]
    pub listen: Option<SocketAddr>,
    /// Ask for no password
    #[arg(long)]
    pub open: bool,
    /// For the server itself: be one guest's lobby
    #[arg(long, hide = true, exclusive = true)]
    pub lobby: bool,
    /// For the server itself: open the guests' pseudo-terminals
    #[arg(long, hide = true, exclusive = true)]
    pub open_terminals: bool,

    /// goldchase or mazewar [default: a lobby with both]
    #[arg(hide_possible_values = true)]
    pub game: Option<Game>,
    /// That game's own options, given once for all the guests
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
