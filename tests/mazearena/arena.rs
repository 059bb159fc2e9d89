//! Runs contests in a folder of their own, which is also where the bots' scratch folders go.

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

/// Runs for the exit of the small map, and so wins whenever it has passed over the real gold.
pub const RUNNER: &str =
    "while read -r line; do case $line in *start*|*reply*) echo right;; esac; done";
pub const SMALL_CHASE: &str = "goldchase --chase small.txt";

pub struct Arena(TempDir);

pub struct Report {
    pub json: Value,
    pub stderr: String,
}

impl Arena {
    pub fn new() -> Self {
        let arena = Self(TempDir::new().unwrap());
        arena.write("small.txt", "1\n**********\n*         \n**********\n");
        fs::create_dir(arena.path().join("tmp")).unwrap();
        arena
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.path().join(file), text).unwrap();
    }

    /// The time limit is one that a busy machine keeps to, unless the arguments have their own.
    pub fn command(&self, entries: &[&str], arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mazearena"));
        command.current_dir(self.path()).env("TMPDIR", self.path().join("tmp"));
        command.env("EXAMPLES", concat!(env!("CARGO_MANIFEST_DIR"), "/examples"));
        command.args(entries.iter().flat_map(|entry| ["--entry", entry]));
        if !arguments.contains("--time-limit") {
            command.args(["--time-limit", "20000"]);
        }
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run(&self, entries: &[&str], arguments: &str) -> Report {
        let output = self.command(entries, &format!("--json {arguments}")).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{stderr}");
        self.assert_nothing_is_left();
        Report { json: serde_json::from_slice(&output.stdout).unwrap(), stderr }
    }

    /// The processes that run in the folder: the arena's, and its bots'.
    pub fn processes(&self) -> usize {
        let folder = self.path().canonicalize().unwrap();
        let folders = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path().join("cwd"));
        folders.filter(|cwd| cwd.read_link().is_ok_and(|it| it == folder)).count()
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        assert_eq!(
            (self.processes(), fs::read_dir(self.path().join("tmp")).unwrap().count()),
            (0, 0)
        );
    }
}

impl Report {
    pub fn names(&self) -> Vec<&str> {
        self.rows().iter().map(|row| row["name"].as_str().unwrap()).collect()
    }

    /// Games, wins and forfeits.
    pub fn counts(&self, name: &str) -> [u64; 3] {
        let row = self.rows().iter().find(|row| row["name"] == name).unwrap();
        ["games", "wins", "forfeits"].map(|field| row[field].as_u64().unwrap())
    }

    fn rows(&self) -> &[Value] {
        self.json["standings"].as_array().unwrap()
    }
}
