//! A game's or a lobby's process, which never outlives the server.

use std::{
    io,
    os::{
        fd::{AsRawFd, OwnedFd, RawFd},
        unix::process::ExitStatusExt,
    },
    path::Path,
    process::Stdio,
    time::Duration,
};

use nix::{
    errno::Errno,
    sys::{
        prctl::set_pdeathsig,
        signal::{Signal, kill},
    },
    unistd::{Pid, getpid, getppid},
};
use tokio::{
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    select,
    time::timeout,
};

use crate::mazehost::auth::PASSWORD_VARIABLE;

/// Where a lobby finds its socket to the server, and a game its pipe of announcements.
pub const SERVER_FD: RawFd = 3;

/// How long a game has to leave its seat and restore the terminal, before it is killed.
pub const TIME_TO_LEAVE: Duration = Duration::from_secs(2);

/// Variables that describe the host's own terminal, and would mislead a guest's game.
const HOST_TERMINAL: [&str; 6] = ["COLORTERM", "COLUMNS", "ESCDELAY", "LINES", "NO_COLOR", "TERM"];

/// A command for a game, which will be told to end if the server dies.
#[allow(unsafe_code)]
pub fn command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for variable in HOST_TERMINAL {
        command.env_remove(variable);
    }
    command.env_remove(PASSWORD_VARIABLE).env("LC_ALL", "C.UTF-8").kill_on_drop(true);

    let server = getpid();
    let follow_server = move || {
        // "Away" and "back" would kill a game that is still starting. Now they wait for it.
        (Signal::SIGUSR1 | Signal::SIGUSR2).thread_block()?;
        set_pdeathsig(Signal::SIGTERM)?;
        // No signal comes for a server that died before we asked for one.
        if getppid() == server { Ok(()) } else { Err(io::ErrorKind::NotFound.into()) }
    };
    // SAFETY: between fork and exec the closure makes only system calls.
    unsafe { command.pre_exec(follow_server) };
    command
}

/// Gives the process this descriptor as [`SERVER_FD`].
#[allow(unsafe_code)]
pub fn pass_on(command: &mut Command, fd: OwnedFd) {
    // SAFETY: between fork and exec the closure makes one system call. The descriptor that it
    // replaces is one of the first that the server opened, and the child has no use for it.
    unsafe {
        command
            .pre_exec(move || Ok(Errno::result(libc::dup2(fd.as_raw_fd(), SERVER_FD)).map(drop)?))
    };
}

/// The process keeps its share of the processor, but no longer interrupts another when it wakes.
#[allow(unsafe_code)]
pub fn never_preempt(command: &mut Command) {
    // SAFETY: between fork and exec the closure makes one system call, which only reads the
    // parameters. All zeroes are valid ones.
    unsafe {
        command.pre_exec(|| {
            libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed());
            Ok(())
        })
    };
}

pub struct Process(pub Child);

pub type Pipes = (ChildStdin, ChildStdout, ChildStderr);

impl Process {
    /// Starts it in a process group of its own, out of reach of the host's Ctrl-C and Ctrl-Z.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        command.process_group(0).spawn().map(Self)
    }

    pub fn spawn_piped(command: &mut Command) -> io::Result<(Self, Pipes)> {
        let piped = Stdio::piped;
        let Self(mut child) = Self::spawn(command.stdin(piped()).stdout(piped()).stderr(piped()))?;
        let mut take = || Some((child.stdin.take()?, child.stdout.take()?, child.stderr.take()?));
        let pipes = take().expect("all three were piped");
        Ok((Self(child), pipes))
    }

    /// Waits for its exit status, as a shell would give it: 128 plus the number of a fatal signal.
    pub async fn wait(&mut self) -> u8 {
        let status = self.0.wait().await.ok();
        let code = status.and_then(|it| it.code().or(it.signal().map(|signal| 128 + signal)));
        code.and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
    }

    /// Waits for its exit status, and ends it if the other future resolves first.
    pub async fn run_until(&mut self, stop: impl Future) -> u8 {
        select! {
            status = self.wait() => status,
            _ = stop => self.end().await,
        }
    }

    /// Asks it to leave, kills it if it does not, and gives its exit status.
    pub async fn end(&mut self) -> u8 {
        // There is an id only until the process is reaped, so it cannot be another's by now.
        if let Some(id) = self.0.id() {
            let _ = kill(Pid::from_raw(id.cast_signed()), Signal::SIGTERM);
        }
        if timeout(TIME_TO_LEAVE, self.wait()).await.is_err() {
            let _ = self.0.start_kill();
        }
        self.wait().await
    }
}
