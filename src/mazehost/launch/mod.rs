//! Starting the lobbies and the games: which program, with which arguments, in which sandbox.

mod arguments;
mod boards;
mod options;
mod process;
pub mod pty_opener;
mod recordings;
pub mod sandbox;

use std::{
    env,
    error::Error,
    hash::{BuildHasher, RandomState},
    net::{Ipv4Addr, UdpSocket},
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use nix::unistd::{AccessFlags, access};
use tokio::process::Command;

use self::{options::HostedOptions, recordings::RecordingFolder};
pub use self::{
    process::{Pipes, Process, SERVER_FD, TIME_TO_LEAVE, never_preempt, pass_on},
    pty_opener::PtyOpener,
};
use super::{
    cli::Cli,
    evening::{Board, Game, Table, TableId, TableSettings},
};
use crate::{mazewar::PASSPHRASE_VARIABLE, name::Name};

/// What a game's process is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role<'a> {
    Player(&'a Name),
    /// A guest with no terminal.
    Program(&'a Name),
    Watcher(&'a Name),
    /// The table's own spectator, and the file that it records in.
    Scorekeeper(Option<&'a Path>),
    /// It checks the options and the files, and exits.
    DryRun,
}

pub struct Launcher {
    /// `None` when there is a lobby.
    pub only_game: Option<Game>,
    pub options: HostedOptions,
    pub boards: Vec<Board>,
    pub recordings: Option<RecordingFolder>,
    /// The games that are served, and where they were found.
    programs: Vec<(Game, PathBuf)>,
    /// This program, which is also the lobby.
    own_program: PathBuf,
    /// The `--game` of Gold Chase's first table.
    game_name: String,
    /// Whether the server has a password, and the host has given Mazewar no passphrase.
    is_private: bool,
    /// A random passphrase for a private Mazewar. It is not derived from the password, since
    /// anybody who hears one datagram can try passphrases offline.
    secret: Option<String>,
    guest_ids: RandomState,
}

impl<'a> Role<'a> {
    fn guest(self) -> Option<&'a Name> {
        match self {
            Self::Player(name) | Self::Program(name) | Self::Watcher(name) => Some(name),
            Self::Scorekeeper(_) | Self::DryRun => None,
        }
    }
}

impl Launcher {
    pub fn new(cli: &Cli) -> Result<Self, Box<dyn Error>> {
        let options = cli.game.map(|game| HostedOptions::parse(game, &cli.options));
        let options = options.transpose()?.unwrap_or_default();
        let boards = boards::offered(cli, options.board.clone())?;
        let own_program = env::current_exe()?;
        let games = Game::ALL.into_iter().filter(|&game| cli.game.is_none_or(|only| only == game));
        let programs = games.map(|game| Ok((game, find_program(game, &own_program)?)));
        let recordings = cli.record.as_deref().map(|folder| {
            RecordingFolder::prepare(folder)
                .map_err(|why| format!("cannot record in {}: {why}", folder.display()))
        });
        let has_passphrase =
            options.passphrase_file.is_some() || env::var_os(PASSPHRASE_VARIABLE).is_some();
        let is_private = !cli.open && !has_passphrase;
        let random_name = format!("hosted-{:08x}", rand::random::<u32>());
        Ok(Self {
            only_game: cli.game,
            boards,
            programs: programs.collect::<Result<_, String>>()?,
            recordings: recordings.transpose()?,
            own_program,
            game_name: options.game_name.clone().unwrap_or(random_name),
            is_private,
            // A game that is joined has a passphrase of its own, or none.
            secret: (is_private && options.join.is_empty())
                .then(|| format!("{:032x}", rand::random::<u128>())),
            guest_ids: RandomState::new(),
            options,
        })
    }

    /// The one table of a server that has no lobby.
    pub fn only_table(&self) -> Option<TableSettings> {
        let HostedOptions { bots, strength, has_teams, ref length, .. } = self.options;
        let usual = TableSettings::usual(self.only_game?, &self.boards);
        Some(TableSettings { bots, strength, has_teams, length: length.clone(), ..usual })
    }

    /// Has the games check their options and files without playing, and gives the exit status.
    pub async fn dry_run(&self) -> Result<u8, String> {
        for &(game, ref program) in &self.programs {
            let settings =
                self.only_table().unwrap_or_else(|| TableSettings::usual(game, &self.boards));
            let table = self.new_table(TableId { game, number: 1 }, settings, &[])?;
            let started = Process::spawn(self.for_game(&table, Role::DryRun).stdin(Stdio::null()));
            let cannot_run = |why| format!("cannot run {}: {why}", program.display());
            if let status @ 1.. = started.map_err(cannot_run)?.wait().await {
                return Ok(status);
            }
        }
        Ok(0)
    }

    /// A private Mazewar gets a port of its own, since on the usual one other players on this
    /// machine would be asked for its passphrase. Only one open Mazewar can have the usual port, and
    /// it must be in the default maze, which players on the LAN expect.
    pub fn new_table(
        &self,
        id: TableId,
        settings: TableSettings,
        others: &[Table],
    ) -> Result<Table, String> {
        let is_taken = others.iter().any(|it| it.id.game == Game::Mazewar && it.port.is_none());
        let is_usual = settings.board == TableSettings::usual(id.game, &self.boards).board;
        let needs_own_port = id.game == Game::Mazewar
            && self.options.port.is_none()
            && (self.is_private || is_taken || !is_usual);
        let port = needs_own_port.then(reserve_port).transpose()?;
        Ok(Table { id, settings, port, scores: None })
    }

    /// Whether players who have Mazewar can come by its `--listen`.
    pub fn listens(&self) -> bool {
        self.options.listen.is_some()
    }

    /// The random passphrase, if those players will need it.
    pub fn secret_for_joiners(&self) -> Option<&str> {
        self.secret.as_deref().filter(|_| self.listens())
    }

    /// Whether the server has a password, but joins a Mazewar that has no passphrase.
    pub fn joins_open_game(&self) -> bool {
        self.is_private && self.secret.is_none()
    }

    /// The id of a guest's rat. It stays the same all evening, so they can come back to their score.
    pub fn guest_id(&self, name: &Name) -> u32 {
        (self.guest_ids.hash_one(name.as_str().to_lowercase()) as u32).max(1)
    }

    pub fn for_lobby(&self) -> Command {
        let mut command = process::command(&self.own_program);
        command.arg("--lobby");
        command
    }

    pub fn for_game(&self, table: &Table, role: Role) -> Command {
        let program =
            self.program(table.id.game).expect("tables open only for games that are served");
        let mut command = process::command(program);
        let secret = self.secret.as_ref().filter(|_| table.id.game == Game::Mazewar);
        command.args(self.arguments(table, role)).envs(secret.map(|it| (PASSPHRASE_VARIABLE, it)));
        command
    }

    fn program(&self, game: Game) -> Option<&Path> {
        Some(&self.programs.iter().find(|it| it.0 == game)?.1)
    }

    fn board_path(&self, settings: &TableSettings) -> Option<&Path> {
        let is_meant = |it: &&Board| it.game == settings.game && it.name == settings.board;
        Some(&self.boards.iter().find(is_meant)?.path)
    }
}

/// A port that no other table or server is given while the socket is open. The game itself binds
/// the multicast group's address, so the socket is not in its way.
fn reserve_port() -> Result<(u16, Arc<UdpSocket>), String> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0));
    let reserved = socket.and_then(|socket| Ok((socket.local_addr()?.port(), Arc::new(socket))));
    reserved.map_err(|why| format!("cannot find a port for Mazewar: {why}"))
}

fn find_program(game: Game, own_program: &Path) -> Result<PathBuf, String> {
    let (name, path) = (game.program(), env::var_os("PATH").unwrap_or_default());
    let on_path = env::split_paths(&path).map(|folder| folder.join(name));
    ([own_program.with_file_name(name)].into_iter().chain(on_path))
        .find(|it| it.is_file() && access(it, AccessFlags::X_OK).is_ok())
        .ok_or(format!("{name} is neither beside mazehost nor on PATH"))
}
