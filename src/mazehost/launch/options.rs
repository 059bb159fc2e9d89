//! The options that the host gave for the only game, as the game's own parser reads them.

use std::{
    ffi::{OsStr, OsString},
    path::PathBuf,
};

use clap::{
    CommandFactory, ValueEnum,
    error::{ContextKind, ErrorKind},
    parser::ValueSource,
};

use crate::{
    address::{self, AddressError},
    game,
    manual::{self, try_matches},
    mazehost::evening::Game,
    mazewar::{self, DEFAULT_LINK_PORT, MAX_JOINS},
    strength::Strength,
};

/// Those of `mazehost` itself.
const SERVER_OPTIONS: [&str; 3] = ["--listen", "--open", "--record"];
const WHAT_GUESTS_DO: &str = "guests play, under their login names";

/// With a lobby, they are all unset.
#[derive(Debug, Default)]
pub struct HostedOptions {
    pub board: Option<PathBuf>,
    pub bots: u8,
    pub strength: Strength,
    /// Gold Chase's `--first-to`, or Mazewar's `--match`.
    pub length: Option<String>,
    pub has_teams: bool,
    /// Gold Chase's `--game`.
    pub game_name: Option<String>,
    pub is_shared: bool,
    pub port: Option<u16>,
    pub interface: Option<String>,
    pub ttl: Option<u8>,
    pub listen: Option<String>,
    pub join: Vec<String>,
    pub passphrase_file: Option<PathBuf>,
    /// The options that the server has no need to understand, each with its value if it takes one.
    pub passed_on: Vec<(String, Option<OsString>)>,
}

impl HostedOptions {
    /// Exits as the game would if the arguments are wrong, or ask for its help.
    pub fn parse(game: Game, args: &[OsString]) -> Result<Self, String> {
        let misplaced = |option: &str| {
            format!("{option} is an option of mazehost, so it goes before the game's name")
        };
        let args = [&[game.program().into()], args].concat();
        let (command, matches) = match game {
            Game::Goldchase => (game::Cli::command(), try_matches::<game::Cli>(&args)),
            Game::Mazewar => {
                let args = mazewar::Cli::prepare(args.into_iter());
                (mazewar::Cli::command(), try_matches::<mazewar::Cli>(&args))
            }
        };
        let matches = matches.map_err(|error| {
            let culprit = error.get(ContextKind::InvalidArg).map(ToString::to_string);
            match culprit.filter(|it| SERVER_OPTIONS.contains(&it.as_str())) {
                Some(option) if error.kind() == ErrorKind::UnknownArgument => misplaced(&option),
                _ => manual::exit(error),
            }
        })?;

        let mut options = Self::default();
        for arg in command.get_arguments() {
            let id = arg.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let name = arg.get_long().unwrap_or(id);
            for value in matches.get_raw(id).into_iter().flatten() {
                if name == "record" {
                    return Err(misplaced("--record"));
                } else if !options.set(name, value) {
                    let what = if arg.is_positional() { "a " } else { "--" };
                    return Err(format!("{what}{name} is not for a hosted game: {WHAT_GUESTS_DO}"));
                }
            }
        }
        Ok(options)
    }

    /// False for any option that is not listed here, so a new one reaches no guest by accident. The
    /// game's parser has already checked the value.
    fn set(&mut self, name: &str, value: &OsStr) -> bool {
        let text = value.to_string_lossy().into_owned();
        match name {
            "map" | "maze" => self.board = Some(value.into()),
            "bots" => self.bots = text.parse().unwrap_or_default(),
            "strength" => self.strength = ValueEnum::from_str(&text, true).unwrap_or_default(),
            "first-to" | "match" => self.length = Some(text),
            "teams" => self.has_teams = true,
            "game" => self.game_name = Some(text),
            "shared" => self.is_shared = true,
            "port" => self.port = text.parse().ok(),
            "interface" => self.interface = Some(text),
            "ttl" => self.ttl = text.parse().ok(),
            "listen" => self.listen = Some(text),
            "join" => self.join.push(text),
            "passphrase-file" => self.passphrase_file = Some(value.into()),
            "rounds" | "chase" => self.passed_on.push((name.into(), None)),
            "seed" | "pace" | "group" | "loss" | "time-interval" => {
                self.passed_on.push((name.into(), Some(value.into())))
            }
            _ => return false,
        }
        true
    }

    /// Puts addresses in place of hosts' names, which cannot be looked up in the sandbox.
    pub fn look_up_names(&mut self) -> Result<(), AddressError> {
        if let Some(text) = &mut self.listen {
            *text = address::parse_listen(text, DEFAULT_LINK_PORT)?.to_string();
        }
        let hosts = std::mem::take(&mut self.join);
        for text in &hosts {
            let (host, port) = address::split(text, DEFAULT_LINK_PORT)?;
            let addresses = address::look_up(host, port)?.take(MAX_JOINS / hosts.len());
            self.join.extend(addresses.map(|address| address.to_string()));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(game: Game, line: &str) -> Result<HostedOptions, String> {
        HostedOptions::parse(game, &line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn options_are_found_however_they_are_spelled() {
        let options = parse(Game::Mazewar, "--bots=3 -time_interval 50 --port 9 --loss 5").unwrap();
        assert_eq!((options.bots, options.port), (3, Some(9)));
        let expected = [("time-interval", "50"), ("loss", "5")];
        assert_eq!(options.passed_on, expected.map(|(name, it)| (name.into(), Some(it.into()))));
    }

    #[test]
    fn every_option_that_the_manual_lists_may_be_hosted() {
        let line = "castle --game x --shared --rounds --chase --first-to 2 --seed 1 --bots 1 \
                    --strength hard --pace 9";
        assert_eq!(parse(Game::Goldchase, line).unwrap().strength, Strength::Hard);
        let line = "--maze rings --match 1m --teams --bots 1 --strength easy --port 9 --ttl 0 \
                    --interface lo --group 224.1.1.2 --listen --join ann --passphrase-file x";
        assert_eq!(parse(Game::Mazewar, line).unwrap().listen.unwrap(), "5245");
    }

    #[test]
    fn the_host_cannot_choose_a_name_or_another_mode() {
        for line in ["ann", "--list", "--headless", "-robot"] {
            assert!(parse(Game::Mazewar, line).is_err(), "{line}");
        }
        for line in ["--status", "--bot", "--watch", "--generate 9x9"] {
            assert!(parse(Game::Goldchase, line).is_err(), "{line}");
        }
    }
}
