//! The Landlock half: files, TCP ports and signals.

use std::io;

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
    path_beneath_rules,
};
use nix::{
    errno::Errno,
    fcntl::{OFlag, open},
    sys::stat::Mode,
};

use super::Policy;

/// The newest rights that are asked for. An older kernel enforces those that it has.
const RIGHTS: ABI = ABI::V6;

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{ReadFile | ReadDir});

/// Every right but that of making a device.
fn write_rights() -> BitFlags<AccessFs> {
    AccessFs::from_all(RIGHTS) & !(AccessFs::MakeChar | AccessFs::MakeBlock)
}

pub fn ruleset(policy: &Policy) -> Result<RulesetCreated, RulesetError> {
    let write = write_rights() & !AccessFs::Execute;
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(RIGHTS))?;
    if !policy.has_own_network {
        ruleset = ruleset.handle_access(AccessNet::from_all(RIGHTS))?;
    }
    ruleset
        .scope(Scope::from_all(RIGHTS))?
        .create()?
        .add_rules(path_beneath_rules(&policy.list, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&policy.read, READ))?
        .add_rules(path_beneath_rules(&policy.run, READ | AccessFs::Execute))?
        .add_rules(path_beneath_rules(["/dev/null"], write))?
        .add_rules(path_beneath_rules(&policy.write, write))
}

/// Allows what exists only after the fork: the process's entry in /proc, or all of its private
/// /proc and /dev/shm. It runs before `exec`, so it makes only system calls.
pub fn allow_own_mounts(mut ruleset: RulesetCreated, is_private: bool) -> io::Result<()> {
    let private = [(c"/dev/shm", write_rights()), (c"/proc", READ)];
    for &(folder, rights) in if is_private { &private[..] } else { &[(c"/proc/self", READ)] } {
        let folder = open(folder, OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty())?;
        ruleset = ruleset.add_rule(PathBeneath::new(folder, rights)).map_err(|_| Errno::last())?;
    }
    Ok(())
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
