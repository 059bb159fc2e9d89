//! The released `mazewar`, which knows nothing of unicast.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use super::lab::Host;
use crate::harness::{Player, Process};

const COMMIT: &str = "5f91d5c";

/// The one that `MAZEWAR_RELEASED` names, or else one built from the repository's history.
static BINARY: LazyLock<PathBuf> =
    LazyLock::new(|| env::var_os("MAZEWAR_RELEASED").map_or_else(build, PathBuf::from));

/// It needs no crates beyond those that this version has fetched.
fn build() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mazewar-{COMMIT}"));
    let binary = folder.join("target/debug/mazewar");
    if !binary.exists() {
        fs::create_dir_all(&folder).unwrap();
        let script = r#"git -C "$1" archive "$2" | tar -x
            "$3" build --locked --offline --bin mazewar --target-dir target"#;
        let arguments = ["-ec", script, "sh", env!("CARGO_MANIFEST_DIR"), COMMIT, env!("CARGO")];
        let status = Command::new("sh").args(arguments).current_dir(&folder).status().unwrap();
        assert!(status.success(), "cannot build commit {COMMIT}: set MAZEWAR_RELEASED instead");
    }
    binary
}

impl Host {
    pub fn join_released(&self, arguments: &str) -> Player {
        let mut command = Command::new(&*BINARY);
        command.args(arguments.split_whitespace()).arg("--headless");
        Player::adopt(self.enter(|| Process::spawn(&mut command)))
    }
}
