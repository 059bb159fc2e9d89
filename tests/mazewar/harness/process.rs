//! A real process with a pipe at each end.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::Duration,
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use tempfile::NamedTempFile;

use crate::support::{PATIENCE, happens};

pub struct Process {
    child: Child,
    lines: Receiver<String>,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_writing_to(command, Stdio::piped())
    }

    /// Its lines can be read here only if its output is [`Stdio::piped`].
    pub fn spawn_writing_to(command: &mut Command, stdout: impl Into<Stdio>) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr.reopen().unwrap());
        let mut child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        if let Some(stdout) = child.stdout.take().map(BufReader::new) {
            thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        }
        Self { child, lines, stderr }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn line_within(&self, time: Duration) -> Result<String, RecvTimeoutError> {
        self.lines.recv_timeout(time)
    }

    #[track_caller]
    pub fn next_line(&self) -> String {
        match self.line_within(PATIENCE) {
            Ok(line) => line,
            Err(error) => panic!("no more output: {error}\nstderr: {}", self.stderr()),
        }
    }

    /// What it has printed and nobody has read yet.
    pub fn unread_lines(&self) -> impl Iterator<Item = String> {
        self.lines.try_iter()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits for its end, and returns the exit status and the unread lines.
    #[track_caller]
    pub fn finish(&mut self) -> (i32, Vec<String>) {
        assert!(happens(|| !self.is_running()), "it never exited");
        (
            self.child.wait().unwrap().code().expect("a signal killed it"),
            self.lines.iter().collect(),
        )
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    #[track_caller]
    pub fn wait_for_warning(&self, text: &str) {
        assert!(happens(|| self.stderr().contains(text)), "no {text:?} in {:?}", self.stderr());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The most memory that a process has had resident, shared libraries included.
pub fn peak_kib(pid: Pid) -> usize {
    status_kib(pid, "VmHWM:")
}

/// A process's resident memory, without its code, which is paged in as it first runs.
pub fn allocated_kib(pid: Pid) -> usize {
    status_kib(pid, "RssAnon:")
}

fn status_kib(pid: Pid, field: &str) -> usize {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let size = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    size.trim().trim_end_matches(" kB").parse().unwrap()
}
