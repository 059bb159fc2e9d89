//! Restores the terminal when the program ends without dropping its `Screen`.
#![allow(unsafe_code)]

use std::{
    ffi::c_int,
    mem, panic, process, ptr,
    sync::{
        Once,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
};

use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, SigmaskHow, Signal};

/// The signals that a program's own bugs raise.
pub const CRASHES: [Signal; 5] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGFPE, Signal::SIGILL, Signal::SIGABRT];

/// The process that took the terminal. A daemon forked from it must leave the terminal alone.
static OWNER: AtomicU32 = AtomicU32::new(0);

static HAS_EXIT_HOOK_RUN: AtomicBool = AtomicBool::new(false);

pub fn arm() {
    static ARMED: Once = Once::new();
    OWNER.store(process::id(), Relaxed);
    ARMED.call_once(|| {
        // SAFETY: the callback is a plain function, which lives as long as the process.
        unsafe { libc::atexit(on_exit) };
        CRASHES.into_iter().filter(|&crash| is_unhandled(crash)).for_each(watch_for);
        // The message must come after the restoring, or it vanishes with the game's screen.
        let print_message = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore_terminal();
            print_message(panic);
        }));
    });
}

/// For our own programs, in which the only handlers to replace are those of Rust's runtime.
pub fn watch_for_every_crash() {
    CRASHES.into_iter().for_each(watch_for);
}

pub fn owns_terminal() -> bool {
    OWNER.load(Relaxed) == process::id()
}

pub fn restore_terminal() {
    if owns_terminal() && !ncurses::isendwin() {
        // After Ctrl-Z the shell may have the terminal already, and SIGTTOU would stop us halfway.
        let before = SigSet::from(Signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK);
        ncurses::endwin();
        let _ = before.and_then(|mask| mask.thread_set_mask());
    }
}

/// A signal handler or a destructor may draw after the exit hook, which takes the terminal again
/// with no hook left to restore it. This restores it, unless a call further out still uses it.
pub fn restoring_if_exiting<T>(work: impl FnOnce() -> T) -> T {
    let was_given_back = HAS_EXIT_HOOK_RUN.load(Relaxed) && ncurses::isendwin();
    let result = work();
    if was_given_back {
        restore_terminal();
    }
    result
}

/// What the process does on a signal just now.
pub fn disposition(signal: c_int) -> libc::sigaction {
    // SAFETY: all zeroes is a valid `sigaction`: the default action, with no flags.
    let mut action = unsafe { mem::zeroed() };
    // SAFETY: with no new action given, this only fills in `action`.
    unsafe { libc::sigaction(signal, ptr::null(), &mut action) };
    action
}

fn is_unhandled(crash: Signal) -> bool {
    disposition(crash as c_int).sa_sigaction == libc::SIG_DFL
}

fn watch_for(crash: Signal) {
    let flags = SaFlags::SA_RESETHAND | SaFlags::SA_ONSTACK;
    let once = SigAction::new(SigHandler::Handler(on_crash), flags, SigSet::empty());
    // SAFETY: the handler never returns to the code that it interrupted: the process dies of the
    // same signal straight afterwards, as it was about to.
    let _ = unsafe { signal::sigaction(crash, &once) };
}

extern "C" fn on_exit() {
    let _held = super::HeldSignals::new();
    HAS_EXIT_HOOK_RUN.store(true, Relaxed);
    restore_terminal();
}

extern "C" fn on_crash(crash: c_int) {
    restore_terminal();
    let _ = Signal::try_from(crash).and_then(signal::raise);
}
