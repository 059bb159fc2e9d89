//! A command and all the processes that it starts: measured together, and ended together.

use std::{
    fs, io,
    os::unix::process::CommandExt,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    sync::OnceLock,
    time::Duration,
};

use nix::{
    sys::signal::{Signal, kill},
    time::{clock_getcpuclockid, clock_gettime},
    unistd::{Pid, getpid},
};
use tempfile::TempDir;

use super::{Namespaces, supervisor};

/// The unit of the times in /proc, on every architecture that Rust supports.
const TICK: Duration = Duration::from_millis(10);

/// The whole tree ends when the command's own process does, when this is dropped, and when the
/// thread that started it ends.
pub struct ProcessTree {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    supervisor: Child,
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
    pub fn start(command: Command, namespaces: Namespaces) -> io::Result<Self> {
        // SAFETY: the step does nothing.
        #[allow(unsafe_code)]
        unsafe {
            Self::start_after(command, namespaces, || Ok(()))
        }
    }

    /// Runs `last_step` inside the namespaces, just before the command.
    ///
    /// # Safety
    ///
    /// `last_step` runs between `fork` and `exec`, so it makes only system calls.
    #[allow(unsafe_code)]
    pub(super) unsafe fn start_after(
        mut command: Command,
        namespaces: Namespaces,
        last_step: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let parent = getpid();
        // SAFETY: the supervisor makes only system calls, and the caller vouches for the last step.
        unsafe {
            command.pre_exec(move || supervisor::start(parent, namespaces)).pre_exec(last_step)
        };
        let mut supervisor = command.spawn()?;
        let (stdin, stdout, stderr) =
            (supervisor.stdin.take(), supervisor.stdout.take(), supervisor.stderr.take());
        Ok(Self { stdin, stdout, stderr, supervisor, scratch: None })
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

    /// Signals the command and all that it has started, unless they have ended.
    pub fn signal(&mut self, signal: Signal) {
        if matches!(self.try_wait(), Ok(None)) {
            descendants(self.id()).into_iter().for_each(|process| _ = kill(process, signal));
        }
    }

    /// Meaningful until the tree has been waited for.
    pub fn usage(&self) -> Usage {
        usage(self.id())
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

/// Whether this system lets us make [`Namespaces`]. Docker and Ubuntu 24.04 do not.
pub fn has_namespaces() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    *ANSWER.get_or_init(|| {
        let mut probe = Command::new("/bin/sh");
        probe.args(["-c", ":"]).stdin(Stdio::null()).stdout(Stdio::null());
        let status =
            ProcessTree::start(probe, Namespaces::WithNetwork).and_then(|mut it| it.wait());
        status.is_ok_and(|status| status.success())
    })
}

/// A process's children, their children, and so on, each after its parent.
pub fn descendants(root: Pid) -> Vec<Pid> {
    let mut family = vec![root];
    let mut next = 0;
    while let Some(&parent) = family.get(next) {
        for list in of_each_thread(parent, "children") {
            family.extend(
                list.split_whitespace().filter_map(|id| id.parse().ok()).map(Pid::from_raw),
            );
        }
        next += 1;
    }
    family.split_off(1)
}

/// What a process and its descendants have used. Parents are read first, so a child that is reaped
/// meanwhile may be missed this once, but is never counted twice.
fn usage(root: Pid) -> Usage {
    let mut usage = Usage::default();
    for process in [root].into_iter().chain(descendants(root)) {
        let mut ended_children = 0;
        for stat in of_each_thread(process, "stat") {
            // The fields follow the name, which may hold any character. See proc_pid_stat(5).
            let fields =
                Vec::from_iter(stat.rsplit(')').next().unwrap_or_default().split_whitespace());
            usage.is_runnable |= fields.first() == Some(&"R");
            ended_children = fields.iter().skip(13).take(2).flat_map(|it| it.parse::<u32>()).sum();
        }
        let own = clock_getcpuclockid(process).and_then(clock_gettime).map(Duration::from);
        usage.processor_time += own.unwrap_or_default() + TICK * ended_children;
    }
    usage
}

fn of_each_thread(process: Pid, file: &str) -> impl Iterator<Item = String> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let contents = threads.filter_map(move |thread| fs::read(thread.path().join(file)).ok());
    contents.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
