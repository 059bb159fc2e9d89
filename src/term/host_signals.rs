//! Waiting for a key inside somebody else's program, whose signal handlers may call us back.
//!
//! Signals are held back while we work and let through only while we wait. A handler therefore
//! never finds ncurses, the allocator or a `Map` halfway through something of ours.

use std::{cell::Cell, ffi::c_int, os::fd::AsFd, time::Instant};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, ppoll},
    sys::{
        signal::{SigSet, SigmaskHow, Signal},
        signalfd::{SfdFlags, SignalFd},
    },
};

use super::restore::CRASHES;
use crate::io::{STDIN, signals::disposition};

thread_local! {
    /// The program's own signal mask, while ours is in force.
    static HOST_MASK: Cell<Option<SigSet>> = const { Cell::new(None) };
}

/// Delays the program's signal handlers until it is dropped. Guards may nest.
#[must_use]
pub struct HeldSignals {
    is_outermost: bool,
}

impl HeldSignals {
    pub fn new() -> Self {
        let is_outermost = HOST_MASK.get().is_none();
        if is_outermost {
            hold();
        }
        Self { is_outermost }
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        if self.is_outermost {
            let_through();
        }
    }
}

fn hold() {
    let mut held = SigSet::all();
    // The last two must still stop a background job that touches the terminal.
    for urgent in CRASHES.into_iter().chain([Signal::SIGTTIN, Signal::SIGTTOU]) {
        held.remove(urgent);
    }
    let host_mask = held.thread_swap_mask(SigmaskHow::SIG_BLOCK);
    HOST_MASK.set(host_mask.ok());
}

fn let_through() {
    if let Some(mask) = HOST_MASK.take() {
        let _ = mask.thread_set_mask();
    }
}

/// Why a wait for a key ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// There is a key to read, or input has ended.
    Input,
    /// A signal came that a blocking `read` would have slept through.
    Signal,
    /// A handler without `SA_RESTART` ran, so a blocking `read` would have failed.
    Interrupted,
    Deadline,
}

/// Sleeps until there is input, a signal or the deadline, and lets the signal's handler run.
pub fn wait_for_key(deadline: Option<Instant>) -> Interruption {
    let _held = HeldSignals::new();
    let host_mask = HOST_MASK.get().unwrap_or_else(SigSet::empty);
    // `poll` fails on any handler, restartable or not. To tell them apart we watch signals
    // arrive, without reading them, and look at their handlers before letting them through.
    let expected = complement(&host_mask);
    let Ok(arrivals) = SignalFd::with_flags(&expected, SfdFlags::SFD_CLOEXEC) else {
        return Interruption::Input;
    };
    let mut fds = [STDIN, arrivals.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
    loop {
        let timeout = deadline.map(|at| at.saturating_duration_since(Instant::now()).into());
        match ppoll(&mut fds, timeout, None) {
            Ok(0) => return Interruption::Deadline,
            Err(Errno::EINTR) => {}
            _ => break,
        }
    }
    if fds[1].any() != Some(true) {
        return Interruption::Input;
    }
    // The handler may never return, so leave nothing open.
    drop(arrivals);

    if expected.contains(Signal::SIGTSTP) {
        // Ctrl-Z goes first and alone, or on `fg` other handlers would run inside that of ncurses.
        let ctrl_z = SigSet::from(Signal::SIGTSTP);
        let _ = ctrl_z.thread_unblock().and_then(|()| ctrl_z.thread_block());
    }
    let pending = pending();
    let interrupted = members(&expected).any(|it| contains(&pending, it) && interrupts(it));
    let_through();
    hold();
    if interrupted { Interruption::Interrupted } else { Interruption::Signal }
}

fn interrupts(signal: c_int) -> bool {
    let action = disposition(signal);
    let has_handler = ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction);
    has_handler && action.sa_flags & libc::SA_RESTART == 0
}

// `nix` knows neither real-time signals nor `sigpending`, hence the raw sets below.

fn members(set: &SigSet) -> impl Iterator<Item = c_int> {
    (1..=libc::SIGRTMAX()).filter(|&signal| contains(set.as_ref(), signal))
}

#[allow(unsafe_code)]
fn contains(set: &libc::sigset_t, signal: c_int) -> bool {
    // SAFETY: the set is initialised, and a bad signal number only makes the call fail.
    unsafe { libc::sigismember(set, signal) == 1 }
}

#[allow(unsafe_code)]
fn complement(set: &SigSet) -> SigSet {
    let mut rest = *SigSet::all().as_ref();
    for signal in members(set) {
        // SAFETY: the set is initialised, and a bad signal number only makes the call fail.
        unsafe { libc::sigdelset(&mut rest, signal) };
    }
    // SAFETY: `rest` began as a copy of an initialised set.
    unsafe { SigSet::from_sigset_t_unchecked(rest) }
}

#[allow(unsafe_code)]
fn pending() -> libc::sigset_t {
    let mut pending = *SigSet::empty().as_ref();
    // SAFETY: the call writes one set, and is given one.
    unsafe { libc::sigpending(&mut pending) };
    pending
}
