//! Gives the terminal back from anywhere: a signal handler, an exit hook or a panicking thread.
//!
//! None of those may call ncurses, which could be halfway through something. So the modes and the
//! bytes to send are saved beforehand, and restoring is a `write` and a `tcsetattr`.
//!
//! Somebody else's program prints its error over the board, and only then aborts or exits. Going
//! back to the shell's screen would wipe that message, so after such a failure we stay on the game's.
#![allow(unsafe_code)]

use std::{
    ffi::c_int,
    io::{IsTerminal, stderr},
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
    /// In a host program, what to send in their place if it fails.
    failing_bytes: Option<Vec<u8>>,
}

static SAVED: OnceLock<Saved> = OnceLock::new();
/// The process that took the terminal. A daemon forked from it must leave the terminal alone.
static OWNER: AtomicU32 = AtomicU32::new(0);
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static HAS_LEFT_MESSAGE: AtomicBool = AtomicBool::new(false);

/// Saves what [`restore`] needs, and has it called on `exit`, a panic or a crash.
///
/// `extra_bytes` switch off whatever the caller switches on behind ncurses' back.
pub fn prepare(shell_modes: Termios, extra_bytes: &str) {
    save(shell_modes, extra_bytes, None);
}

/// The same for `Map` in somebody else's program.
pub fn prepare_in_host(shell_modes: Termios) {
    // The shell's prompt then comes right below the message, on an empty part of the screen.
    let failing_bytes = [c"sgr0", c"op", c"cr", c"ind", c"ed", c"cnorm", c"rmkx"];
    save(shell_modes, "", Some(failing_bytes.map(terminfo::string).concat()));
}

fn save(shell_modes: Termios, extra_bytes: &str, failing_bytes: Option<Vec<u8>>) {
    SAVED.get_or_init(|| {
        install_hooks();
        let mut leaving_bytes = Vec::from(extra_bytes);
        leaving_bytes.extend([c"sgr0", c"op"].map(terminfo::string).concat());
        leaving_bytes.extend(terminfo::move_to_row(BELOW_ANY_SCREEN));
        leaving_bytes.extend([c"el", c"cnorm", c"rmcup", c"rmkx"].map(terminfo::string).concat());
        Saved { shell_modes: shell_modes.into(), leaving_bytes, failing_bytes }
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

/// Whether the program has failed, and its message must stay on the screen.
pub fn has_left_message() -> bool {
    HAS_LEFT_MESSAGE.load(Relaxed)
}

/// Returns the terminal to the shell's modes and screen, if we have it. It never waits.
pub fn restore() {
    give_back(false);
}

fn give_back(may_have_message: bool) {
    let Some(saved) = SAVED.get() else { return };
    if !(is_this_process_owner() && IS_TAKEN.swap(false, Relaxed)) {
        return;
    }
    let failing_bytes =
        saved.failing_bytes.as_ref().filter(|_| may_have_message && stderr().is_terminal());
    HAS_LEFT_MESSAGE.store(failing_bytes.is_some(), Relaxed);
    let bytes = failing_bytes.unwrap_or(&saved.leaving_bytes);
    ignoring_job_control(|| {
        if !write_all(bytes) {
            // The terminal is stalled. Dropping the frames that wait for it makes room.
            let _ = tcflush(STDOUT, FlushArg::TCOFLUSH);
            let _ = tcflow(STDOUT, FlowArg::TCOON);
            write_all(bytes);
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
fn restore_unless_host_has(may_have_message: bool) {
    let modes = |it: &libc::termios| (it.c_iflag, it.c_oflag, it.c_lflag);
    if let (Some(saved), Ok(now)) = (SAVED.get(), tcgetattr(STDOUT))
        && modes(&saved.shell_modes) != modes(&now.into())
    {
        give_back(may_have_message);
    }
}

fn install_hooks() {
    install_exit_hook();
    for crash in CRASHES {
        if disposition(crash as c_int).sa_sigaction == libc::SIG_DFL {
            handle(crash);
        }
    }
    // The message must come after the restoring, or it vanishes with the game's screen.
    let print_message = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        restore_unless_host_has(false);
        print_message(panic);
    }));
}

fn handle(crash: Signal) {
    let flags = SaFlags::SA_RESETHAND | SaFlags::SA_ONSTACK;
    let once = SigAction::new(SigHandler::Handler(on_crash), flags, SigSet::all());
    // SAFETY: the handler reads atomics and makes async-signal-safe system calls, and nothing else.
    let _ = unsafe { signal::sigaction(crash, &once) };
}

#[cfg(target_env = "gnu")]
fn install_exit_hook() {
    use std::{ffi::c_void, ptr};
    unsafe extern "C" {
        fn on_exit(hook: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn hook(status: c_int, _: *mut c_void) {
        exiting(status != 0);
    }
    // SAFETY: the hook is a plain function, which lives as long as the process.
    unsafe { on_exit(hook, ptr::null_mut()) };
}

/// Only glibc tells a hook the exit status, so here any exit may follow an error.
#[cfg(not(target_env = "gnu"))]
fn install_exit_hook() {
    extern "C" fn hook() {
        exiting(true);
    }
    // SAFETY: the hook is a plain function, which lives as long as the process.
    unsafe { libc::atexit(hook) };
}

fn exiting(has_failed: bool) {
    // A handler that drew in the middle of this would take the terminal again.
    let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK);
    IS_EXITING.store(true, Relaxed);
    restore_unless_host_has(has_failed);
    let _ = before.and_then(|mask| mask.thread_set_mask());
}

/// The handler has been reset, so the process dies of the same signal once this returns.
extern "C" fn on_crash(crash: c_int) {
    restore_unless_host_has(true);
    let _ = Signal::try_from(crash).and_then(signal::raise);
}
