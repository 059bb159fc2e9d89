//! Runs contests in a folder of their own, which is also where the bots' scratch folders go.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

/// Runs for the exit of the small map, and so wins whenever it has passed over the real gold.
pub const RUNNER: &str =
    "while read -r line; do case $line in *start*|*reply*) echo right;; esac; done";
/// The end of a rat in Python that never moves.
pub const WAITS: &str = "import sys\nfor line in sys.stdin: print('wait', flush=True)\n";
pub const ONE_MATCH: &str = "--games 1 mazewar --match 10s";
pub const SMALL_CHASE: &str = "goldchase --chase small.txt";

pub struct Arena(TempDir);

pub struct Report {
    pub json: Value,
    /// Without the warning that a kernel before 6.12 brings.
    pub stderr: String,
    pub is_success: bool,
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
        let path = self.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    /// The entry of a bot in Python, in a folder of its own.
    pub fn python_bot(&self, name: &str, source: &str) -> String {
        self.write(&format!("{name}/bot.py"), source);
        format!("{name}=python3 {name}/bot.py")
    }

    pub fn command(&self, entries: &[&str], arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mazearena"));
        command.current_dir(self.path()).env("TMPDIR", self.path().join("tmp"));
        command.args(entries.iter().flat_map(|entry| ["--entry", entry]));
        command.args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    pub fn run(&self, entries: &[&str], arguments: &str) -> Report {
        let report = self.finish(&mut self.command(entries, arguments));
        assert!(report.is_success, "{}", report.stderr);
        report
    }

    /// For a contest that prints its results, whether or not it then fails.
    #[track_caller]
    pub fn finish(&self, command: &mut Command) -> Report {
        let output = command.arg("--json").output().unwrap();
        let stderr = without_kernel_warning(&output.stderr);
        self.assert_nothing_is_left();
        let json = serde_json::from_slice(&output.stdout).expect(&stderr);
        Report { json, stderr, is_success: output.status.success() }
    }

    pub fn printed(&self, entries: &[&str], arguments: &str) -> String {
        String::from_utf8(self.command(entries, arguments).output().unwrap().stdout).unwrap()
    }

    /// Where /proc has the processes that run in the folder: the arena, its bots and their supervisors.
    pub fn processes(&self) -> Vec<PathBuf> {
        let folder = self.path().canonicalize().unwrap();
        let all = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
        all.filter(|it| it.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&folder)))
            .collect()
    }

    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        assert_eq!(
            (self.processes().len(), fs::read_dir(self.path().join("tmp")).unwrap().count()),
            (0, 0)
        );
    }
}

pub fn without_kernel_warning(stderr: &[u8]) -> String {
    let lines = str::from_utf8(stderr).unwrap().split_inclusive('\n');
    lines.filter(|line| !line.contains("warning: this kernel cannot restrict")).collect()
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
