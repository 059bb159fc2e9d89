//! A real process on a pseudo-terminal of its own, and what it shows there.

use std::{
    fs::{self, File},
    io::{Read, Write},
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::fs::{FileExt, OpenOptionsExt},
        unix::process::CommandExt,
    },
    process::{Child, Command, ExitStatus},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use nix::{
    fcntl::OFlag,
    poll::{PollFd, PollFlags, poll},
    pty::{PtyMaster, grantpt, posix_openpt, ptsname_r, unlockpt},
    sys::{
        signal::{Signal, kill},
        termios::{Termios, tcgetattr},
    },
    unistd::{Pid, setsid},
};

use super::{emulator::Emulator, happens};

pub struct Terminal {
    child: Child,
    /// `None` once the terminal has been closed.
    master: Option<Arc<PtyMaster>>,
    /// Held open, so that the modes can still be read after the process has gone.
    slave: File,
    initial_modes: Termios,
    emulator: Arc<Mutex<Emulator>>,
    stderr: File,
    is_stalled: Arc<AtomicBool>,
}

impl Terminal {
    /// Runs the command in a 256-colour UTF-8 xterm, unless it sets `TERM` or `LC_ALL` itself.
    pub fn spawn(command: &mut Command, rows: u16, columns: u16) -> Self {
        let stderr = tempfile::tempfile().unwrap();
        let (master, slave) = open_pty(rows, columns);
        let initial_modes = tcgetattr(&slave).unwrap();
        let child = spawn_on(&slave, command.stderr(stderr.try_clone().unwrap()));

        let master = Arc::new(master);
        let emulator = Arc::new(Mutex::new(Emulator::new(rows, columns)));
        let (source, sink) = (Arc::downgrade(&master), Arc::clone(&emulator));
        let is_stalled = Arc::new(AtomicBool::new(false));
        let is_paused = Arc::clone(&is_stalled);
        thread::spawn(move || relay(&source, &sink, &is_paused));
        Self { child, master: Some(master), slave, initial_modes, emulator, stderr, is_stalled }
    }

    /// Runs the command as a shell's job, which Ctrl-Z can suspend. The shell then says
    /// `suspended`, and runs the next line typed, such as `fg`. [`Self::pid`] is the shell's.
    pub fn spawn_as_job(command: &Command, rows: u16, columns: u16) -> Self {
        let script = r#"exec 2>&1; set -m; "$@"; status=$?
            while [ $status = 148 ]; do echo suspended; read line; eval "$line"; status=$?; done
            exit $status"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Self::spawn(
            shell.current_dir(command.get_current_dir().unwrap_or(".".as_ref())),
            rows,
            columns,
        )
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }

    pub fn send(&self, keys: impl AsRef<[u8]>) {
        (&**self.master.as_ref().unwrap()).write_all(keys.as_ref()).unwrap();
    }

    /// A descriptor for another process to type on.
    pub fn keyboard(&self) -> OwnedFd {
        self.master.as_ref().unwrap().as_fd().try_clone_to_owned().unwrap()
    }

    pub fn has_unread_keys(&self) -> bool {
        poll(&mut [PollFd::new(self.slave.as_fd(), PollFlags::POLLIN)], 0u8) == Ok(1)
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.pid(), signal).unwrap();
    }

    pub fn resize(&self, rows: u16, columns: u16) {
        let mut emulator = self.emulator();
        emulator.resize(rows, columns);
        set_size(&self.slave, rows, columns);
    }

    /// Closes the terminal, as closing its window would.
    pub fn hang_up(&mut self) {
        self.master = None;
    }

    /// Stops reading and fills the terminal's buffer, as a hung ssh connection would.
    pub fn stall(&self) {
        self.is_stalled.store(true, Relaxed);
        fill(&self.slave);
    }

    pub fn resume(&self) {
        self.is_stalled.store(false, Relaxed);
    }

    /// Writes on the screen, as another program might.
    pub fn scribble(&self, text: &str) {
        (&self.slave).write_all(text.as_bytes()).unwrap();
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

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut(&Self) -> bool) {
        assert!(happens(|| condition(self)), "never saw {what}\n{}", self.describe());
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait_until(&format!("{text:?}"), |terminal| terminal.shows(text));
    }

    #[track_caller]
    pub fn wait_for_no(&self, text: &str) {
        self.wait_until(&format!("{text:?} go"), |terminal| !terminal.shows(text));
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        assert!(happens(|| self.has_exited()), "it never exited\n{}", self.describe());
        self.child.wait().unwrap()
    }

    pub fn has_exited(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// The kernel's letter for the process: `S` asleep, `T` stopped, `Z` dead.
    pub fn state(&self) -> char {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid())).unwrap();
        stat.rsplit_once(") ").unwrap().1.chars().next().unwrap()
    }

    /// Whether line modes, cursor, mouse and screen are as the process found them.
    pub fn is_restored(&self) -> bool {
        let screen = self.screen();
        tcgetattr(&self.slave).unwrap() == self.initial_modes
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }

    pub fn stderr(&self) -> String {
        let mut bytes = vec![0; self.stderr.metadata().unwrap().len() as usize];
        self.stderr.read_exact_at(&mut bytes, 0).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn describe(&self) -> String {
        format!("{}\nstderr: {}", self.lines().join("\n"), self.stderr())
    }

    fn emulator(&self) -> MutexGuard<'_, Emulator> {
        self.emulator.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn open_pty(rows: u16, columns: u16) -> (PtyMaster, File) {
    // Close-on-exec from the start, or another test's child would keep this terminal open.
    let master = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC).unwrap();
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let flags = OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
    let path = ptsname_r(&master).unwrap();
    let slave = nix::fcntl::open(path.as_str(), flags, nix::sys::stat::Mode::empty()).unwrap();
    let slave = File::from(slave);
    set_size(&slave, rows, columns);
    (master, slave)
}

