//! Confines a process, and all that it starts, to what a [`Policy`] allows. It needs no root.
//!
//! Landlock decides which files may be opened, and keeps signals inside the confinement. A seccomp
//! filter refuses the system calls that would get round that, or that Landlock does not cover.

mod files;
mod system_calls;
#[cfg(test)]
mod tests;

use std::{io, os::unix::process::CommandExt, path::PathBuf, process::Command};

#[cfg(feature = "mazehost")]
pub use files::loaded_libraries;
use landlock::RulesetCreated;
use nix::{
    errno::Errno,
    sys::resource::{Resource, setrlimit},
};
use seccompiler::BpfProgram;

/// What stays allowed, besides /dev/null and reading the system's libraries and their data.
///
/// A path names a file, or a folder with all that is in it. One that does not exist is ignored.
/// No policy allows a TCP or Unix connection, or signalling or tracing a process outside.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// /etc is not implied. Node needs `/etc/ssl/openssl.cnf`, and Debian's Java `/etc/java-*`.
    pub read: Vec<PathBuf>,
    /// May be read and executed.
    pub run: Vec<PathBuf>,
    /// May be read and changed, but not executed.
    pub write: Vec<PathBuf>,
    /// Allows UDP sockets, and looking at the network's interfaces.
    pub udp: bool,
    /// The bytes of memory that each process may write to. Merely reserved addresses are free.
    pub max_memory: Option<u64>,
}

/// A policy made ready, so that applying it takes only system calls.
pub struct Confinement {
    ruleset: RulesetCreated,
    /// `None` where there is no seccomp.
    filter: Option<BpfProgram>,
    max_memory: Option<u64>,
}

impl Confinement {
    pub fn new(policy: &Policy) -> io::Result<Self> {
        Ok(Self {
            ruleset: files::ruleset(policy).map_err(io::Error::other)?,
            filter: system_calls::filter(policy).map_err(io::Error::other)?,
            max_memory: policy.max_memory,
        })
    }

    /// Confines the calling thread for good. It should be the process's only one.
    pub fn apply(&self) -> io::Result<()> {
        if let Some(bytes) = self.max_memory {
            setrlimit(Resource::RLIMIT_DATA, bytes, bytes)?;
        }
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        drop_capabilities()?;
        // The crates' own errors would have to be boxed, which a forked child may not do.
        self.ruleset.try_clone()?.restrict_self().map_err(|_| Errno::last())?;
        if let Some(filter) = &self.filter {
            seccompiler::apply_filter(filter).map_err(|_| Errno::last())?;
        }
        Ok(())
    }

    /// Confines each process that the command starts, apart from the others. Add the command's
    /// other `pre_exec` steps first.
    #[allow(unsafe_code)]
    pub fn apply_to(self, command: &mut Command) {
        // SAFETY: between fork and exec, `apply` makes only system calls.
        unsafe { command.pre_exec(move || self.apply()) };
    }
}

/// A line for the user about what this kernel cannot enforce, if there is anything.
pub fn shortfall() -> Option<String> {
    let seccomp = (!system_calls::has_seccomp()).then_some("sockets and tracing (no seccomp)");
    let gaps: Vec<_> = files::gap().into_iter().chain(seccomp).collect();
    (!gaps.is_empty()).then(|| format!("this kernel cannot restrict {}", gaps.join(", or ")))
}

/// Leaves root only its way past file permissions, where Landlock still binds it. Without that,
/// `sudo` could not run a program in somebody's home folder.
#[allow(unsafe_code)]
fn drop_capabilities() -> nix::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const DAC_OVERRIDE: u32 = 1 << 1;
    // The version, and 0 for this thread. Then three sets of the low capabilities, and of the high.
    let (mut header, mut sets) = ([VERSION_3, 0], [[0_u32; 3]; 2]);
    // SAFETY: the arrays have the layout of the two structures that version 3 reads and fills.
    Errno::result(unsafe { libc::syscall(libc::SYS_capget, &raw mut header, &raw mut sets) })?;
    let kept = [sets[0].map(|set| set & DAC_OVERRIDE), [0; 3]];
    // SAFETY: as above.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, &raw mut header, &raw const kept) })?;
    Ok(())
}
