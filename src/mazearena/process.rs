//! A bot's processes: confined as they start, and all ended together.

use std::{
    env::consts::ARCH,
    fs, io,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio},
    time::Duration,
};

use nix::{
    errno::Errno,
    fcntl::{FcntlArg, OFlag, fcntl},
    sys::{
        prctl,
        resource::{Resource, setrlimit},
        signal::{SigSet, Signal, killpg},
        wait::{Id, WaitPidFlag, WaitStatus, waitid, waitpid},
    },
    unistd::Pid,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use tempfile::TempDir;

use crate::confinement::{Confinement, Policy};

const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy)]
pub struct Limits {
    pub turn: Option<Duration>,
    pub memory_bytes: u64,
    pub is_confined: bool,
}

/// Our ends of the bot's standard streams. None of them blocks.
pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub errors: ChildStderr,
}

/// Dropping it kills the whole group, and then removes its scratch folder.
pub struct ProcessGroup {
    /// `None` once it has been reaped, after which the id may be somebody else's.
    leader: Option<Pid>,
    _scratch: TempDir,
}

impl ProcessGroup {
    #[allow(unsafe_code)]
    pub fn spawn(command_line: &str, limits: Limits) -> io::Result<(Self, Pipes)> {
        // The bot's orphans become our children, so that we can wait until they are gone too.
        prctl::set_child_subreaper(true)?;
        let scratch = TempDir::with_prefix("mazearena-")?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", "--", &shell_script(command_line)]);
        command.env("TMPDIR", scratch.path()).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let filter = group_filter();
        let prepare = move || {
            SigSet::empty().thread_set_mask()?;
            if limits.is_confined {
                // It fails only where the limit is lower already.
                let _ = setrlimit(Resource::RLIMIT_FSIZE, MAX_FILE_BYTES, MAX_FILE_BYTES);
                // Where there is no seccomp, the user has been warned.
                let _ = filter.as_deref().map(seccompiler::apply_filter);
            }
            Ok(prctl::set_pdeathsig(Signal::SIGKILL)?)
        };
        // SAFETY: between fork and exec the closure makes only system calls.
        unsafe { command.pre_exec(prepare) };
        if limits.is_confined {
            // Java would size its heap by the machine's memory, and fail to start on a large one.
            command.env("JAVA_TOOL_OPTIONS", format!("-XX:MaxRAM={}", limits.memory_bytes));
            let confinement = Confinement::new(&policy(&scratch, limits)?)?;
            let confine = move || {
                setrlimit(Resource::RLIMIT_DATA, limits.memory_bytes, limits.memory_bytes)?;
                confinement.apply()
            };
            // SAFETY: as above.
            unsafe { command.pre_exec(confine) };
        }

        let child = command.spawn()?;
        let group = Self { leader: Some(Pid::from_raw(child.id() as i32)), _scratch: scratch };
        let (Some(input), Some(output), Some(errors)) = (child.stdin, child.stdout, child.stderr)
        else {
            unreachable!("all three are piped")
        };
        let nonblocking = || FcntlArg::F_SETFL(OFlag::O_NONBLOCK);
        fcntl(&input, nonblocking())?;
        fcntl(&output, nonblocking())?;
        fcntl(&errors, nonblocking())?;
        Ok((group, Pipes { input, output, errors }))
    }

    /// Whether the first process has yet to end.
    pub fn is_running(&self) -> bool {
        let peek = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
        self.leader
            .is_some_and(|leader| waitid(Id::Pid(leader), peek) == Ok(WaitStatus::StillAlive))
    }

    /// Returns how the first process ended, which may have been before this.
    pub fn kill(&mut self) -> Option<WaitStatus> {
        let leader = self.leader.take()?;
        let _ = killpg(leader, Signal::SIGKILL);
        let mut ending = None;
        loop {
            match waitpid(Pid::from_raw(-leader.as_raw()), None) {
                Ok(status) if status.pid() == Some(leader) => ending = Some(status),
                Ok(_) | Err(Errno::EINTR) => {}
                Err(_) => return ending,
            }
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A single command replaces the shell, so that it is the process which dies with us.
fn shell_script(command_line: &str) -> String {
    let first_word = command_line.split_whitespace().next().unwrap_or_default();
    let is_single = !first_word.contains('=')
        && !["exec", "exit"].contains(&first_word)
        && !command_line.contains([';', '&', '|', '(', '\n']);
    format!("{}{command_line}", if is_single { "exec " } else { "" })
}

/// Makes the calls that leave a process group succeed and do nothing, so that killing the group
/// leaves nobody behind.
fn group_filter() -> Option<BpfProgram> {
    #[allow(clippy::useless_conversion, reason = "c_long is narrower on some machines")]
    let calls = [libc::SYS_setsid, libc::SYS_setpgid].map(|call| (call.into(), Vec::new()));
    let (allow, skip) = (SeccompAction::Allow, SeccompAction::Errno(0));
    SeccompFilter::new(calls.into(), allow, skip, ARCH.try_into().ok()?).ok()?.try_into().ok()
}

/// An interpreter and its packages may be installed anywhere, so a bot may read and run any file.
/// /dev is left out, since it has the user's terminals.
fn policy(scratch: &TempDir, limits: Limits) -> io::Result<Policy> {
    let top_level = fs::read_dir("/")?.filter_map(|entry| Some(entry.ok()?.path()));
    Ok(Policy {
        read: ["/dev/random", "/dev/zero"].map(PathBuf::from).into(),
        run: top_level.filter(|path| path.as_os_str() != "/dev").collect(),
        write: vec![scratch.path().into()],
        max_memory: Some(limits.memory_bytes),
        ..Policy::default()
    })
}
