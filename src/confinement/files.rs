//! The Landlock half: files, TCP ports and signals.

use std::{ffi::CStr, fs, io, path::PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use nix::{
    errno::Errno,
    fcntl::{OFlag, open},
    sys::stat::Mode,
};

use super::Policy;

/// The newest rights that are asked for. An older kernel enforces those that it has.
const RIGHTS: ABI = ABI::V6;

/// What any program may read as it starts: libraries, locales, terminfo and time zones.
const SYSTEM: [&str; 14] = [
    "/dev/urandom",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/terminfo",
    "/gnu/store",
    "/lib",
    "/lib64",
    "/nix/store",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/usr/local/share",
    "/usr/share",
];

pub fn ruleset(policy: &Policy) -> Result<RulesetCreated, RulesetError> {
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    let devices = AccessFs::MakeChar | AccessFs::MakeBlock;
    let write = AccessFs::from_all(RIGHTS) & !(devices | AccessFs::Execute);
    let libraries = loaded_libraries();
    // The kernel executes the dynamic linker along with every program.
    let is_linker = |path: &&PathBuf| {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"ld-"))
    };
    let programs = policy.run.iter().chain(libraries.iter().filter(is_linker));

    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(RIGHTS))?;
    if !policy.has_own_network {
        ruleset = ruleset.handle_access(AccessNet::from_all(RIGHTS))?;
    }
    ruleset
        .scope(Scope::from_all(RIGHTS))?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM, read))?
        .add_rules(path_beneath_rules(&policy.list, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(policy.read.iter().chain(&libraries), read))?
        .add_rules(path_beneath_rules(programs, read | AccessFs::Execute))?
        .add_rules(path_beneath_rules(["/dev/null"], write))?
        .add_rules(path_beneath_rules(&policy.write, write))
}

/// Adds to a ruleset between `fork` and `exec`, so it makes only system calls.
pub fn allow_own_mounts(mut ruleset: RulesetCreated, is_private: bool) -> io::Result<()> {
    let mut allow = |folder: &CStr, access| {
        let folder = open(folder, OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty())?;
        (&mut ruleset)
            .add_rule(PathBeneath::new(folder, access))
            .map(drop)
            .map_err(|_| Errno::last())
    };
    let read = AccessFs::ReadFile | AccessFs::ReadDir;
    if is_private {
        allow(
            c"/dev/shm",
            AccessFs::from_all(RIGHTS) & !(AccessFs::MakeChar | AccessFs::MakeBlock),
        )?;
    }
    Ok(allow(if is_private { c"/proc" } else { c"/proc/self" }, read)?)
}

/// The files that this process has mapped, which finds libraries wherever they were installed.
pub fn loaded_libraries() -> Vec<PathBuf> {
    let maps = fs::read("/proc/self/maps").unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let code = maps.lines().filter(|line| line.contains(" r-xp "));
    code.filter_map(|line| Some(line[line.find('/')?..].into())).collect()
}

/// What this kernel's Landlock lacks.
pub fn gap() -> Option<&'static str> {
    let strict = || Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    if strict().handle_access(AccessFs::ReadFile).is_err() {
        Some("files or signals (that takes Landlock)")
    } else if strict().handle_access(AccessNet::ConnectTcp).is_err() {
        Some("signals or TCP reconnection (that takes Linux 6.12)")
    } else if strict().scope(Scope::Signal).is_err() {
        Some("signals (that takes Linux 6.12)")
    } else {
        None
    }
}
