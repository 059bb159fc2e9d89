//! A real process on a pseudo-terminal of its own, and what it shows there.
//!
//! The project's tests compile this folder too, so it imports nothing from the crate.

mod emulator;

use std::{
    borrow::BorrowMut,
    fs::File,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::{
        fd::{AsFd, AsRawFd},
        unix::{fs::FileExt, process::CommandExt},
    },
    process::{Child, Command, ExitStatus},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use emulator::Emulator;
use nix::{
    fcntl::{OFlag, open},
    poll::{PollFd, PollFlags, PollTimeout, poll},
    pty::{PtyMaster, grantpt, posix_openpt, ptsname_r, unlockpt},
    sys::{
        signal::{Signal, kill},
        stat::Mode,
        termios::{LocalFlags, tcgetattr},
    },
    unistd::{Pid, setsid},
};

const MAX_STDERR_BYTES: u64 = 1 << 20;

/// Dropping it kills the process.
pub struct Terminal {
    pid: Pid,
    child: Mutex<Child>,
    /// Our end, and a pipe whose closing ends the thread that reads it. `None` after a hang-up.
    pub(super) master: Option<(Arc<PtyMaster>, PipeWriter)>,
    /// Held open, so that the modes can still be read after the process has gone.
    pub(super) slave: File,
    pub(super) output: Arc<Output>,
    stderr: File,
}

pub(super) struct Output {
    emulator: Mutex<Emulator>,
    pub is_paused: AtomicBool,
}

impl Terminal {
    /// Has `spawn` start the command on a new terminal. Standard error is kept apart.
    pub fn start<C: BorrowMut<Command>>(
        mut command: C,
        rows: u16,
        columns: u16,
        spawn: impl FnOnce(C) -> io::Result<Child>,
    ) -> io::Result<Self> {
        let (stderr, (master, slave)) = (tempfile::tempfile()?, open_pty(rows, columns)?);
        attach(&slave, command.borrow_mut().stderr(stderr.try_clone()?))?;
        let emulator = Mutex::new(Emulator::new(rows, columns));
        let output = Arc::new(Output { emulator, is_paused: AtomicBool::new(false) });
        let (master, (closed, closer)) = (Arc::new(master), io::pipe()?);
        let (source, sink) = (Arc::clone(&master), Arc::clone(&output));
        thread::Builder::new().spawn(move || sink.read_until(&closed, &source))?;
        let child = spawn(command)?;
        let (pid, master) = (Pid::from_raw(child.id() as i32), Some((master, closer)));
        Ok(Self { pid, child: Mutex::new(child), master, slave, output, stderr })
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    /// How the process ended, if it has.
    pub fn status(&self) -> Option<ExitStatus> {
        lock(&self.child).try_wait().ok().flatten()
    }

    pub fn signal(&self, signal: Signal) {
        // The id of a process that has been waited for may be somebody else's by now.
        if self.status().is_none() {
            let _ = kill(self.pid, signal);
        }
    }

    pub fn send(&self, keys: impl AsRef<[u8]>) {
        if let Some((master, _)) = &self.master {
            // It cannot fail while we hold the other end open.
            let _ = (&**master).write_all(keys.as_ref());
        }
    }

    pub fn has_unread_keys(&self) -> bool {
        is_readable(&self.slave)
    }

    /// Whether keys reach the process only after Enter, as they do until it starts ncurses.
    pub fn is_in_line_mode(&self) -> bool {
        tcgetattr(&self.slave).is_ok_and(|modes| modes.local_flags.contains(LocalFlags::ICANON))
    }

    /// Every byte that the terminal has been sent.
    pub fn output(&self) -> Vec<u8> {
        self.emulator().received.clone()
    }

    /// A copy of the screen, with its colours and cursor.
    pub fn screen(&self) -> vt100::Screen {
        self.emulator().parser.screen().clone()
    }

    /// Each row, without trailing spaces.
    pub fn lines(&self) -> Vec<String> {
        let emulator = self.emulator();
        let screen = emulator.parser.screen();
        screen.rows(0, screen.size().1.get()).map(|row| row.trim_end().to_owned()).collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.lines().iter().any(|line| line.contains(text))
    }

    /// Up to the last mebibyte of standard error.
    pub fn stderr(&self) -> String {
        let length = self.stderr.metadata().map_or(0, |it| it.len());
        let mut bytes = vec![0; length.min(MAX_STDERR_BYTES) as usize];
        let _ = self.stderr.read_exact_at(&mut bytes, length.saturating_sub(MAX_STDERR_BYTES));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The emulator, brought up to date with what the process has written.
    pub(super) fn emulator(&self) -> MutexGuard<'_, Emulator> {
        self.output.read(self.master.as_ref().map(|(master, _)| &**master))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let mut child = lock(&self.child);
        let _ = child.kill();
        let _ = child.wait();
    }
}

impl Output {
    /// Reads all output as it comes, so that the process never blocks on writing.
    fn read_until(&self, closed: &PipeReader, master: &PtyMaster) {
        while !is_readable(closed) {
            let mut sources =
                [master.as_fd(), closed.as_fd()].map(|it| PollFd::new(it, PollFlags::POLLIN));
            let _ = poll(&mut sources, PollTimeout::NONE);
            drop(self.read(Some(master)));
            if self.is_paused.load(Relaxed) {
                thread::sleep(Duration::from_millis(1));
            }
        }
    }

    fn read(&self, master: Option<&PtyMaster>) -> MutexGuard<'_, Emulator> {
        let (mut emulator, mut buffer) = (lock(&self.emulator), [0; 1 << 12]);
        // The kernel holds no more than this many reads' worth, and a process may write for ever.
        for _ in 0..16 {
            let ready = master.filter(|it| !self.is_paused.load(Relaxed) && is_readable(it));
            let Some(Ok(length)) = ready.map(|mut it| it.read(&mut buffer)) else { break };
            emulator.feed(&buffer[..length]);
        }
        emulator
    }
}

pub fn open_pty(rows: u16, columns: u16) -> io::Result<(PtyMaster, File)> {
    // Close-on-exec from the start, or another thread's child would keep this terminal open.
    let flags = OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
    let master = posix_openpt(flags)?;
    grantpt(&master).and_then(|()| unlockpt(&master))?;
    let slave = File::from(open(ptsname_r(&master)?.as_str(), flags, Mode::empty())?);
    set_size(&slave, rows, columns);
    Ok((master, slave))
}

/// Makes this the command's controlling terminal, input and output. It is a 256-colour UTF-8
/// xterm, unless the command sets `TERM` or `LC_ALL` itself.
#[allow(unsafe_code)]
pub fn attach(terminal: &File, command: &mut Command) -> io::Result<()> {
    let set = [("TERM", "xterm-256color"), ("LC_ALL", "C.UTF-8")].map(|it| (it.0, Some(it.1)));
    let unset = ["LINES", "COLUMNS", "ESCDELAY", "NO_COLOR"].map(|name| (name, None));
    for (name, value) in set.into_iter().chain(unset) {
        if command.get_envs().all(|(chosen, _)| chosen != name) {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
    command.stdin(terminal.try_clone()?).stdout(terminal.try_clone()?);
    let take_control = || {
        setsid()?;
        // SAFETY: TIOCSCTTY takes a number, not a pointer.
        unsafe { libc::ioctl(0, libc::TIOCSCTTY, 0) };
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes only system calls.
    unsafe { command.pre_exec(take_control) };
    Ok(())
}

#[allow(unsafe_code)]
pub fn set_size(terminal: &File, rows: u16, columns: u16) {
    let size = libc::winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: TIOCSWINSZ reads one `winsize`, and is given one.
    unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCSWINSZ, &size) };
}

pub fn is_readable(source: impl AsFd) -> bool {
    poll(&mut [PollFd::new(source.as_fd(), PollFlags::POLLIN)], 0u8) == Ok(1)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
