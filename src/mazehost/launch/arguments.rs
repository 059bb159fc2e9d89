//! The one place where a table's settings and the host's options become a game's arguments.

use std::{
    ffi::{OsStr, OsString},
    fmt::Display,
};

use super::{Launcher, Role};
use crate::{
    mazehost::evening::{Game, Table},
    strength::Strength,
};

const LOOPBACK: &str = "127.0.0.1";

impl Launcher {
    /// No value can be taken for a flag: each follows an `=`, or the `--` that ends the options.
    pub(super) fn arguments(&self, table: &Table, role: Role) -> Vec<OsString> {
        let mode = [
            flag("dry-run", role == Role::DryRun),
            flag("watch", matches!(role, Role::Watcher(_) | Role::Scorekeeper(_))),
            flag("headless", matches!(role, Role::Program(_) | Role::Scorekeeper(_))),
            option("record", if let Role::Scorekeeper(file) = role { file } else { None }),
        ];
        let rest = match table.id.game {
            Game::Goldchase => self.gold_chase(table, role),
            Game::Mazewar => self.mazewar(table, role),
        };
        mode.into_iter().chain(rest).flatten().collect()
    }

    /// Whichever guest comes first creates the game, and `--guest` tops the bots up.
    fn gold_chase(&self, table: &Table, role: Role) -> Vec<Option<OsString>> {
        let name = match table.id.number {
            1 => self.game_name.clone(),
            number => format!("{}-{number}", self.game_name),
        };
        let mut arguments =
            vec![option("game", Some(name)), flag("shared", self.options.is_shared)];
        if !matches!(role, Role::Scorekeeper(_)) {
            arguments.extend(self.passed_on().chain(bots(table)));
            arguments.extend([
                flag("chase", self.only_game.is_none()),
                option("first-to", table.settings.length.as_ref()),
                flag("guest", role != Role::DryRun),
                shown("name", role.guest()),
                Some("--".into()),
                self.board_path(&table.settings).map(Into::into),
            ]);
        }
        arguments
    }

    /// Robots live inside the process that asked for them, so the scorekeeper runs them all.
    fn mazewar(&self, table: &Table, role: Role) -> Vec<Option<OsString>> {
        let (options, settings) = (&self.options, &table.settings);
        // With `--ttl 0` guests would not be bridged to those who come by `--listen`. Playing on
        // loopback keeps their multicast on this machine just as well.
        let is_bridged_locally = self.listens() && options.ttl == Some(0);
        let interface = options.interface.as_deref().filter(|_| !is_bridged_locally);
        let is_local = self.is_private || table.port.is_some() || is_bridged_locally;
        let mut arguments = vec![
            option("maze", self.board_path(settings)),
            shown("port", table.port.as_ref().map(|it| it.0).or(options.port)),
            option("interface", interface.or(is_local.then_some(LOOPBACK))),
            shown("ttl", options.ttl.filter(|_| !is_bridged_locally)),
            option("passphrase-file", options.passphrase_file.as_ref()),
            flag("guest", !matches!(role, Role::Watcher(_) | Role::DryRun)),
        ];
        arguments.extend(options.join.iter().map(|address| option("join", Some(address))));
        arguments.extend(self.passed_on());
        if matches!(role, Role::Scorekeeper(_) | Role::DryRun) {
            arguments.extend(bots(table));
            arguments.push(option("listen", options.listen.as_ref()));
        }
        if let Role::Player(name) | Role::Program(name) = role {
            arguments.extend([
                option("match", settings.length.as_ref()),
                flag("teams", settings.has_teams),
                shown("guest-id", Some(self.guest_id(name))),
                Some("--".into()),
                Some(name.as_str().into()),
            ]);
        }
        arguments
    }

    fn passed_on(&self) -> impl Iterator<Item = Option<OsString>> {
        let options = self.options.passed_on.iter();
        options.map(|(name, value)| option(name, value.as_ref()).or(flag(name, true)))
    }
}

fn bots(Table { settings, .. }: &Table) -> [Option<OsString>; 2] {
    let strength = Some(settings.strength).filter(|&it| it != Strength::default());
    [shown("bots", Some(settings.bots)), shown("strength", strength)]
        .map(|it| it.filter(|_| settings.bots > 0))
}

fn flag(name: &str, is_set: bool) -> Option<OsString> {
    is_set.then(|| format!("--{name}").into())
}

fn option(name: &str, value: Option<impl AsRef<OsStr>>) -> Option<OsString> {
    Some([format!("--{name}=").as_ref(), value?.as_ref()].join(OsStr::new("")))
}

/// An option whose value is written as it is displayed.
fn shown(name: &str, value: Option<impl Display>) -> Option<OsString> {
    option(name, value.map(|value| value.to_string()))
}
