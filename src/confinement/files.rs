//! The Landlock half: files, TCP ports and signals.

use std::{fs, path::PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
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

    Ruleset::default()
        .handle_access(AccessFs::from_all(RIGHTS))?
        .handle_access(AccessNet::from_all(RIGHTS))?
        .scope(Scope::from_all(RIGHTS))?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM, read))?
        .add_rules(path_beneath_rules(policy.read.iter().chain(&libraries), read))?
        .add_rules(path_beneath_rules(programs, read | AccessFs::Execute))?
        .add_rules(path_beneath_rules(["/dev/null"], write))?
        .add_rules(path_beneath_rules(&policy.write, write))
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
    } else if strict().handle_access(AccessFs::Truncate).is_err() {
        Some("signals, TCP reconnection or emptying readable files (that takes Linux 6.12)")
    } else if strict().handle_access(AccessNet::ConnectTcp).is_err() {
        Some("signals or TCP reconnection (that takes Linux 6.12)")
    } else if strict().scope(Scope::Signal).is_err() {
        Some("signals (that takes Linux 6.12)")
    } else {
        None
    }
}
