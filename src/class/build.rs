//! Runs a submission's build in the sandbox, within limits that the machine's load does not affect.

use std::{
    env, io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use super::{
    Unusable,
    files::restore_run_bits,
    log::{Log, last_lines},
};
use crate::{
    confinement::{ProgramClock, ProgramFiles, Sandbox, SandboxFactory, TimeLimit, shell},
    ui::clip,
};

/// A build stays blocked if, for example, its Makefile starts the game.
pub const TIME_LIMIT: TimeLimit =
    TimeLimit { processor: Duration::from_secs(120), blocked: Duration::from_secs(20) };
const MAX_OUTPUT_BYTES: usize = 16 << 20;
const KEPT_BYTES: usize = 8 << 10;
const MAX_REASON_COLUMNS: usize = 300;
/// The first line with one of these says why a build failed.
const SIGNS_OF_AN_ERROR: [&str; 5] = ["error:", "error[", "undefined", "***", "not found"];

pub struct Build<'a> {
    pub command: &'a str,
    pub copy: &'a Path,
    /// Where in the copy the command runs.
    pub folder: &'a Path,
    pub limit: TimeLimit,
    pub is_stopped: &'a AtomicBool,
}

impl Build<'_> {
    pub fn run(&self, sandboxes: &SandboxFactory) -> Result<(), Unusable> {
        let mut files = ProgramFiles::submitted(self.command, self.copy);
        files.whole.extend(our_libmap().into_iter().flatten());
        let parts = ["Cargo.toml", "build.rs", "src", "vendor"];
        files.whole.extend(our_crate().iter().flat_map(|it| parts.map(|part| it.join(part))));
        let sandbox = sandboxes.sandbox(&files).writing_in(self.copy);
        sandbox.with_chmod_in(self.copy, |sandbox| self.run_in(sandbox))?;
        // On a system that gives no seccomp listener, the linker has not set them.
        Ok(restore_run_bits(self.copy)?)
    }

    fn run_in(&self, sandbox: &Sandbox) -> Result<(), Unusable> {
        let broken = |why: &str| Unusable::new(format!("it does not build: {why}"));
        let (mut command, (reader, writer)) = (self.command(), io::pipe()?);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let (mut clock, mut bytes) =
            (ProgramClock::from_start(self.limit, Instant::now()), Vec::new());
        let ending = sandbox.start(command)?.read_to_end(reader, &mut bytes, |tree, output| {
            if output.len() > MAX_OUTPUT_BYTES {
                Err(broken(&format!("the build printed more than {} MiB", MAX_OUTPUT_BYTES >> 20)))
            } else if self.is_stopped.load(Relaxed) {
                Err(Unusable::not_judged("its build was interrupted"))
            } else {
                clock.check(tree).map_err(|overrun| broken(&format!("the build {overrun}")))
            }
        });
        let output = String::from_utf8_lossy(&bytes);
        let error =
            output.lines().find(|line| SIGNS_OF_AN_ERROR.iter().any(|it| line.contains(it)));
        let failure = match (ending, error) {
            (Ok(status), _) if status.success() => return Ok(()),
            (Ok(_), Some(line)) => broken(clip(line.trim(), MAX_REASON_COLUMNS)),
            (Ok(status), None) => broken(&status.to_string()),
            (Err(failure), _) => failure,
        };
        // A compiler quotes the student's own code, which may hold any word. Only the end counts.
        let mut last_words = last_lines(&output, 4);
        last_words.retain(|line| !line.contains(" | "));
        let (hint, mut log) = (sandbox.hint(None, &last_words.join("\n")), Log::new(KEPT_BYTES));
        output.lines().chain(hint.as_deref()).for_each(|line| log.add(line));
        Err(Unusable { output: log.to_string(), ..failure })
    }

    fn command(&self) -> Command {
        let mut command = shell(self.command);
        command.current_dir(self.folder).env("LC_ALL", "C.UTF-8").env("CARGO_NET_OFFLINE", "true");
        // The `ncurses` crate starts ncurses as it is built, which takes a kind of terminal.
        command.env("TERM", "dumb");
        let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let cargo_home = cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo")));
        command.envs(cargo_home.map(|home| ("CARGO_HOME", home)));
        // Ours come last, so they serve only a submission that lacks the course's library.
        if let Some([library, headers]) = our_libmap() {
            for (name, ours) in [("LIBRARY_PATH", library.with_file_name("")), ("CPATH", headers)] {
                let theirs = env::var_os(name);
                let list = env::join_paths(theirs.iter().flat_map(env::split_paths).chain([ours]));
                command.envs(list.map(|list| (name, list)));
            }
        }
        command
    }
}

/// libmap.a and its headers, where `make` or `make install` has put them beside this program.
fn our_libmap() -> Option<[PathBuf; 2]> {
    let program = env::current_exe().ok()?;
    let find = |path| program.with_file_name(path).canonicalize().ok();
    let places = [("libmap.a", "vendor/libmap"), ("../lib/libmap.a", "../include/libmap")];
    places.into_iter().find_map(|(library, headers)| Some([find(library)?, find(headers)?]))
}

/// Our source, where `make` has built this program in it.
pub fn our_crate() -> Option<PathBuf> {
    let folder = env::current_exe().ok()?.parent()?.to_owned();
    folder.join("src/map").is_dir().then_some(folder)
}
