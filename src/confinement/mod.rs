//! Confines a process, and all that it starts, to what a [`Policy`] allows. It needs no root.
//!
//! Landlock decides which files may be opened, and keeps signals inside the confinement. A seccomp
//! filter refuses the system calls that would get round that, or that Landlock does not cover.
//!
//! [`Sandbox`] builds on that for other people's programs. It works out the policy from a command,
//! and adds limits, a short environment and, where the system allows them, private [`Namespaces`].

mod chmod;
mod clock;
mod environment;
mod files;
mod installations;
pub mod intercept;
mod namespaces;
mod process_tree;
mod program_files;
mod readable;
mod sandbox;
mod shell;
mod supervisor;
#[cfg_attr(
    not(all(
        target_endian = "little",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
    )),
    path = "no_seccomp.rs"
)]
mod system_calls;
#[cfg(test)]
mod tests;

use std::{io, path::PathBuf};

pub use clock::{Overrun, ProgramClock, TimeLimit};
#[cfg(feature = "mazehost")]
pub use installations::loaded_libraries;
use landlock::RulesetCreated;
pub use namespaces::Namespaces;
use nix::{
    errno::Errno,
    sys::resource::{Resource, setrlimit},
};
pub use process_tree::{
    ProcessTree, Usage, descendants, has_namespaces, processor_time, stat_fields, threads,
};
pub use program_files::ProgramFiles;
pub use readable::SandboxFactory;
pub use sandbox::{Launcher, Sandbox, SandboxOptions};
use serde::{Deserialize, Serialize};
pub use shell::{plain_command, shell, shell_words};
use system_calls::Filter;

/// What stays allowed, besides /dev/null and reading the system's libraries and their data.
///
/// A path names a file, or a folder with all that is in it. One that does not exist is ignored.
/// No policy allows a Unix connection, or signalling or tracing a process outside. Changing a
/// file's mode or times does nothing, but seems to succeed, because linkers and `cp` insist on it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    /// /etc is not implied. Node needs `/etc/ssl/openssl.cnf`, and Debian's Java `/etc/java-*`.
    pub read: Vec<PathBuf>,
    /// The names in these folders may be listed.
    pub list: Vec<PathBuf>,
    /// May be read and executed.
    pub run: Vec<PathBuf>,
    /// May be read and changed, but not executed.
    pub write: Vec<PathBuf>,
    /// Allows UDP sockets, and looking at the network's interfaces.
    pub udp: bool,
    /// Allows POSIX message queues, and files in memory even under `max_memory`.
    pub shares_memory: bool,
    /// Allows TCP and System V objects, which reach nobody else from private namespaces.
    pub has_own_network: bool,
    /// Leaves `chmod` to a listener that the starting thread has, which then makes the call.
    pub intercepts_chmod: bool,
    /// The bytes of memory that each process may write to. [`Sandbox`] sets the limit, and the
    /// filter refuses the kinds of memory that the limit would not count.
    pub max_memory: Option<u64>,
}

/// A policy made ready, so that applying it takes only system calls.
pub struct Confinement {
    ruleset: RulesetCreated,
    filter: Filter,
}

impl Confinement {
    #[cfg(any(feature = "mazehost", test))]
    pub fn new(policy: &Policy) -> io::Result<Self> {
        let mut policy = policy.clone();
        for library in installations::libraries() {
            // The kernel executes the dynamic linker along with every program.
            let is_linker = installations::name_of(&library).starts_with("ld-");
            if is_linker { policy.run.push(library) } else { policy.read.push(library) }
        }
        Self::exactly(&policy)
    }

    /// For a policy that lists the system's libraries itself.
    fn exactly(policy: &Policy) -> io::Result<Self> {
        Ok(Self {
            ruleset: files::ruleset(policy).map_err(io::Error::other)?,
            filter: Filter::new(policy)?,
        })
    }

    /// Confines the calling thread for good, and all that it starts from then on.
    pub fn apply(&self) -> io::Result<()> {
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        drop_capabilities()?;
        // The crate's own errors would have to be boxed, which a forked child may not do.
        self.ruleset.try_clone()?.restrict_self().map_err(|_| Errno::last())?;
        Ok(self.filter.apply()?)
    }
}

/// A line for the user about what this kernel cannot enforce, if there is anything.
pub fn shortfall() -> Option<String> {
    let seccomp = (!system_calls::has_seccomp()).then_some("sockets and tracing (no seccomp)");
    let gaps: Vec<_> = files::gap().into_iter().chain(seccomp).collect();
    (!gaps.is_empty()).then(|| format!("this kernel cannot restrict {}", gaps.join(", or ")))
}

/// Drops every capability but the one that overrides file permissions, without which `sudo` could
/// not run a program in somebody's home folder. Landlock still limits the files that it reaches.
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
