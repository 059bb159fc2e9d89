//! The terminal as our own programs use it: frames out, whole keys in, and one place to sleep.

use std::{
    ffi::c_int,
    io::{self, IsTerminal},
    mem,
    time::Instant,
};

use nix::{
    sys::{
        signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction},
        termios::{FlushArg, SetArg, Termios, tcdrain, tcflush, tcgetattr, tcsetattr},
    },
    unistd::{getpgrp, tcgetpgrp},
};

use super::{
    Caller, Decoder, Screen,
    input::Keyboard,
    modes::{
        BRACKETED_PASTE_OFF, BRACKETED_PASTE_ON, MOUSE_OFF, MOUSE_ON, SCROLLING_REGION_OFF,
        game_modes,
    },
    output::Output,
    pen, restore,
    screen::{ScreenError, note_change},
    surface_panel::SurfacePanel,
    terminfo,
    window_size::window_size,
    window_text::add_wide_characters,
};
use crate::{
    grid::Size,
    io::{Interest, Poller, Ready, STDIN, STDOUT},
    ui::{Charset, Key, Surface},
};

/// The terminal in game mode: no echo, no line editing, no cursor. Dropping it restores them.
///
/// Nothing here blocks. While the terminal is slow or stalled, frames are skipped, and the newest
/// one is sent when it has caught up.
pub struct Terminal {
    surface: Surface,
    panel: SurfacePanel,
    display: Display,
    keyboard: Keyboard,
    poller: Poller,
}

impl Terminal {
    /// From here on the process hears signals only through [`Self::wait`].
    pub fn open() -> Result<Self, ScreenError> {
        if !(STDIN.is_terminal() && STDOUT.is_terminal()) {
            return Err(ScreenError::NotATerminal);
        }
        // A background job is stopped here, while `kill` can still end it.
        tcdrain(STDOUT).map_err(io::Error::from)?;
        let poller = Poller::new()?;
        let display = Display::open()?;
        let keyboard = Keyboard::new(Decoder::for_terminfo());
        let (surface, panel) = (blank_surface(&display.screen), SurfacePanel::default());
        Ok(Self { surface, panel, display, keyboard, poller })
    }

    /// Its size, colours and character set are the terminal's.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// Has a frame drawn, for the next wait to send. Returns whether it differs from the last.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Surface)) -> bool {
        self.surface.next_frame();
        draw(&mut self.surface);
        self.panel.show(&self.display.screen, &self.surface)
    }

    /// For a `Map`, whose panels lie beneath whatever is drawn on the surface.
    pub fn screen(&self) -> Screen {
        self.display.screen.share()
    }

    /// It sounds with the next frame.
    pub fn ring_bell(&mut self) {
        self.display.is_bell_due = true;
    }

    /// Has clicks reported as [`Key::Mouse`].
    pub fn enable_mouse(&mut self) {
        self.display.enable(MOUSE_ON);
    }

    /// Sends what has been drawn, then sleeps until there is a key, another descriptor is ready, a
    /// signal comes or the deadline passes. It looks after resizing, Ctrl-Z and `fg` by itself, and
    /// sets the terminal up afresh for a user who is back.
    pub fn wait<'fd>(
        &mut self,
        interests: impl IntoIterator<Item = Interest<'fd>>,
        deadline: Option<Instant>,
    ) -> io::Result<Ready> {
        let Self { display, keyboard, poller, .. } = self;
        if display.send_frame().is_err() {
            return Ok(Ready::stopped(poller.stop(Signal::SIGHUP)));
        }
        let own = [Interest::Read(STDIN)].into_iter().chain(display.output.interest());
        let deadline = deadline.into_iter().chain(keyboard.deadline()).min();
        let mut may_be_resized = false;
        let mut ready = poller.wait_with(own.chain(interests), deadline, |signal| {
            may_be_resized = true;
            display.handle_signal(signal)
        })?;

        if ready.has_hung_up(STDIN) {
            ready.stop = Some(poller.stop(Signal::SIGHUP));
        } else if ready.stop.is_some() {
            discard_keys();
        } else {
            keyboard.update(&ready);
            if may_be_resized && display.measure() {
                // In a resize, ncurses crops and stretches the panels.
                (self.surface, self.panel) = (blank_surface(&display.screen), Default::default());
            }
        }
        Ok(ready)
    }

    /// The next of the keys that the last wait found. Those are few, so a loop over this ends.
    pub fn read_key(&mut self) -> Option<Key> {
        loop {
            match self.keyboard.next_key()? {
                Key::Repaint => self.display.repaint(),
                key => return Some(key),
            }
        }
    }
}

fn blank_surface(screen: &Screen) -> Surface {
    Surface::new(screen.size(), screen.colours(), screen.charset())
}

/// The terminal's modes, and what it shows.
struct Display {
    screen: Screen,
    output: Output,
    game_modes: Termios,
    /// The bytes that switch on what ncurses does not.
    extra_modes: Vec<u8>,
    needs_repaint: bool,
    /// Rings that come between two frames sound as one.
    is_bell_due: bool,
}

