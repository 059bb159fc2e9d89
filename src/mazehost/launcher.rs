//! Which program to run for a guest, and with which arguments.

use std::{
    env,
    error::Error,
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    process::Stdio,
};

use tokio::process::Command;

use super::{
    cli::Game,
    options::Options,
    process::{self, Process},
};
use crate::name::Name;

/// Mazewar's options that apply once, and not for each guest.
const APPLIED_ONCE: [&str; 3] = ["bots", "time-interval", "listen"];

pub struct Launcher {
    game: Game,
    program: PathBuf,
    options: Options,
}

impl Launcher {
    pub fn new(game: Game, args: &[OsString]) -> Result<Self, Box<dyn Error>> {
        let options = Options::parse(game, args)?;
        // `Command` looks for a bare name on PATH.
        let beside = env::current_exe()?.with_file_name(game.program());
        let program = if beside.is_file() { beside } else { game.program().into() };
        Ok(Self { game, program, options })
    }

    /// Has the game check its options and files without playing, and gives its exit status.
    pub async fn dry_run(&self) -> Result<u8, String> {
        let mut command = process::command(&self.program);
        command.arg("--dry-run").args(self.options.without(&[])).stdin(Stdio::null());
        let name = self.game.program();
        let mut process = Process::spawn(&mut command).map_err(|why| match why.kind() {
            io::ErrorKind::NotFound => format!("{name} is neither beside mazehost nor on PATH"),
            _ => format!("cannot run {}: {why}", self.program.display()),
        })?;
        Ok(process.wait().await)
    }

    /// One guest's game. The name stands where it cannot be read as a flag.
    pub fn for_guest(&self, name: &Name, has_terminal: bool) -> Command {
        let mut command = process::command(&self.program);
        command.args(self.player_args()).args((!has_terminal).then_some("--headless"));
        match self.game {
            Game::Goldchase => command.arg(format!("--name={name}")),
            Game::Mazewar => command.args(["--", name.as_str()]),
        };
        command
    }

    /// The one process for the options that apply once, if any were given.
    ///
    /// Mazewar's robots live inside the process that asked for them, so this one runs them all and
    /// is itself the last. With no robots, it only listens. Gold Chase needs no such process,
    /// because its `--guest` tops the bots up.
    pub fn for_background(&self) -> Option<Command> {
        let mut command = process::command(&self.program);
        match (self.game, self.options.bots()) {
            (Game::Mazewar, count @ 1..) => command
                .args(self.options.without(&["bots", "match"]))
                .args(["--headless", "--robot", &format!("--bots={}", count - 1)])
                .arg(format!("bot{count}")),
            (Game::Mazewar, 0) if self.options.has("listen") => command
                .args(self.options.without(&["bots", "match", "time-interval"]))
                .arg("--sniff"),
            _ => return None,
        };
        Some(command)
    }

    /// The command with which the host joins the game, started the way that mazehost was.
    pub fn for_host(&self) -> Vec<OsString> {
        let typed = env::args_os().next().filter(|_| self.program.is_absolute());
        let program = Path::new(&typed.unwrap_or_default()).with_file_name(self.game.program());
        [vec![program.into()], self.player_args()].concat()
    }

    fn player_args(&self) -> Vec<OsString> {
        match self.game {
            Game::Goldchase => [self.options.without(&[]), vec!["--guest".into()]].concat(),
            Game::Mazewar => self.options.without(&APPLIED_ONCE),
        }
    }
}
