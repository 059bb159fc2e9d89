//! Stands in for a system that forbids private namespaces, as Docker does, or another call.

use std::{env::consts::ARCH, io, os::unix::process::CommandExt, process::Command};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

pub fn forbid_namespaces(command: &mut Command) -> &mut Command {
    forbid(libc::SYS_unshare, command)
}

/// Makes the system call fail in the command, and in all that it starts.
#[allow(unsafe_code)]
pub fn forbid(call: i64, command: &mut Command) -> &mut Command {
    let (calls, refuse) = ([(call, vec![])], SeccompAction::Errno(libc::EPERM as u32));
    let filter =
        SeccompFilter::new(calls.into(), SeccompAction::Allow, refuse, ARCH.try_into().unwrap());
    let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
    let apply = move || seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error());
    // SAFETY: between fork and exec the closure makes only system calls.
    unsafe { command.pre_exec(apply) }
}
