//! Runs other people's programs: the arena's bots, students' solutions, and their builds.

use std::{
    env,
    ffi::OsString,
    io,
    os::unix::process::{CommandExt, ExitStatusExt},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus},
    sync::mpsc::{self, Sender},
    thread,
};

use clap::{Args, value_parser};
use nix::sys::{
    prctl,
    resource::{Resource, getrlimit, rlim_t, setrlimit},
};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{
    Confinement, Namespaces, Policy, ProcessTree, ProgramFiles, environment, has_namespaces,
    readable,
};

const MAX_FILE_BYTES: u64 = 256 << 20;
const USUAL_STACK_BYTES: u64 = 8 << 20;
const USUAL_DESCRIPTORS: u64 = 1024;
const USUAL_MEBIBYTES: u32 = 1024;
const MAX_THREADS: u64 = 4096;

#[derive(Clone, Debug, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxOptions {
    /// Let programs read this file or folder too
    #[arg(long, value_name = "PATH", value_parser = existing_path)]
    pub allow: Vec<PathBuf>,
    /// Mebibytes for each process
    #[arg(long, value_name = "MIB", default_value_t = USUAL_MEBIBYTES)]
    #[arg(value_parser = value_parser!(u32).range(16..))]
    pub memory: u32,
    /// Let programs do all that you can, as a debugger needs
    #[arg(long, conflicts_with = "memory")]
    pub unconfined: bool,
}

impl SandboxOptions {
    /// The flags that would give these options again.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        let allowed = self.allow.iter().map(|path| format!("--allow={}", path.display()));
        let memory = (self.memory != USUAL_MEBIBYTES).then(|| format!("--memory={}", self.memory));
        allowed.chain(memory).chain(self.unconfined.then(|| "--unconfined".into()))
    }
}

fn existing_path(text: &str) -> io::Result<PathBuf> {
    Path::new(text).canonicalize()
}

/// What one program may reach. `None` is `--unconfined`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sandbox(Option<Policy>);

impl Sandbox {
    /// The program cannot read its `rivals`' files, nor the `secrets`, which need not exist yet.
    pub fn new(
        options: &SandboxOptions,
        own: &ProgramFiles,
        rivals: &[ProgramFiles],
        secrets: &[PathBuf],
    ) -> io::Result<Self> {
        Ok(Self((!options.unconfined).then(|| {
            let mut policy = readable::policy(own, &options.allow, rivals, secrets);
            policy.read.extend(["/proc/cpuinfo", "/proc/meminfo", "/proc/stat"].map(PathBuf::from));
            policy.write.extend(["/dev/tty", "/dev/zero"].map(PathBuf::from));
            Policy { max_memory: Some(u64::from(options.memory) << 20), ..policy }
        })))
    }

    /// Lets the program change this folder, and run what it makes there.
    pub fn writing_in(mut self, folder: &Path) -> Self {
        if let Some(policy) = &mut self.0 {
            policy.run.push(folder.into());
            policy.write.push(folder.into());
        }
        self
    }

    /// Starts a program that has no use for sockets, apart from all others.
    #[allow(unsafe_code)]
    pub fn start(&self, mut command: Command) -> io::Result<ProcessTree> {
        // A private /dev/shm has a limit on its size, and vanishes even if we are killed.
        let is_private = self.0.is_some() && has_namespaces();
        let scratch = (!is_private).then(TempDir::new).transpose()?;
        let sandbox = match &scratch {
            Some(scratch) => self.clone().writing_in(scratch.path()),
            None => self.clone(),
        };
        sandbox.set_environment(
            &mut command,
            scratch.as_ref().map_or("/dev/shm".as_ref(), TempDir::path),
        );
        let confinement = sandbox.0.as_ref().map(Confinement::new).transpose()?;
        let memory = sandbox.0.and_then(|policy| policy.max_memory);
        let confine = move || {
            if let Some(confinement) = &confinement {
                confinement.allow_own_mounts(is_private)?;
                confinement.apply()?;
            }
            // Last, since until `exec` our own descriptors may take up all that the limit allows.
            set_limits(memory, is_private)
        };
        let namespaces = if is_private { Namespaces::Private } else { Namespaces::Shared };
        // SAFETY: the closure makes only system calls.
        let mut tree = unsafe { ProcessTree::start_after(command, namespaces, confine) }?;
        tree.scratch = scratch;
        Ok(tree)
    }

    /// For a process that plays several copies of one program against each other. `is_private`
    /// says that it runs in [`Namespaces::WithNetwork`].
    pub fn launcher(&self, scratch: &Path, is_private: bool) -> io::Result<Launcher> {
        let mut sandbox = self.clone().writing_in(scratch);
        if let Some(policy) = &mut sandbox.0 {
            policy.write.extend(is_private.then(|| "/dev/shm".into()));
            policy.read.extend(is_private.then(|| "/proc".into()));
            (policy.udp, policy.shares_memory, policy.has_own_network) = (true, true, is_private);
        }
        let confinement = sandbox.0.as_ref().map(Confinement::new).transpose()?;
        // The programs could otherwise open our memory and descriptors through the thread below.
        prctl::set_dumpable(false)?;
        // Landlock lets a process signal only those that it confined together. So one thread is
        // confined once, and starts them all.
        let (requests, queue) = mpsc::channel::<Request>();
        thread::Builder::new().spawn(move || {
            let outcome = confinement.map_or(Ok(()), |it| it.apply());
            for (mut command, reply) in queue {
                let _ = reply.send(match &outcome {
                    Ok(()) => command.spawn(),
                    Err(why) => Err(io::Error::other(format!("cannot confine it: {why}"))),
                });
            }
        })?;
        Ok(Launcher { sandbox, scratch: scratch.into(), is_private, requests })
    }

