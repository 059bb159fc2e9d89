//! A process that stands between us and a command, and ends all that the command started.
//!
//! ```text
//! us -- supervisor -- the command -- its children
//!                  \- process 1 of a private process table
//! ```
//!
//! Orphans are handed to the supervisor, so a daemon cannot escape it. It gets SIGTERM when we die,
//! even of `kill -9`. It is a fork of a program with threads and never calls `exec`, so everything
//! here is a plain system call.
#![allow(unsafe_code)]

use std::{ffi::c_void, io, ptr, str};

use nix::{
    errno::Errno,
    fcntl::{OFlag, open},
    sys::{
        prctl,
        resource::{Resource, getrlimit, setrlimit},
        signal::{self, SigHandler, SigSet, Signal, kill, raise},
        stat::Mode,
    },
    unistd::{ForkResult, Pid, fork, getppid, read, setsid},
};

use super::Namespaces;

/// Turns a freshly forked child of `parent` into the supervisor. It returns only in a new child,
/// which goes on to run the command.
pub fn start(parent: Pid, namespaces: Namespaces) -> io::Result<()> {
    // A Ctrl-Z that arrived before `setsid` stays pending here, and a new child inherits none.
    SigSet::all().thread_set_mask()?;
    setsid()?;
    // SAFETY: this installs no handler. If SIGCHLD were ignored, there would be no status to read.
    unsafe { signal::signal(Signal::SIGCHLD, SigHandler::SigDfl) }?;
    namespaces.enter()?;
    prctl::set_child_subreaper(true)?;
    prctl::set_pdeathsig(Signal::SIGTERM)?;
    if getppid() != parent {
        return Err(Errno::ESRCH.into());
    }
    // Process 1 shares our memory and descriptors, since copying them is the dearest part of a start.
    let (mut stack, flags) = ([0_u128; 1024], libc::CLONE_VM | libc::CLONE_FILES | libc::SIGCHLD);
    let top = stack.as_mut_ptr_range().end.cast();
    // SAFETY: it makes only system calls, on a stack that stays in place: the supervisor exits
    // without returning from here.
    let start_init =
        || Errno::result(unsafe { libc::clone(reap_orphans, top, flags, ptr::null_mut()) });
    let init = (namespaces != Namespaces::Shared).then(start_init).transpose()?.map(Pid::from_raw);
    // SAFETY: this process has one thread, and both sides go on making only system calls.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        supervise(child, init);
    }
    // A program that signals its whole group must not reach the supervisor.
    setsid()?;
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    namespaces.mount_proc()?;
    Ok(SigSet::empty().thread_set_mask()?)
}

/// The life of process 1. The kernel kills the whole process table when it ends.
extern "C" fn reap_orphans(_: *mut c_void) -> libc::c_int {
    let _ = prctl::set_pdeathsig(Signal::SIGKILL);
    loop {
        let _ = SigSet::from(Signal::SIGCHLD).wait();
        while reap(libc::WNOHANG).is_some() {}
    }
}

fn supervise(command: Pid, init: Option<Pid>) -> ! {
    close_all_descriptors();
    let status = 'running: loop {
        if SigSet::from_iter([Signal::SIGCHLD, Signal::SIGTERM]).wait() != Ok(Signal::SIGCHLD) {
            let _ = kill(command, Signal::SIGKILL);
        }
        while let Some((child, status)) = reap(libc::WNOHANG) {
            if child == command {
                break 'running status;
            }
        }
    };
    // Its group goes at one stroke. The children of each other child that dies become ours in turn.
    let _ = kill(init.unwrap_or(Pid::from_raw(-command.as_raw())), Signal::SIGKILL);
    loop {
        kill_children();
        if reap(0).is_none() {
            end_as(status);
        }
    }
}

/// Gives the raw status, since `nix` has no name for a death by a real-time signal.
fn reap(flags: libc::c_int) -> Option<(Pid, libc::c_int)> {
    let mut status = 0;
    // SAFETY: the call writes one integer, and is given one.
    let child = unsafe { libc::waitpid(-1, &mut status, flags | libc::__WALL) };
    (child > 0).then_some((Pid::from_raw(child), status))
}

fn kill_children() {
    let mut list = [0; 4096];
    let file = open(c"/proc/thread-self/children", OFlag::O_RDONLY, Mode::empty());
    let length = file.and_then(|file| read(file, &mut list)).unwrap_or(0);
    let list = str::from_utf8(&list[..length]).unwrap_or_default();
    // A space follows each id, so one without it was cut short.
    for id in list.split_inclusive(' ').filter_map(|id| id.strip_suffix(' ')?.parse().ok()) {
        let _ = kill(Pid::from_raw(id), Signal::SIGKILL);
    }
}

/// Ends as the command did, so that our parent reads the command's status.
fn end_as(status: libc::c_int) -> ! {
    if libc::WIFSIGNALED(status) {
        let cause = Signal::try_from(libc::WTERMSIG(status)).unwrap_or(Signal::SIGKILL);
        let _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
        let _ = prctl::set_dumpable(false);
        // SAFETY: this installs no handler.
        let _ = unsafe { signal::signal(cause, SigHandler::SigDfl) };
        let _ = raise(cause).and_then(|()| SigSet::from(cause).thread_unblock());
    }
    // SAFETY: it runs none of the exit hooks, which belong to the process that we were forked from.
    unsafe { libc::_exit(libc::WEXITSTATUS(status)) }
}

/// A copy of a pipe's end that stayed open here would hide the end of its input from the reader.
fn close_all_descriptors() {
    // SAFETY: the caller never returns, so nothing that owns a descriptor uses it again.
    if unsafe { libc::syscall(libc::SYS_close_range, 0, u32::MAX, 0) } < 0 {
        // Linux before 5.9 lacks that call.
        for fd in 0..getrlimit(Resource::RLIMIT_NOFILE).map_or(1024, |(soft, _)| soft) {
            // SAFETY: as above.
            unsafe { libc::close(fd as libc::c_int) };
        }
    }
}
