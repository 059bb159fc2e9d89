//! Runs a submission's build in the sandbox, within limits that the machine's load does not affect.

use std::{
    env,
    ffi::OsString,
    io::{self, PipeReader, Read},
    os::fd::AsFd,
    path::{Path, PathBuf},
    process::Stdio,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use nix::poll::{PollFd, PollFlags, poll};

use super::{Unusable, file_kind::restore_run_bits};
use crate::confinement::{
    ProcessTree, ProgramClock, ProgramFiles, Sandbox, SandboxOptions, TimeLimit, shell,
};

/// A build stays blocked if, for example, its Makefile starts the game.
const TIME_LIMIT: TimeLimit =
    TimeLimit { processor: Duration::from_secs(120), blocked: Duration::from_secs(20) };
const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// How much of each end of the output is kept. A compiler's first error says most, and `make`'s last.
const KEPT_BYTES: usize = 4 << 10;
const MAX_ATTEMPTS: usize = 8;
const POLL_INTERVAL_MS: u8 = 10;

pub struct Build<'a> {
    command: &'a str,
    copy: &'a Path,
    sandbox: Sandbox,
    variables: Vec<(&'static str, OsString)>,
}

impl<'a> Build<'a> {
    pub fn new(
        command: &'a str,
        copy: &'a Path,
        options: &SandboxOptions,
        secrets: &[PathBuf],
    ) -> io::Result<Self> {
        let mut options = options.clone();
        let cargo_home =
            env::var_os("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo").into()));
        let mut variables = vec![("CARGO_NET_OFFLINE", "true".into())];
        variables.extend(cargo_home.map(|home| ("CARGO_HOME", home)));
        // Ours come last, so they serve only a submission that lacks the course's library.
        if let Some((library, headers)) = our_libmap() {
            for (name, ours) in
                [("LIBRARY_PATH", library.with_file_name("")), ("CPATH", headers.clone())]
            {
                let theirs = env::var_os(name)
                    .into_iter()
                    .flat_map(|it| Vec::from_iter(env::split_paths(&it)));
                variables.extend(env::join_paths(theirs.chain([ours])).map(|list| (name, list)));
            }
            options.allow.extend([library, headers]);
        }
        let files = ProgramFiles::submitted(command, copy);
        let sandbox = Sandbox::new(&options, &files, &[], secrets)?.writing_in(copy);
        Ok(Self { command, copy, sandbox, variables })
    }

    pub fn run(&self, folder: &Path, is_stopped: &AtomicBool) -> Result<(), Unusable> {
        for attempt in 1.. {
            let outcome = self.attempt(folder, is_stopped);
            // In the sandbox a linker cannot set run bits. So a build that runs a tool which it
            // has just made fails once, and gets further after we have set them.
            let has_new_programs = restore_run_bits(self.copy)?;
            let was_refused =
                outcome.as_ref().is_err_and(|it| it.output.contains("ermission denied"));
            if !(has_new_programs && was_refused) || attempt == MAX_ATTEMPTS {
                return outcome;
            }
        }
        unreachable!("the last attempt returns")
    }

    fn attempt(&self, folder: &Path, is_stopped: &AtomicBool) -> Result<(), Unusable> {
        let (reader, writer) = io::pipe()?;
        let mut command = shell(self.command);
        command.current_dir(folder).envs(self.variables.iter().cloned()).env("LC_ALL", "C.UTF-8");
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let (mut tree, mut output) = (self.sandbox.start(command)?, Vec::new());
        let watched = watch(&mut tree, reader, &mut output, is_stopped);
        let status = tree.kill()?;
        if watched.is_ok() && status.success() {
            return Ok(());
        }
        let mut output = abridge(&output);
        let mut failure = watched.err().unwrap_or_else(|| {
            let line = output.lines().find(|line| {
                ["error", "undefined", "***", "not found"].iter().any(|it| line.contains(it))
            });
            Unusable::new(format!(
                "it does not build: {}",
                line.map_or(status.to_string(), |it| it.trim().into())
            ))
        });
        // A compiler quotes the student's own code, which may hold any word. Only the end counts.
        let last_words =
            Vec::from_iter(output.lines().rev().take(4).filter(|it| !it.contains(" | ")))
                .join("\n");
        if let Some(hint) = self.sandbox.hint(None, &last_words) {
            output = format!("{output}\n{hint}");
        }
        failure.output = output;
        Err(failure)
    }
}

/// Collects the output until the build ends or passes a limit.
fn watch(
    tree: &mut ProcessTree,
    reader: PipeReader,
    output: &mut Vec<u8>,
    is_stopped: &AtomicBool,
) -> Result<(), Unusable> {
    let (mut reader, mut buffer) = (Some(reader), [0; 16 << 10]);
    let mut clock = ProgramClock::from_start(TIME_LIMIT, Instant::now());
    while reader.is_some() || tree.try_wait()?.is_none() {
        let mut fds =
            Vec::from_iter(reader.iter().map(|it| PollFd::new(it.as_fd(), PollFlags::POLLIN)));
        if let (Ok(1), Some(pipe)) = (poll(&mut fds, POLL_INTERVAL_MS), &mut reader) {
            match pipe.read(&mut buffer)? {
                0 => reader = None,
                length => output.extend(&buffer[..length]),
            }
        }
        if Instant::now() >= clock.next_reading() {
            clock.read(Instant::now(), || tree.usage());
        }
        let excess = if let Err(overrun) = clock.verdict(false) {
            overrun.to_string()
        } else if output.len() > MAX_OUTPUT_BYTES {
            format!("printed more than {} MiB", MAX_OUTPUT_BYTES >> 20)
        } else if is_stopped.load(Relaxed) {
            return Err(Unusable::not_judged("its build was interrupted"));
        } else {
            continue;
        };
        return Err(Unusable::new(format!("it does not build: the build {excess}")));
    }
    Ok(())
}

fn abridge(output: &[u8]) -> String {
    let text = String::from_utf8_lossy;
    match output.len().checked_sub(2 * KEPT_BYTES) {
        None | Some(0) => text(output).into_owned(),
        Some(cut) => {
            let (start, end) = (text(&output[..KEPT_BYTES]), text(&output[KEPT_BYTES + cut..]));
            format!("{start}\n[{cut} bytes left out]\n{end}")
        }
    }
}

/// libmap.a and its headers, where `make` or `make install` has put them beside this program.
fn our_libmap() -> Option<(PathBuf, PathBuf)> {
    let program = env::current_exe().ok()?;
    let find = |path| program.with_file_name(path).canonicalize().ok();
    let places = [("libmap.a", "vendor/libmap"), ("../lib/libmap.a", "../include/libmap")];
    places.into_iter().find_map(|(library, headers)| find(library).zip(find(headers)))
}
