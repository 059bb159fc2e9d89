//! What tests add to the checker's pseudo-terminal: waits that panic, and ways to mistreat it.

use std::{
    fs::{self, File},
    io::Write,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::fs::OpenOptionsExt,
    },
    process::{Child, Command, ExitStatus},
    sync::atomic::Ordering::Relaxed,
};

use nix::{
    poll::{PollFd, PollFlags, poll},
    pty::PtyMaster,
    sys::termios::tcgetattr,
};

use super::{Terminal, happens, harness};

impl Terminal {
    /// Runs the command in a 256-colour UTF-8 xterm, unless it sets `TERM` or `LC_ALL` itself.
    pub fn spawn(command: &mut Command, rows: u16, columns: u16) -> Self {
        Self::start(command, rows, columns, Command::spawn).unwrap()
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

    /// A descriptor for another process to type on.
    pub fn keyboard(&self) -> OwnedFd {
        self.master.as_ref().unwrap().0.as_fd().try_clone_to_owned().unwrap()
    }

    pub fn resize(&self, rows: u16, columns: u16) {
        let mut emulator = self.emulator();
        let screen = emulator.parser.screen_mut();
        screen.set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        harness::set_size(&self.slave, rows, columns);
    }

    /// Closes the terminal, as closing its window would.
    pub fn hang_up(&mut self) {
        self.master = None;
    }

    /// Stops reading and fills the terminal's buffer, as a hung ssh connection would.
    pub fn stall(&self) {
        self.output.is_paused.store(true, Relaxed);
        fill(&self.slave);
    }

    pub fn resume(&self) {
        self.output.is_paused.store(false, Relaxed);
    }

    /// Writes on the screen, as another program might.
    pub fn scribble(&self, text: &str) {
        (&self.slave).write_all(text.as_bytes()).unwrap();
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
        self.status().unwrap()
    }

    pub fn has_exited(&mut self) -> bool {
        self.status().is_some()
    }

    /// The kernel's letter for the process: `S` asleep, `T` stopped, `Z` dead.
    pub fn state(&self) -> char {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.pid())).unwrap();
        stat.rsplit_once(") ").unwrap().1.chars().next().unwrap()
    }

    /// Whether line modes, cursor, mouse and screen are as on a new terminal.
    pub fn is_restored(&self) -> bool {
        self.has_shell_modes() && !self.screen().alternate_screen()
    }

    /// The same, on either of the terminal's two screens.
    pub fn has_shell_modes(&self) -> bool {
        let screen = self.screen();
        tcgetattr(&self.slave).unwrap() == tcgetattr(open_pty(1, 1).1).unwrap()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }

    fn describe(&self) -> String {
        format!("{}\nstderr: {}", self.lines().join("\n"), self.stderr())
    }
}

pub fn open_pty(rows: u16, columns: u16) -> (PtyMaster, File) {
    harness::open_pty(rows, columns).unwrap()
}

/// Starts the command with the terminal as its controlling terminal, input and output.
pub fn spawn_on(terminal: &File, command: &mut Command) -> Child {
    harness::attach(terminal, command).and_then(|()| command.spawn()).unwrap()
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
