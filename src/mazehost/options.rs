//! The options that the host gave for the game, taken apart by the game's own parser.

use std::{
    ffi::{OsStr, OsString},
    iter,
    path::Path,
};

use clap::{
    Arg, ArgMatches, CommandFactory,
    error::{ContextKind, ErrorKind},
    parser::ValueSource,
};

use super::cli::Game;
use crate::{game, mazewar};

/// Options that say who plays, or that do something other than play.
const NOT_FOR_GUESTS: [&str; 13] = [
    "bot", "check", "dry-run", "generate", "guest", "headless", "json", "list", "name", "robot",
    "sniff", "status", "watch",
];

/// Those of `mazehost` itself.
const SERVER_OPTIONS: [&str; 2] = ["--listen", "--open"];

#[derive(Debug, thiserror::Error)]
pub enum BadOption {
    #[error("{0} is not for a hosted game: guests play, under their login names")]
    NotForGuests(String),
    #[error("{0} is an option of mazehost, so it goes before the game's name")]
    Misplaced(String),
}

pub struct Options(Vec<GivenOption>);

struct GivenOption {
    /// Its long name, or `map` for Gold Chase's one positional argument.
    name: String,
    /// The arguments that give it again.
    words: Vec<OsString>,
}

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
                _ => error.exit(),
            }
        })?;

        let mut options = Vec::new();
        for arg in command.get_arguments() {
            let id = arg.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let name = arg.get_long().unwrap_or(id);
            if NOT_FOR_GUESTS.contains(&name) {
                let what = if arg.is_positional() { format!("a {name}") } else { arg.to_string() };
                return Err(BadOption::NotForGuests(what));
            }
            options.push(GivenOption { name: name.into(), words: words_of(arg, &matches) });
        }
        Ok(Self(options).letting_guests_through())
    }

    /// A player with `--ttl 0` is never bridged, so `--listen` would not reach the guests. Playing
    /// on loopback keeps their multicast on this machine just as well.
    fn letting_guests_through(mut self) -> Self {
        if self.has("listen") && self.number("ttl") == Some(0) {
            self.0.retain(|option| option.name != "ttl" && option.name != "interface");
            let words = vec!["--interface".into(), "lo".into()];
            self.0.push(GivenOption { name: "interface".into(), words });
        }
        self
    }

    /// The arguments for all the options but those named.
    pub fn without(&self, names: &[&str]) -> Vec<OsString> {
        let kept = self.0.iter().filter(|option| !names.contains(&option.name.as_str()));
        kept.flat_map(|option| option.words.clone()).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|option| option.name == name)
    }

    /// N of `--bots N`, or 0.
    pub fn bots(&self) -> usize {
        self.number("bots").unwrap_or(0)
    }

    fn number(&self, name: &str) -> Option<usize> {
        self.0.iter().find(|option| option.name == name)?.words.last()?.to_str()?.parse().ok()
    }
}

fn words_of(arg: &Arg, matches: &ArgMatches) -> Vec<OsString> {
    let values = matches.get_raw(arg.get_id().as_str()).into_iter().flatten();
    let is_like_a_flag = |value: &OsStr| value.as_encoded_bytes().starts_with(b"-");
    let Some(long) = arg.get_long() else {
        let path = |value| Path::new(if is_like_a_flag(value) { "." } else { "" }).join(value);
        return values.map(|value| path(value).into()).collect();
    };
    let flag = OsString::from(format!("--{long}"));
    if !arg.get_action().takes_values() || values.clone().next().is_none() {
        return vec![flag];
    }
    let with_value = |value: &OsStr| {
        if arg.is_require_equals_set() || is_like_a_flag(value) {
            vec![[&flag, value].join(OsStr::new("="))]
        } else {
            vec![flag.clone(), value.into()]
        }
    };
    values.flat_map(with_value).collect()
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
        assert_eq!(options.bots(), 3);
        assert_eq!(options.without(&["bots", "time-interval"]), ["--port", "9"]);
    }

    #[test]
    fn a_value_never_turns_into_a_flag() {
        let options = parse(Game::Goldchase, "--game=-x --rounds -- -map").unwrap();
        assert_eq!(options.without(&[]), ["./-map", "--game=-x", "--rounds"]);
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
