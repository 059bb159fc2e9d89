//! Runs other people's programs: the arena's bots, students' solutions, and their builds.

use std::{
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
    Confinement, Namespaces, Policy, ProcessTree, environment, files, has_namespaces,
    process_tree::supervised, shortfall,
};
use crate::io::warn;

const MAX_FILE_BYTES: u64 = 256 << 20;
const USUAL_STACK_BYTES: u64 = 8 << 20;
const USUAL_DESCRIPTORS: u64 = 1024;
const USUAL_MEBIBYTES: u32 = 1024;
const MAX_THREADS: u64 = 4096;

/// What languages say when they run out of memory, and when the sandbox refuses them something.
const OUT_OF_MEMORY: [&str; 6] =
    ["memory", "bad_alloc", "alloc fail", "heap", "new thread", "pthread_create"];
#[rustfmt::skip]
const REFUSED: [&str; 9] = [
    "denied", "not permitted", "eacces", "eperm", "no module", "find module", "shared librar",
    "too large", "no space",
];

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

    pub fn warn_of_shortfall(&self, program: &str) {
        if let Some(shortfall) = shortfall().filter(|_| !self.unconfined) {
            warn(program, format_args!("warning: {shortfall}"));
        }
    }
}

fn existing_path(text: &str) -> io::Result<PathBuf> {
    Path::new(text).canonicalize()
}

/// What one program may reach. `None` is `--unconfined`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sandbox(pub(super) Option<Policy>);

impl Sandbox {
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
        let folder = scratch.as_ref().map_or("/dev/shm".as_ref(), TempDir::path);
        let sandbox = if is_private { self } else { &self.clone().writing_in(folder) };
        let (confinement, memory) = (sandbox.confinement()?, self.max_memory());
        let confine = move || {
            if let Some(confinement) = &confinement {
                files::allow_own_mounts(confinement.ruleset.try_clone()?, is_private)?;
                confinement.apply()?;
            }
            // Last, since until `exec` our own descriptors may take up all that the limit allows.
            set_limits(memory, is_private)
        };
        environment::set(&mut command, folder, memory);
        let namespaces = if is_private { Namespaces::Private } else { Namespaces::Shared };
        // SAFETY: between fork and exec the closure makes only system calls.
        unsafe { supervised(&mut command, namespaces).pre_exec(confine) };
        let mut tree = ProcessTree::spawn(&mut command)?;
        tree.scratch = scratch;
        Ok(tree)
    }

    /// For a process that plays several copies of one program against each other. `is_private`
    /// says that it runs in [`Namespaces::WithNetwork`].
    pub fn launcher(self, scratch: &Path, is_private: bool) -> io::Result<Launcher> {
        let mut sandbox = self.writing_in(scratch);
        if let Some(policy) = &mut sandbox.0 {
            policy.write.extend(is_private.then(|| "/dev/shm".into()));
            policy.read.extend(is_private.then(|| "/proc".into()));
            (policy.udp, policy.shares_memory, policy.has_own_network) = (true, true, is_private);
        }
        let confinement = sandbox.confinement()?;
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
        Ok(Launcher { memory: sandbox.max_memory(), scratch: scratch.into(), is_private, requests })
    }

    /// What to try, if the sandbox may be why a program failed with these last words.
    pub fn hint(&self, status: Option<ExitStatus>, error_tail: &str) -> Option<String> {
        let mebibytes = self.max_memory()? >> 20;
        // Students print "shared memory" for many reasons, and none is a lack of memory.
        let words = error_tail.to_lowercase().replace("shared memory", "");
        let has_any = |signs: &[&str]| signs.iter().any(|sign| words.contains(sign));
        let memory =
            format!("the limit of {mebibytes} MiB for each process, which --memory raises");
        let sandbox = "the sandbox: --allow PATH lets it read a path, and --unconfined lifts it";
        let is_crash = status.is_some_and(|it| it.signal().is_some_and(|it| it != libc::SIGKILL));
        let is_silent = words.trim().is_empty() && status.is_some_and(|it| it.code() > Some(0));
        let cause = if has_any(&["sanitizer"]) {
            "the memory limit, under which no sanitizer can start: --unconfined lifts it".into()
        } else if has_any(&OUT_OF_MEMORY) {
            memory
        } else if has_any(&REFUSED) {
            sandbox.into()
        } else if is_crash || is_silent {
            format!("{memory}, or {sandbox}")
        } else {
            return None;
        };
        Some(format!("The cause may be {cause}."))
    }

    fn max_memory(&self) -> Option<u64> {
        self.0.as_ref()?.max_memory
    }

    fn confinement(&self) -> io::Result<Option<Confinement>> {
        self.0.as_ref().map(Confinement::exactly).transpose()
    }
}

type Request = (Command, Sender<io::Result<Child>>);

/// Starts programs that may share memory and queues, send datagrams, and signal each other.
pub struct Launcher {
    memory: Option<u64>,
    scratch: PathBuf,
    is_private: bool,
    requests: Sender<Request>,
}

impl Launcher {
    #[allow(unsafe_code)]
    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        let &Self { memory, is_private, .. } = self;
        environment::set(&mut command, &self.scratch, memory);
        // SAFETY: between fork and exec the closure makes only system calls.
        unsafe { command.pre_exec(move || set_limits(memory, is_private)) };
        let (reply, child) = mpsc::channel();
        self.requests.send((command, reply)).map_err(io::Error::other)?;
        child.recv().map_err(io::Error::other)?
    }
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
