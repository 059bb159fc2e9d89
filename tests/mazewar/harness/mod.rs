//! A game of one test's own. Its datagrams stay on loopback, on a port that nobody else has.
#![allow(dead_code, reason = "the tests and the benchmark each use their own part of this")]

mod forgery;
mod player;
mod process;

use std::{
    fs,
    net::{Ipv4Addr, UdpSocket},
    process::Command,
};

use tempfile::NamedTempFile;

pub use self::{
    forgery::{flood_datagram, state},
    player::{Player, wait_for_agreement},
    process::{Process, allocated_kib, peak_kib},
};

pub const GROUP: Ipv4Addr = Ipv4Addr::new(224, 1, 1, 1);
/// On any free port, and on loopback alone. Joiners are given it too, to keep their sockets there.
pub const LISTEN: &str = "--listen=127.0.0.1:0";

/// With no network options, so it may run only on a host that the test has made.
pub fn mazewar(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mazewar"));
    command.args(arguments.split_whitespace()).env_remove("MAZEWAR_PASSPHRASE");
    command
}

pub fn maze_file(text: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

/// A maze with nowhere to hide: its floor is row 1, from x = 1 to `length`.
pub fn corridor(length: usize) -> NamedTempFile {
    let wall = format!("{}\n", "*".repeat(32));
    maze_file(format!("{wall}*{:*<31}\n{}", " ".repeat(length), wall.repeat(14)))
}

pub struct Game {
    /// Being bound to 127.0.0.1, it both reserves the port and sends its multicast on loopback.
    socket: UdpSocket,
    /// For the players who start from now on. `None` is the built-in one.
    pub maze: Option<NamedTempFile>,
}

impl Game {
    pub fn new() -> Self {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        socket.set_multicast_ttl_v4(0).unwrap();
        Self { socket, maze: None }
    }

    pub fn in_maze(maze: NamedTempFile) -> Self {
        Self { maze: Some(maze), ..Self::new() }
    }

    pub fn port(&self) -> u16 {
        self.socket.local_addr().unwrap().port()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = mazewar(&format!("--interface 127.0.0.1 --port {}", self.port()));
        if let Some(maze) = &self.maze {
            command.arg("--maze").arg(maze.path());
        }
        command.args(arguments.split_whitespace());
        command
    }

    pub fn join(&self, arguments: &str) -> Player {
        Player::start(&mut self.command(arguments))
    }

    /// Players who have all found each other. Row 6 is a corridor from x = 1 to 30.
    pub fn with<const N: usize>(&self, arguments: [&str; N]) -> [Player; N] {
        let mut players = arguments.map(|arguments| self.join(arguments));
        wait_for_agreement(&mut players);
        players
    }

    /// A `--sniff` that is already listening.
    pub fn sniff(&self) -> Process {
        let sniffer = Process::spawn(&mut self.command("--sniff"));
        sniffer.wait_for_warning("listening");
        sniffer
    }

    /// For a game of one process.
    pub fn wait_for_end_of_joining(&self) {
        let sniffer = self.sniff();
        while sniffer.next_line().contains("JOIN") {}
    }

    pub fn send(&self, datagram: &[u8]) {
        self.socket.send_to(datagram, (GROUP, self.port())).unwrap();
    }
}

/// For a process that was started with [`LISTEN`].
impl Process {
    /// What it tells friends to give to `--join`.
    pub fn invitation(&self) -> String {
        self.wait_for_warning("--join ");
        self.stderr().split_once("--join ").unwrap().1.lines().next().unwrap().into()
    }

    pub fn join_options(&self) -> String {
        format!("{LISTEN} --join {}", self.invitation())
    }
}
