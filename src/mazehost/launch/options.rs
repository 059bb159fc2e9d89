//! The options that the host gave for the game, taken apart by the game's own parser.

use std::{
    ffi::{OsStr, OsString},
    iter,
    path::Path,
};

use clap::{
    CommandFactory,
    error::{ContextKind, ErrorKind},
    parser::ValueSource,
};

use crate::{game, manual, mazehost::evening::room::Game, mazewar};

/// Gold Chase's one positional argument. Every other option goes by its long name.
pub const MAP: &str = "map";

/// The options that may be hosted. Any other is refused, so a new one reaches no guest by accident.
fn hostable(game: Game) -> &'static str {
    match game {
        Game::Goldchase => "map game shared rounds chase first-to seed bots strength pace",
        Game::Mazewar => {
            "maze match bots time-interval port interface ttl group loss listen join passphrase-file"
        }
    }
}

/// Those of `mazehost` itself.
const SERVER_OPTIONS: [&str; 2] = ["--listen", "--open"];

#[derive(Debug, thiserror::Error)]
pub enum BadOption {
    #[error("{0} is not for a hosted game: guests play, under their login names")]
    NotForGuests(String),
    #[error("{0} is an option of mazehost, so it goes before the game's name")]
    Misplaced(String),
}

/// Each name with its value, unless it is a flag.
pub struct Options(Vec<(String, Option<OsString>)>);

impl Options {
    /// Exits as the game would if the arguments are wrong, or ask for its help.
    pub fn parse(game: Game, args: &[OsString]) -> Result<Self, BadOption> {
        let args = iter::once(game.program().into()).chain(args.iter().cloned());
        let (mut command, args): (_, Vec<_>) = match game {
            Game::Goldchase => (game::Cli::command(), args.collect()),
            Game::Mazewar => (mazewar::Cli::command(), mazewar::Cli::prepare(args)),
        };
        let matches = command.try_get_matches_from_mut(args).map_err(|error| {
            let culprit = error.get(ContextKind::InvalidArg).map(ToString::to_string);
            match culprit.filter(|it| SERVER_OPTIONS.contains(&it.as_str())) {
                Some(option) if error.kind() == ErrorKind::UnknownArgument => {
                    BadOption::Misplaced(option)
                }
                _ => manual::exit(error),
            }
        })?;

        let mut options = Vec::new();
        for arg in command.get_arguments() {
            let id = arg.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let name = arg.get_long().unwrap_or(id);
            if !hostable(game).split(' ').any(|it| it == name) {
                let what = if arg.is_positional() { format!("a {name}") } else { arg.to_string() };
                return Err(BadOption::NotForGuests(what));
            }
            let takes_values = arg.get_action().takes_values();
            for value in matches.get_raw(id).into_iter().flatten() {
                options.push((name.into(), takes_values.then(|| value.into())));
            }
        }
        Ok(Self(options))
    }

    /// The arguments for all the options but those named. No value can be taken for a flag.
    pub fn without(&self, names: &[&str]) -> Vec<OsString> {
        let kept = self.0.iter().filter(|(name, _)| !names.contains(&name.as_str()));
        let argument = |(name, value): &(String, Option<OsString>)| match value {
            Some(path) if name == MAP => {
                let is_like_a_flag = path.as_encoded_bytes().starts_with(b"-");
                Path::new(if is_like_a_flag { "." } else { "" }).join(path).into()
            }
            Some(value) => [format!("--{name}=").as_ref(), &**value].join(OsStr::new("")),
            None => format!("--{name}").into(),
        };
        kept.map(argument).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|option| option.0 == name)
    }

    pub fn value(&self, name: &str) -> Option<&OsStr> {
        self.0.iter().find(|option| option.0 == name)?.1.as_deref()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.value(name)?.to_str()?.parse().ok()
    }

    pub fn add(&mut self, name: &str, value: impl Into<OsString>) {
        self.0.push((name.into(), Some(value.into())));
    }

    /// Gives the values that it had.
    pub fn remove(&mut self, name: &str) -> Vec<OsString> {
        self.0.extract_if(.., |option| option.0 == name).filter_map(|option| option.1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(game: Game, line: &str) -> Result<Options, BadOption> {
        Options::parse(game, &line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn options_are_found_however_they_are_spelled() {
        let options = parse(Game::Mazewar, "--bots=3 -time_interval 50 --port 9").unwrap();
        assert_eq!(options.number("bots"), Some(3));
        assert_eq!(options.without(&["bots", "time-interval"]), ["--port=9"]);
    }

    #[test]
    fn a_value_never_turns_into_a_flag() {
        let options = parse(Game::Goldchase, "--game=-x --rounds -- -map").unwrap();
        assert_eq!(options.without(&[]), ["./-map", "--game=-x", "--rounds"]);
    }

    #[test]
    fn every_hostable_option_exists() {
        for (game, command) in
            [(Game::Goldchase, game::Cli::command()), (Game::Mazewar, mazewar::Cli::command())]
        {
            for name in hostable(game).split(' ').filter(|&name| name != MAP) {
                assert!(command.get_arguments().any(|it| it.get_long() == Some(name)), "{name}");
            }
        }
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
