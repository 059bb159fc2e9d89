//! The command line.

use std::{env, ffi::OsString, net::SocketAddr, path::PathBuf};

use clap::{CommandFactory, Parser, error::ErrorKind};

use super::evening::Game;
use crate::{address, manual, mazewar};

pub const DEFAULT_PORT: u16 = 2222;

const DETAILS: &str = "\
While it runs, you can type:
  who         List the guests, the tables and the standings
  say TEXT    Show a line on every screen
  kick NAME   Remove a guest
  password    Make a new password for newcomers
  end         Let the matches finish, and show the winner

Examples:
  MAZEHOST_PASSWORD=... mazehost        Choose the password yourself
  mazehost goldchase --chase --bots 1   Skip the lobby, and offer one game";

/// Let friends play Gold Chase and Mazewar from any computer that has ssh
#[derive(Debug, Parser)]
#[command(name = "mazehost", version, after_help = DETAILS)]
#[command(override_usage = "mazehost [--listen [HOST:]PORT] [OPTIONS] [GAME [GAME_OPTIONS]...]")]
pub struct Cli {
    /// Where others join [default: port 2222]
    #[arg(long, value_name = "[HOST:]PORT")]
    #[arg(value_parser = |text: &str| address::parse_listen(text, DEFAULT_PORT))]
    pub listen: Option<SocketAddr>,
    /// Ask for no password
    #[arg(long)]
    pub open: bool,
    /// Also offer the maps and mazes in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "game")]
    pub maps: Option<PathBuf>,
    /// Record every table in this folder
    #[arg(long, value_name = "FOLDER")]
    pub record: Option<PathBuf>,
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

impl manual::CommandLine for Cli {
    const EVERYDAY: &[&str] = &["game", "options", "listen", "open", "maps", "record"];
}

impl Cli {
    /// Parses the process's arguments, or exits.
    pub fn from_env() -> Self {
        let mut args: Vec<_> = env::args_os().collect();
        // All that follows the game's name is the game's, even `--listen` or `--help`.
        let is_game = |pair: &[OsString]| {
            let is_folder = pair[0] == "--maps" || pair[0] == "--record";
            !is_folder && Game::ALL.iter().any(|game| pair[1] == game.program())
        };
        if let Some(before) = args.windows(2).position(is_game) {
            // Taken for Mazewar's by mistake, it would leave ssh open on every address.
            if let Some((_, address)) = mazewar::Cli::detached_listen_value(&args[before + 2..])
                && args[before + 1] == Game::Mazewar.program()
            {
                let advice = format!(
                    "for ssh, put --listen before the game's name; \
                     for players who have Mazewar, write --listen={address}"
                );
                Self::command().error(ErrorKind::NoEquals, advice).exit();
            }
            args.insert(before + 2, "--".into());
        }
        manual::parse_or_exit(args.into_iter())
    }
}
