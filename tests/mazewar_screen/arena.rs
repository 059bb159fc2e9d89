//! A game of one test's own, and ways to read a player's screen.

use std::{
    fs,
    net::{Ipv4Addr, UdpSocket},
    process::Command,
};

use tempfile::TempDir;

use crate::support::Terminal;

pub const GROUP: &str = "224.1.1.1";

/// A hall along row 6, crossed at column 10. Row 14 is out of sight of both.
const MAZE: &str = "\
********************************
********** *********************
********** *********************
********** *********************
********** *********************
********** *********************
*                              *
********** *********************
********** *********************
********** *********************
********** *********************
********** *********************
********** *********************
********************************
*                              *
********************************
";

/// The rat's eye view takes the columns left of this on an 80x24 terminal, and the map the rest.
pub const MAP_COLUMN: usize = 48;

pub struct Arena {
    /// Holding the port on this address keeps every other test from being given it.
    pub socket: UdpSocket,
    pub folder: TempDir,
}

impl Arena {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("cross.maze"), MAZE).unwrap();
        Self { socket: UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), folder }
    }

    pub fn port(&self) -> u16 {
        self.socket.local_addr().unwrap().port()
    }

    /// On our port, but in the built-in maze.
    pub fn outsider(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mazewar"));
        command.current_dir(&self.folder).args(arguments.split_whitespace());
        command.args(["--interface", "127.0.0.1", "--ttl", "0", "--group", GROUP]);
        command.args(["--port", &self.port().to_string()]);
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.outsider(&format!("{arguments} --maze cross.maze"))
    }

    /// A player at 80x24, once its screen is up.
    pub fn join(&self, arguments: &str) -> Terminal {
        start(&mut self.command(arguments))
    }
}

pub fn start(command: &mut Command) -> Terminal {
    let terminal = Terminal::spawn(command, 24, 80);
    terminal.wait_for("q quit");
    terminal
}

pub trait Player {
    /// What the map shows in a cell of the maze, at 80x24.
    fn map_at(&self, x: usize, y: usize) -> char;
    /// The row of the score table that has this name.
    fn score_row(&self, name: &str) -> Option<usize>;
    fn score(&self, name: &str) -> Option<i32>;
    /// Whether the name is highlighted, as that of a rat in view is.
    fn sees(&self, name: &str) -> bool;
    fn wait_for_arrow(&self, x: usize, y: usize, arrow: char);
    fn wait_for_score(&self, name: &str, score: i32);
    fn wait_to_see(&self, name: &str);
    fn wait_to_lose_sight_of(&self, name: &str);
}

impl Player for Terminal {
    fn map_at(&self, x: usize, y: usize) -> char {
        self.lines()[y].chars().nth(MAP_COLUMN + x).unwrap_or(' ')
    }

    fn score_row(&self, name: &str) -> Option<usize> {
        find_score(self, name).map(|(row, _)| row)
    }

    fn score(&self, name: &str) -> Option<i32> {
        find_score(self, name).map(|(_, score)| score)
    }

    fn sees(&self, name: &str) -> bool {
        let screen = self.screen();
        let cell = |row| screen.cell(row as u16, MAP_COLUMN as u16 + 1).unwrap();
        self.score_row(name).is_some_and(|row| cell(row).inverse())
    }

    #[track_caller]
    fn wait_for_arrow(&self, x: usize, y: usize, arrow: char) {
        self.wait_until(&format!("{arrow} at {x},{y}"), |me| me.map_at(x, y) == arrow);
    }

    #[track_caller]
    fn wait_for_score(&self, name: &str, score: i32) {
        self.wait_until(&format!("{name} score {score}"), |me| me.score(name) == Some(score));
    }

    #[track_caller]
    fn wait_to_see(&self, name: &str) {
        self.wait_until(&format!("{name} in view"), |me| me.sees(name));
    }

    #[track_caller]
    fn wait_to_lose_sight_of(&self, name: &str) {
        let is_hidden = |me: &Self| me.score_row(name).is_some() && !me.sees(name);
        self.wait_until(&format!("{name} listed but out of view"), is_hidden);
    }
}

/// The row that has this name and ends in a score, and that score. No row of the feed does both.
fn find_score(player: &Terminal, name: &str) -> Option<(usize, i32)> {
    let lines = player.lines().into_iter().enumerate();
    let mut named = lines.filter(|(_, line)| line.contains(&format!("  {name}  ")));
    named.find_map(|(row, line)| Some((row, line.rsplit(' ').next()?.parse().ok()?)))
}