    /// What to try, if the sandbox may be why a program failed with these last words.
    pub fn hint(&self, status: Option<ExitStatus>, error_tail: &str) -> Option<String> {
        let mebibytes = self.0.as_ref()?.max_memory? >> 20;
        let words = error_tail.to_lowercase();
        let has_any = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
        let memory =
            format!("the limit of {mebibytes} MiB for each process, which --memory raises");
        let sandbox = "the sandbox: --allow PATH lets it read a path, and --unconfined lifts it";
        let is_crash = status.is_some_and(|it| it.signal().is_some_and(|it| it != libc::SIGKILL));
        let is_silent = words.trim().is_empty() && status.is_some_and(|it| it.code() > Some(0));
        let cause = if has_any(&["sanitizer"]) {
            "the memory limit, under which no sanitizer can start: --unconfined lifts it".into()
        } else if has_any(&[
            "memory",
            "bad_alloc",
            "alloc fail",
            "heap",
            "new thread",
            "pthread_create",
        ]) {
            memory
        } else if has_any(&[
            "denied",
            "not permitted",
            "eacces",
            "eperm",
            "no module",
            "find module",
            "shared librar",
            "too large",
            "no space",
        ]) {
            sandbox.into()
        } else if is_crash || is_silent {
            format!("{memory}, or {sandbox}")
        } else {
            return None;
        };
        Some(format!("The cause may be {cause}."))
    }

    /// Keeps the variables that the caller has set on the command.
    fn set_environment(&self, command: &mut Command, scratch: &Path) {
        let chosen: Vec<(OsString, OsString)> = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .collect();
        if let Some(memory) = self.0.as_ref().and_then(|policy| policy.max_memory) {
            command.env_clear().envs(environment::short_list(env::vars_os(), scratch, memory));
        }
        command.env("TMPDIR", scratch).envs(chosen);
    }
}

type Request = (Command, Sender<io::Result<Child>>);

/// Starts programs that may share memory and queues, send datagrams, and signal each other.
pub struct Launcher {
    sandbox: Sandbox,
    scratch: PathBuf,
    is_private: bool,
    requests: Sender<Request>,
}

impl Launcher {
    #[allow(unsafe_code)]
    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        self.sandbox.set_environment(&mut command, &self.scratch);
        let memory = self.sandbox.0.as_ref().and_then(|policy| policy.max_memory);
        let is_private = self.is_private;
        // SAFETY: between fork and exec the closure makes only system calls.
        unsafe { command.pre_exec(move || set_limits(memory, is_private)) };
        let (reply, child) = mpsc::channel();
        self.requests.send((command, reply)).map_err(io::Error::other)?;
        child.recv().map_err(io::Error::other)?
    }
}

/// A command for the shell. A single program replaces the shell, so that its status is the
/// command's.
pub fn shell(command_line: &str) -> Command {
    let first_word = command_line.split_whitespace().next().unwrap_or_default();
    let is_single = !first_word.contains('=')
        && !["exec", "exit", "cd"].contains(&first_word)
        && !command_line.contains([';', '&', '|', '(', '\n']);
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "--", &format!("{}{command_line}", if is_single { "exec " } else { "" })]);
    command
}

fn set_limits(memory: Option<u64>, is_private: bool) -> io::Result<()> {
    let lower = |resource, soft: u64, hard: u64| {
        let (_, ceiling) = getrlimit(resource)?;
        let fit = |limit: u64| rlim_t::try_from(limit).unwrap_or(rlim_t::MAX).min(ceiling);
        setrlimit(resource, fit(soft), fit(hard))
    };
    // We may have raised ours, and `select` fails on a descriptor above this.
    lower(Resource::RLIMIT_NOFILE, USUAL_DESCRIPTORS, u64::MAX)?;
    if let Some(bytes) = memory {
        // The first counts the memory that can be written to, but leaves out the stack.
        lower(Resource::RLIMIT_DATA, bytes, bytes)?;
        lower(Resource::RLIMIT_STACK, USUAL_STACK_BYTES, (bytes / 4).max(USUAL_STACK_BYTES))?;
        lower(Resource::RLIMIT_FSIZE, MAX_FILE_BYTES, MAX_FILE_BYTES)?;
        // Outside a user namespace this would count the user's other programs too.
        if is_private {
            lower(Resource::RLIMIT_NPROC, MAX_THREADS, MAX_THREADS)?;
        }
    }
    Ok(())
}
