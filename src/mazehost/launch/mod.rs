//! Which program to run for a guest, and with which arguments.

mod options;
pub mod process;
pub mod pty_opener;
pub mod sandbox;

use std::{env, error::Error, ffi::OsString, path::PathBuf, process::Stdio};

use nix::unistd::{AccessFlags, access};
use tokio::process::Command;

use self::{
    options::{MAP, Options},
    process::Process,
};
use crate::{
    address::{self, AddressError},
    game::maps::level::COURSE_FILE,
    mazehost::evening::room::{Game, Table, Whereabouts},
    mazewar::{DEFAULT_LINK_PORT, MAX_JOINS, PASSPHRASE_VARIABLE},
    name::Name,
};

/// How the games are played from the lobby.
const LOBBY_GAMES: [(Game, &str); 2] =
    [(Game::Goldchase, "--chase --first-to 3 --bots 2"), (Game::Mazewar, "--match 5m --bots 2")];
/// Mazewar's options that apply once, and not for each guest.
const APPLIED_ONCE: [&str; 3] = ["bots", "time-interval", "listen"];

pub struct Launcher {
    /// `None` when there is a lobby.
    only_game: Option<Game>,
    games: Vec<HostedGame>,
    /// This program, which is also the lobby.
    own_program: PathBuf,
}

struct HostedGame {
    game: Game,
    program: PathBuf,
    options: Options,
    /// A random passphrase for Mazewar. It owes nothing to the password, since anybody who hears
    /// one datagram can try passphrases offline.
    secret: Option<String>,
}

impl Launcher {
    pub fn new(
        only_game: Option<Game>,
        args: &[OsString],
        is_open: bool,
    ) -> Result<Self, Box<dyn Error>> {
        let own_program = env::current_exe()?;
        let wanted = match only_game {
            Some(game) => vec![(game, args.to_vec())],
            None => LOBBY_GAMES
                .map(|(game, line)| (game, line.split(' ').map(Into::into).collect()))
                .into(),
        };
        let mut games = Vec::new();
        for (game, args) in wanted {
            let (options, name) = (Options::parse(game, &args)?, game.program());
            let path = env::var_os("PATH").unwrap_or_default();
            let on_path = env::split_paths(&path).map(|folder| folder.join(name));
            let program = ([own_program.with_file_name(name)].into_iter().chain(on_path))
                .find(|it| it.is_file() && access(it, AccessFlags::X_OK).is_ok())
                .ok_or(format!("{name} is neither beside mazehost nor on PATH"))?;
            let mut hosted = HostedGame { game, program, options, secret: None };
            hosted.keep_apart(is_open);
            games.push(hosted);
        }
        Ok(Self { only_game, games, own_program })
    }

    pub fn only_game(&self) -> Option<Game> {
        self.only_game
    }

    pub fn serves(&self, game: Game) -> bool {
        self.hosted(game).is_some()
    }

    /// Has the games check their options and files without playing, and gives the exit status.
    pub async fn dry_run(&self) -> Result<u8, String> {
        for hosted in &self.games {
            let mut command = hosted.command();
            command.arg("--dry-run").args(hosted.options.without(&[])).stdin(Stdio::null());
            let cannot_run = |why| format!("cannot run {}: {why}", hosted.program.display());
            if let status @ 1.. = Process::spawn(&mut command).map_err(cannot_run)?.wait().await {
                return Ok(status);
            }
        }
        Ok(0)
    }

    /// Puts addresses in place of hosts' names, which cannot be looked up in the sandbox.
    pub fn look_up_names(&mut self) -> Result<(), AddressError> {
        for HostedGame { options, .. } in &mut self.games {
            for text in options.remove("listen") {
                let address = address::parse_listen(&text.to_string_lossy(), DEFAULT_LINK_PORT)?;
                options.add("listen", address.to_string());
            }
            let hosts = options.remove("join");
            for text in hosts.iter().map(|text| text.to_string_lossy()) {
                let (host, port) = address::split(&text, DEFAULT_LINK_PORT)?;
                for address in address::look_up(host, port)?.take(MAX_JOINS / hosts.len()) {
                    options.add("join", address.to_string());
                }
            }
        }
        Ok(())
    }

    /// All that is ever run.
    pub fn programs(&self) -> impl Iterator<Item = PathBuf> {
        let lobby = self.only_game.is_none().then(|| self.own_program.clone());
        self.games.iter().map(|hosted| hosted.program.clone()).chain(lobby)
    }