impl Display {
    fn open() -> Result<Self, ScreenError> {
        let shell_modes = tcgetattr(STDOUT).map_err(io::Error::from)?;
        let (output, stream) = Output::new()?;
        let screen = start_ncurses(stream)?;
        let game_modes = game_modes(shell_modes.clone());
        let undoing = [BRACKETED_PASTE_OFF, MOUSE_OFF, SCROLLING_REGION_OFF].concat();
        restore::prepare(shell_modes, if terminfo::is_ansi() { &undoing } else { "" });
        restore::handle_every_crash();

        // ncurses enables line drawing only as it starts, and that output is not sent.
        let extra_modes = terminfo::string(c"enacs");
        let mut display = Self {
            screen,
            output,
            game_modes,
            extra_modes,
            needs_repaint: false,
            is_bell_due: false,
        };
        display.screen.show_cursor(false);
        display.measure();
        display.take_terminal()?;
        display.enable(BRACKETED_PASTE_ON);
        Ok(display)
    }

    fn enable(&mut self, mode: &str) {
        if terminfo::is_ansi() {
            self.extra_modes.extend(mode.bytes());
            self.output.queue(mode.as_bytes());
        }
    }

    fn take_terminal(&mut self) -> io::Result<()> {
        // After `endwin`, the next frame enters the game's screen and draws all of it.
        if !ncurses::isendwin() {
            ncurses::endwin();
        }
        note_change();
        self.output.discard()?;
        self.output.queue(&self.extra_modes);
        restore::set_taken(true);
        Ok(tcsetattr(STDOUT, SetArg::TCSANOW, &self.game_modes)?)
    }

    fn handle_signal(&mut self, signal: Signal) -> io::Result<()> {
        match signal {
            Signal::SIGTSTP => {
                discard_keys();
                restore::restore();
            }
            // After `bg`. Taking the terminal would stop us as well, but deaf to `kill`.
            Signal::SIGCONT if is_in_background() => raise(Signal::SIGSTOP)?,
            Signal::SIGCONT => {
                // After a plain SIGSTOP, the terminal is partly ours and partly the shell's.
                restore::restore();
                // It fails after a hangup, which the next wait reports.
                let _ = self.take_terminal();
            }
            // The terminal may be a new one, which has none of our modes.
            Signal::SIGUSR2 => _ = self.take_terminal(),
            // The window may have shrunk and grown back, which loses text.
            _ => self.repaint(),
        }
        Ok(())
    }

    fn repaint(&mut self) {
        self.needs_repaint = true;
    }

    /// Sends a new frame, unless the terminal has yet to take all of the last one.
    fn send_frame(&mut self) -> io::Result<()> {
        self.output.flush()?;
        if !self.output.is_drained() {
            return Ok(());
        }
        if mem::take(&mut self.needs_repaint) {
            // Stray output may have left any colours or character set selected.
            self.output.queue(&terminfo::string(c"sgr0"));
            self.screen.invalidate();
        }
        if mem::take(&mut self.is_bell_due) {
            self.output.queue(&terminfo::string(c"bel"));
        }
        if self.screen.render() {
            self.output.collect()?;
        }
        self.output.flush()
    }

    /// Tells ncurses the terminal's size, and returns whether that has changed.
    fn measure(&self) -> bool {
        let before = self.screen.size();
        let Size { width, height } = window_size(before);
        ncurses::resize_term(height as c_int, width as c_int);
        self.screen.size() != before
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        restore::restore();
    }
}

/// Starts ncurses so that it leaves the size, the locale and the signals to us.
#[allow(unsafe_code)]
fn start_ncurses(output: *mut libc::FILE) -> Result<Screen, ScreenError> {
    unsafe extern "C" {
        safe fn use_tioctl(enable: bool);
        safe fn use_legacy_coding(level: c_int) -> c_int;
    }
    // `LINES` and `COLUMNS` are often stale. The second call keeps 80x24 as the last resort.
    ncurses::use_env(false);
    use_tioctl(true);

    // ncurses installs handlers for these. It would also ignore SIGTSTP during every frame, which
    // discards a pending Ctrl-Z, unless it finds that signal ignored as it starts.
    let signals = [Signal::SIGTSTP, Signal::SIGINT, Signal::SIGTERM, Signal::SIGWINCH];
    let previous = signals.map(|signal| {
        let handler =
            if signal == Signal::SIGTSTP { SigHandler::SigIgn } else { SigHandler::SigDfl };
        // SAFETY: neither action installs any code.
        unsafe { sigaction(signal, &SigAction::new(handler, SaFlags::empty(), SigSet::empty())) }
    });
    pen::draw_plain_in_pair_zero();
    let charset = Charset::adopt_users();
    let screen = Screen::start(output, charset, Caller::this_thread()).or_else(|_| {
        // ncurses 6.6 has that last resort only if it may use the variables. It is needed for an
        // entry with no size, such as the Linux console's.
        ncurses::use_env(true);
        use_tioctl(false);
        Screen::start(output, charset, Caller::this_thread())
    });
    for (signal, action) in signals.into_iter().zip(previous) {
        // SAFETY: this puts back what was there.
        let _ = action.and_then(|action| unsafe { sigaction(signal, &action) });
    }

    // ncurses sees only the process's locale, which is "C", and would take each byte for a letter.
    use_legacy_coding(0);
    let mut screen = screen?;
    screen.add_text = add_wide_characters;
    pen::support_direct_colour();
    Ok(screen)
}

/// Keys that were meant for the game must not reach the shell as commands.
fn discard_keys() {
    if restore::is_taken() && !is_in_background() {
        restore::ignoring_job_control(|| _ = tcflush(STDIN, FlushArg::TCIFLUSH));
    }
}

fn is_in_background() -> bool {
    tcgetpgrp(STDIN).is_ok_and(|foreground| foreground != getpgrp())
}