/// Starts the command with the terminal as its controlling terminal, input and output.
#[allow(unsafe_code)]
pub fn spawn_on(terminal: &File, command: &mut Command) -> Child {
    for (name, value) in [("TERM", "xterm-256color"), ("LC_ALL", "C.UTF-8")] {
        if command.get_envs().all(|(set, _)| set != name) {
            command.env(name, value);
        }
    }
    for name in ["LINES", "COLUMNS", "ESCDELAY", "NO_COLOR"] {
        if command.get_envs().all(|(set, _)| set != name) {
            command.env_remove(name);
        }
    }
    command.stdin(terminal.try_clone().unwrap()).stdout(terminal.try_clone().unwrap());
    let take_control = || {
        setsid()?;
        // SAFETY: TIOCSCTTY takes a number, not a pointer.
        unsafe { libc::ioctl(0, libc::TIOCSCTTY, 0) };
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes only system calls.
    unsafe { command.pre_exec(take_control) }.spawn().unwrap()
}

#[allow(unsafe_code)]
fn set_size(terminal: &File, rows: u16, columns: u16) {
    let size = libc::winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: TIOCSWINSZ reads one `winsize`, and is given one.
    unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCSWINSZ, &size) };
}

/// Writes NULs, which show as nothing, to a terminal or pipe until it takes no more.
pub fn fill(sink: impl AsFd) {
    // Opened anew, so that the process's own descriptor stays a blocking one.
    let path = format!("/proc/self/fd/{}", sink.as_fd().as_raw_fd());
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
    let mut sink = File::options().write(true).custom_flags(flags).open(path).unwrap();
    // A terminal makes some more room a moment after it is first full.
    while poll(&mut [PollFd::new(sink.as_fd(), PollFlags::POLLOUT)], 50u8) == Ok(1) {
        while sink.write(&[0; 256]).is_ok() {}
    }
}

/// Reads all output as it comes, so that the process never blocks on writing.
fn relay(master: &Weak<PtyMaster>, emulator: &Mutex<Emulator>, is_paused: &AtomicBool) {
    let mut buffer = [0; 1 << 14];
    while let Some(master) = master.upgrade() {
        if is_paused.load(Relaxed) {
            thread::sleep(Duration::from_millis(1));
            continue;
        }
        // The timeout lets go of the terminal now and then, so that `hang_up` can close it.
        if poll(&mut [PollFd::new(master.as_fd(), PollFlags::POLLIN)], 10u8) == Ok(1) {
            let Ok(length) = (&*master).read(&mut buffer) else { return };
            emulator.lock().unwrap().feed(&buffer[..length]);
        }
    }
}