    /// The host's files that the games read.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.games.iter().flat_map(|HostedGame { game, options, .. }| match game {
            Game::Goldchase => [options.value(MAP).or(Some(COURSE_FILE.as_ref())), None],
            Game::Mazewar => [options.value("maze"), options.value("passphrase-file")],
        });
        named.flatten().map(PathBuf::from).filter(|path| path.is_file())
    }

    /// The random passphrase, if players who come by Mazewar's `--listen` will need it.
    pub fn secret_for_joiners(&self) -> Option<&str> {
        let mazewar = self.hosted(Game::Mazewar).filter(|it| it.options.has("listen"))?;
        mazewar.secret.as_deref()
    }

    /// Whether Mazewar admits players who have no secret at all.
    pub fn has_open_mazewar(&self) -> bool {
        self.hosted(Game::Mazewar).is_some_and(|it| it.secret.is_none() && !it.has_passphrase())
    }

    /// One guest's lobby or game. The name stands where it cannot be read as a flag.
    pub fn for_guest(&self, name: &Name, whereabouts: Whereabouts, has_terminal: bool) -> Command {
        let found = whereabouts.table().and_then(|table| Some((table, self.hosted(table.game())?)));
        let Some((table, hosted @ HostedGame { options, .. })) = found else {
            let mut command = process::command(&self.own_program);
            command.arg("--lobby");
            return command;
        };
        let is_watching = whereabouts == Whereabouts::Watching(table);
        let mut command = hosted.command();
        command
            .args((!has_terminal).then_some("--headless"))
            .args(is_watching.then_some("--watch"));
        match table {
            Table::GoldChase(number) => {
                let game = options.value("game").unwrap_or_default().display();
                let suffix = if number == 1 { String::new() } else { format!("-{number}") };
                command.args(options.without(&["game"])).arg(format!("--game={game}{suffix}"));
                command.arg("--guest").arg(format!("--name={name}"))
            }
            Table::Mazewar if is_watching => {
                command.args(options.without(&[&APPLIED_ONCE[..], &["match"]].concat()))
            }
            Table::Mazewar => {
                command.args(options.without(&APPLIED_ONCE)).args(["--guest", "--", name.as_str()])
            }
        };
        command
    }

    /// The one process for the options that apply once, if any were given.
    ///
    /// Mazewar's robots live inside the process that asked for them, so a spectator runs them all.
    /// Gold Chase needs no such process, because its `--guest` tops the bots up.
    pub fn for_background(&self) -> Option<Command> {
        let hosted @ HostedGame { options, .. } = self.hosted(Game::Mazewar)?;
        (options.has("bots") || options.has("listen")).then(|| {
            let mut command = hosted.command();
            command.args(options.without(&["match"])).args(["--watch", "--headless"]);
            command
        })
    }

    fn hosted(&self, game: Game) -> Option<&HostedGame> {
        self.games.iter().find(|hosted| hosted.game == game)
    }
}

impl HostedGame {
    /// Makes it a game of its own, as far as the host has not chosen otherwise.
    fn keep_apart(&mut self, is_open: bool) {
        if self.game == Game::Goldchase {
            if !self.options.has("game") {
                self.options.add("game", format!("hosted-{:08x}", rand::random::<u32>()));
            }
            return;
        }
        let needs_guard = !is_open && !self.has_passphrase();
        let options = &mut self.options;
        // The game that is joined has a passphrase of its own, or none.
        self.secret = (needs_guard && !options.has("join"))
            .then(|| format!("{:032x}", rand::random::<u128>()));
        // With `--ttl 0` guests would not be bridged to those who come by `--listen`. Playing on
        // loopback keeps their multicast on this machine just as well.
        let is_bridged_locally = options.has("listen") && options.number("ttl") == Some(0);
        if is_bridged_locally {
            options.remove("ttl");
            options.remove("interface");
        }
        if (needs_guard || is_bridged_locally) && !options.has("interface") {
            options.add("interface", "127.0.0.1");
        }
    }

    fn has_passphrase(&self) -> bool {
        self.options.has("passphrase-file") || env::var_os(PASSPHRASE_VARIABLE).is_some()
    }

    fn command(&self) -> Command {
        let mut command = process::command(&self.program);
        command.envs(self.secret.as_ref().map(|secret| (PASSPHRASE_VARIABLE, secret)));
        command
    }
}
