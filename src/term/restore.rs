//! Gives the terminal back from anywhere: a signal handler, an exit hook or a panicking thread.
//!
//! None of those may call ncurses, which could be halfway through something. So the modes and the
//! bytes to send are saved beforehand, and restoring is a `write` and a `tcsetattr`.
#![allow(unsafe_code)]

use std::{
    ffi::c_int,
    panic, process,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
};

use nix::sys::{
    signal::{self, SaFlags, SigAction, SigHandler, SigSet, SigmaskHow, Signal},
    termios::{FlowArg, FlushArg, SetArg, Termios, tcflow, tcflush, tcgetattr, tcsetattr},
};

use super::terminfo;
use crate::io::{NonblockingWriter, STDOUT, signals::disposition};

/// The signals that a program's own bugs raise.
pub const CRASHES: [Signal; 5] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGFPE, Signal::SIGILL, Signal::SIGABRT];

/// Terminals clamp the cursor, so this is the last row whatever their size is by then.
const BELOW_ANY_SCREEN: u16 = 998;

struct Saved {
    shell_modes: libc::termios,
    leaving_bytes: Vec<u8>,
}

static SAVED: OnceLock<Saved> = OnceLock::new();
/// The process that took the terminal. A daemon forked from it must leave the terminal alone.
static OWNER: AtomicU32 = AtomicU32::new(0);
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// Saves what [`restore`] needs, and has it called on `exit`, a panic or a crash.
///
/// `extra_bytes` switch off whatever the caller switches on behind ncurses' back.
pub fn prepare(shell_modes: Termios, extra_bytes: &str) {
    SAVED.get_or_init(|| {
        install_hooks();
        let mut leaving_bytes = Vec::from(extra_bytes);
        leaving_bytes.extend([c"sgr0", c"op"].map(terminfo::string).concat());
        leaving_bytes.extend(terminfo::move_to_row(BELOW_ANY_SCREEN));
        leaving_bytes.extend([c"el", c"cnorm", c"rmcup", c"rmkx"].map(terminfo::string).concat());
        Saved { shell_modes: shell_modes.into(), leaving_bytes }
    });
}

/// For our own programs, in which the only handlers to replace are those of Rust's runtime.
pub fn handle_every_crash() {
    for crash in CRASHES {
        handle(crash);
    }
}

pub fn claim_for_this_process() {
    OWNER.store(process::id(), Relaxed);
}

/// False in a process forked from the one that opened the screen.
pub fn is_this_process_owner() -> bool {
    OWNER.load(Relaxed) == process::id()
}

/// Whether the terminal is in game mode, as far as we know.
pub fn is_taken() -> bool {
    IS_TAKEN.load(Relaxed)
}

pub fn set_taken(is_taken: bool) {
    IS_TAKEN.store(is_taken, Relaxed);
}

pub fn is_exiting() -> bool {
    IS_EXITING.load(Relaxed)
}

/// Returns the terminal to the shell's modes and screen, if we have it. It never waits.
pub fn restore() {
    let Some(saved) = SAVED.get() else { return };
    if !(is_this_process_owner() && IS_TAKEN.swap(false, Relaxed)) {
        return;
    }
    ignoring_job_control(|| {
        if !write_all(&saved.leaving_bytes) {
            // The terminal is stalled. Dropping the frames that wait for it makes room.
            let _ = tcflush(STDOUT, FlushArg::TCOFLUSH);
            let _ = tcflow(STDOUT, FlowArg::TCOON);
            write_all(&saved.leaving_bytes);
        }
        let _ = tcsetattr(STDOUT, SetArg::TCSANOW, &saved.shell_modes.into());
    });
}

/// After Ctrl-Z the shell may have the terminal already, and SIGTTOU would stop us halfway.
pub fn ignoring_job_control(work: impl FnOnce()) {
    let before = SigSet::from(Signal::SIGTTOU).thread_swap_mask(SigmaskHow::SIG_BLOCK);
    work();
    let _ = before.and_then(|mask| mask.thread_set_mask());
}

fn write_all(bytes: &[u8]) -> bool {
    NonblockingWriter::new(STDOUT).write(bytes).is_ok_and(|written| written == bytes.len())
}

/// A host program may have called `endwin` and printed since. Leaving the game's screen a second
/// time would move the cursor back over that text.
fn restore_unless_host_has() {
    let modes = |it: &libc::termios| (it.c_iflag, it.c_oflag, it.c_lflag);
    if let (Some(saved), Ok(now)) = (SAVED.get(), tcgetattr(STDOUT))
        && modes(&saved.shell_modes) != modes(&now.into())
    {
        restore();
    }
}

fn install_hooks() {
    // SAFETY: the callback is a plain function, which lives as long as the process.
    unsafe { libc::atexit(on_exit) };
    for crash in CRASHES {
        if disposition(crash as c_int).sa_sigaction == libc::SIG_DFL {
            handle(crash);
        }
    }
    // The message must come after the restoring, or it vanishes with the game's screen.
    let print_message = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore_unless_host_has();
        print_message(panic);
    }));
}

fn handle(crash: Signal) {
    let flags = SaFlags::SA_RESETHAND | SaFlags::SA_ONSTACK;
    let once = SigAction::new(SigHandler::Handler(on_crash), flags, SigSet::all());
    // SAFETY: the handler reads atomics and makes async-signal-safe system calls, and nothing else.
    let _ = unsafe { signal::sigaction(crash, &once) };
}

extern "C" fn on_exit() {
    // A handler that drew in the middle of this would take the terminal again.
    let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK);
    IS_EXITING.store(true, Relaxed);
    restore_unless_host_has();
    let _ = before.and_then(|mask| mask.thread_set_mask());
}

/// The handler has been reset, so the process dies of the same signal once this returns.
extern "C" fn on_crash(crash: c_int) {
    restore_unless_host_has();
    let _ = Signal::try_from(crash).and_then(signal::raise);
}
