//! The output half of a [`super::Terminal`]: its modes, and the frames that are sent to it.

use std::{ffi::c_int, io, mem};

use ncurses::chtype;
use nix::{
    sys::{
        signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, raise, sigaction},
        termios::{FlushArg, SetArg, Termios, tcflush, tcgetattr, tcsetattr},
    },
    unistd::{getpgrp, tcgetpgrp},
};

use super::{
    Caller, Screen,
    modes::{BRACKETED_PASTE_OFF, BRACKETED_PASTE_ON, MOUSE_OFF, SCROLLING_REGION_OFF, game_modes},
    pen, restore,
    screen::{ScreenError, note_change},
    spool::Spool,
    terminfo,
    window_size::window_size,
    window_text::add_wide_characters,
};
use crate::{
    grid::Size,
    io::{OutputQueue, STDIN, STDOUT},
    ui::Charset,
};

pub struct Display {
    pub screen: Screen,
    spool: Spool,
    /// What the terminal has yet to take: at most one frame.
    pub output: OutputQueue,
    game_modes: Termios,
    /// The bytes that switch on what ncurses does not.
    extra_modes: Vec<u8>,
    needs_repaint: bool,
    /// Rings that come between two frames sound as one.
    pub is_bell_due: bool,
}

impl Display {
    pub fn open() -> Result<Self, ScreenError> {
        let shell_modes = tcgetattr(STDOUT).map_err(io::Error::from)?;
        let (spool, stream) = Spool::new()?;
        let screen = start_ncurses(stream)?;
        let game_modes = game_modes(shell_modes.clone());
        let undoing = [BRACKETED_PASTE_OFF, MOUSE_OFF, SCROLLING_REGION_OFF].concat();
        restore::prepare(shell_modes, if terminfo::is_ansi() { &undoing } else { "" });
        restore::handle_every_crash();

        // ncurses enables line drawing only as it starts, and that output is not sent.
        let extra_modes = terminfo::string(c"enacs");
        let mut display = Self {
            screen,
            spool,
            output: OutputQueue::default(),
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

    pub fn enable(&mut self, mode: &str) {
        if terminfo::is_ansi() {
            self.extra_modes.extend(mode.bytes());
            self.output.push(mode.as_bytes());
        }
    }

    fn take_terminal(&mut self) -> io::Result<()> {
        // After `endwin`, the next frame enters the game's screen and draws all of it.
        if !ncurses::isendwin() {
            ncurses::endwin();
        }
        note_change();
        self.output.clear();
        self.spool.clear()?;
        self.output.push(&self.extra_modes);
        restore::set_taken(true);
        Ok(tcsetattr(STDOUT, SetArg::TCSANOW, &self.game_modes)?)
    }

    pub fn handle_signal(&mut self, signal: Signal) -> io::Result<()> {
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

    pub fn repaint(&mut self) {
        self.needs_repaint = true;
    }

    /// Sends a new frame, unless the terminal has yet to take all of the last one.
    pub fn send_frame(&mut self) -> io::Result<()> {
        self.output.flush()?;
        if !self.output.is_drained() {
            return Ok(());
        }
        if mem::take(&mut self.needs_repaint) {
            // Stray output may have left any colours or character set selected.
            self.output.push(&terminfo::string(c"sgr0"));
            self.screen.invalidate();
        }
        if mem::take(&mut self.is_bell_due) {
            self.output.push(&terminfo::string(c"bel"));
        }
        if self.screen.render() {
            self.spool.collect(&mut self.output)?;
        }
        self.output.flush()
    }

    /// Tells ncurses the terminal's size, and returns whether that has changed.
    pub fn measure(&self) -> bool {
        let before = self.screen.size();
        let Size { width, height } = window_size(before);
        ncurses::resize_term(height as c_int, width as c_int);
        // For every frame, ncurses compares all the blank rows at the bottom, to see whether it can
        // clear them at once. In a large window that is most of a move's work. A bold blank looks
        // like any other, and ends the search.
        ncurses::mvaddch(height as c_int - 1, 0, chtype::from(b' ') | ncurses::A_BOLD);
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
pub fn discard_keys() {
    if restore::is_taken() && !is_in_background() {
        restore::ignoring_job_control(|| _ = tcflush(STDIN, FlushArg::TCIFLUSH));
    }
}

fn is_in_background() -> bool {
    tcgetpgrp(STDIN).is_ok_and(|foreground| foreground != getpgrp())
}
