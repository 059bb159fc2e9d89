//! A command and all the processes that it starts: measured together, and ended together.

use std::{
    fs,
    io::{self, PipeReader, Read},
    os::{fd::AsFd, unix::process::CommandExt},
    path::PathBuf,
    process::{Child, Command, ExitStatus},
    sync::OnceLock,
    thread,
    time::Duration,
};

use nix::{
    poll::{PollFd, PollFlags, poll},
    sys::signal::{Signal, kill},
    time::{clock_getcpuclockid, clock_gettime},
    unistd::{Pid, getpid},
};
use tempfile::TempDir;

use super::{Namespaces, shell, supervisor};

/// The unit of the times in /proc, on every architecture that Rust supports.
const TICK: Duration = Duration::from_millis(10);
const POLL_INTERVAL_MS: u8 = 20;

/// The whole tree ends when the command's own process does, when this is dropped, and when the
/// thread that started it ends.
pub struct ProcessTree {
    supervisor: Child,
    is_paused: bool,
    /// Removed once the tree has ended.
    pub(super) scratch: Option<TempDir>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// It includes the children that have ended.
    pub processor_time: Duration,
    /// Whether any thread is running, or waiting for a core.
    pub is_runnable: bool,
}

impl ProcessTree {
    /// Starts a command that we trust, with no limit on the files that it reaches.
    pub fn start(mut command: Command, namespaces: Namespaces) -> io::Result<Self> {
        Self::spawn(supervised(&mut command, namespaces))
    }

    /// The command must be [`supervised`].
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { supervisor: command.spawn()?, is_paused: false, scratch: None })
    }

    /// How the command ended, if it has.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.supervisor.try_wait()
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.supervisor.wait()
    }

    /// Returns how the command ended, which is by SIGKILL unless it had ended before.
    pub fn kill(&mut self) -> io::Result<ExitStatus> {
        if self.try_wait()?.is_none() {
            kill(self.id(), Signal::SIGTERM)?;
        }
        self.wait()
    }

    /// Stops the command and all that it has started, or lets them go on.
    pub fn set_paused(&mut self, is_paused: bool) {
        if self.is_paused != is_paused && matches!(self.try_wait(), Ok(None)) {
            let signal = if is_paused { Signal::SIGSTOP } else { Signal::SIGCONT };
            descendants(self.id()).into_iter().for_each(|process| _ = kill(process, signal));
        }
        self.is_paused = is_paused;
    }

    /// Collects what comes through the pipe until the command has ended. It gives up as soon as
    /// `check` fails, which is called often with the output so far.
    pub fn read_to_end<Error: From<io::Error>>(
        &mut self,
        mut pipe: PipeReader,
        output: &mut Vec<u8>,
        mut check: impl FnMut(&Self, &[u8]) -> Result<(), Error>,
    ) -> Result<ExitStatus, Error> {
        let mut buffer = [0; 16 << 10];
        loop {
            check(self, output)?;
            if poll(&mut [PollFd::new(pipe.as_fd(), PollFlags::POLLIN)], POLL_INTERVAL_MS) != Ok(1)
            {
                continue;
            }
            match pipe.read(&mut buffer)? {
                0 => match self.try_wait()? {
                    Some(status) => return Ok(status),
                    None => thread::sleep(Duration::from_millis(1)),
                },
                length => output.extend(&buffer[..length]),
            }
        }
    }

    /// Meaningful until the tree has been waited for. Parents are read first, so a child that is
    /// reaped meanwhile may be missed this once, but is never counted twice.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for process in [self.id()].into_iter().chain(descendants(self.id())) {
            let mut ended_children = 0;
            for stat in threads(process).flat_map(|thread| fs::read(thread.join("stat"))) {
                let fields = Vec::from_iter(stat_fields(&stat));
                usage.is_runnable |= fields.first() == Some(&"R");
                ended_children =
                    fields.iter().skip(13).take(2).flat_map(|it| it.parse::<u32>()).sum();
            }
            usage.processor_time += processor_time(process) + TICK * ended_children;
        }
        usage
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.supervisor.id() as i32)
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

/// Puts a supervisor above the command. Later `pre_exec` steps run inside the namespaces.
#[allow(unsafe_code)]
pub(super) fn supervised(command: &mut Command, namespaces: Namespaces) -> &mut Command {
    let parent = getpid();
    // SAFETY: between fork and exec the supervisor makes only system calls.
    unsafe { command.pre_exec(move || supervisor::start(parent, namespaces)) }
}

/// Whether this system lets us make [`Namespaces`]. Docker and Ubuntu 24.04 do not.
pub fn has_namespaces() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let probe = ProcessTree::start(shell("exit"), Namespaces::WithNetwork);
        probe.and_then(|mut it| it.wait()).is_ok_and(|status| status.success())
    })
}

/// A process's children, their children, and so on, each after its parent.
pub fn descendants(root: Pid) -> Vec<Pid> {
    let mut family = vec![root];
    let mut next = 0;
    while let Some(&parent) = family.get(next) {
        for list in threads(parent).flat_map(|thread| fs::read_to_string(thread.join("children"))) {
            family.extend(list.split_whitespace().flat_map(str::parse).map(Pid::from_raw));
        }
        next += 1;
    }
    family.split_off(1)
}

/// The folder in /proc of each of a process's threads.
pub fn threads(process: Pid) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
}

/// The fields of a `stat` file from the state on. They follow the name, which may hold any
/// character. See proc_pid_stat(5).
pub fn stat_fields(stat: &[u8]) -> impl Iterator<Item = &str> {
    let after_name = stat.rsplit(|&byte| byte == b')').next().unwrap_or_default();
    str::from_utf8(after_name).unwrap_or_default().split_whitespace()
}

/// Its own, without its children's.
pub fn processor_time(process: Pid) -> Duration {
    clock_getcpuclockid(process).and_then(clock_gettime).map_or(Duration::ZERO, Duration::from)
}
