//! Taking over the terminal, and giving it back.

use std::{
    env,
    io::{self, IsTerminal},
    os::fd::AsRawFd,
};

use ncurses::{CURSOR_VISIBILITY, LcCategory, WINDOW};
use nix::sys::{
    signal::{self, SigHandler, Signal},
    termios::{self, InputFlags, SetArg},
};

use super::{Charset, Pen, Style, rescue, tenancy::Tenancy};
use crate::grid::Size;

/// How long a lone Escape waits for the rest of a key's sequence. The default is a second.
const ESCAPE_DELAY_MS: i32 = 25;

#[derive(Debug, thiserror::Error)]
pub enum ScreenError {
    #[error("this needs a terminal, but standard input or output is not one")]
    NotATerminal,
    #[error("unknown terminal type TERM={0:?}; try TERM=xterm")]
    UnknownType(String),
    #[error("terminal type TERM={0:?} cannot move its cursor; try TERM=xterm")]
    TooSimple(String),
    #[error("another thread is using the terminal")]
    InUse,
}

/// The terminal in game mode: no echo, no line editing, no cursor. Dropping it restores them.
pub struct Screen {
    /// Keys are read from a pad, because reading from a window also draws that window.
    pub(super) input: WINDOW,
    charset: Charset,
    _tenancy: Tenancy,
}

impl Screen {
    /// For our own programs, which wait through [`super::Events`] and set the process's locale.
    ///
    /// Call it first: a background job stops in here, and must not be deaf to `kill` by then.
    pub fn open() -> Result<Self, ScreenError> {
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            return Err(ScreenError::NotATerminal);
        }
        prepare_process();
        let screen = Self::open_as_guest(Charset::of_locale())?;
        ncurses::set_escdelay(ESCAPE_DELAY_MS);
        ignore_ctrl_s();
        rescue::watch_for_every_crash();
        Ok(screen)
    }

    /// For a library inside somebody else's program, whose locale and signals are its own.
    pub fn open_as_guest(charset: Charset) -> Result<Self, ScreenError> {
        let _tenancy = Tenancy::begin().ok_or(ScreenError::InUse)?;
        start_ncurses()?;
        let screen = Self { input: ncurses::newpad(1, 1), charset, _tenancy };
        if !can_move_cursor() {
            return Err(ScreenError::TooSimple(terminal_type()));
        }
        rescue::arm();
        ncurses::cbreak();
        ncurses::noecho();
        ncurses::keypad(ncurses::stdscr(), true);
        ncurses::keypad(screen.input, true);
        ncurses::nodelay(screen.input, true);
        // Otherwise ncurses polls for keys while it draws, and abandons the frame if there are any.
        ncurses::typeahead(-1);
        ncurses::wbkgd(ncurses::stdscr(), Pen::new(Style::PLAIN).blank());
        screen.show_cursor(false);
        screen.refresh();
        Ok(screen)
    }

    pub fn size(&self) -> Size {
        Size::new(ncurses::COLS().max(1) as usize, ncurses::LINES().max(1) as usize)
    }

    pub fn charset(&self) -> Charset {
        self.charset
    }

    /// How many colours the terminal has: none, 8, 256 or more.
    pub fn colours(&self) -> usize {
        ncurses::COLORS().max(0) as usize
    }

    /// Sends the terminal whatever changed in the panels.
    pub fn refresh(&self) {
        ncurses::update_panels();
        // Even with nothing to send, `doupdate` searches the whole screen for lines to scroll.
        let next = ncurses::newscr();
        if ncurses::is_wintouched(next) || ncurses::is_cleared(next) || ncurses::isendwin() {
            ncurses::doupdate();
        }
    }

    pub fn show_cursor(&self, visible: bool) {
        use CURSOR_VISIBILITY::{CURSOR_INVISIBLE, CURSOR_VISIBLE};
        ncurses::curs_set(if visible { CURSOR_VISIBLE } else { CURSOR_INVISIBLE });
    }

    /// False in a process forked from the one that opened the screen.
    pub fn is_ours(&self) -> bool {
        rescue::owns_terminal()
    }

    /// Hands the terminal to the shell until the next [`Self::refresh`].
    pub(super) fn release(&self) {
        rescue::restore_terminal();
    }

    /// Catches up with the terminal's size. A change arrives as [`super::Key::RESIZE`].
    #[allow(unsafe_code)]
    pub(super) fn measure(&self) {
        let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: TIOCGWINSZ writes one `winsize`, and is given one.
        unsafe { libc::ioctl(io::stdout().as_raw_fd(), libc::TIOCGWINSZ, &mut size) };
        ncurses::resizeterm(size.ws_row.into(), size.ws_col.into());
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        ncurses::delwin(self.input);
    }
}

#[allow(unsafe_code)]
fn prepare_process() {
    // An uninstalled locale leaves "C" in force, and ASCII is drawn.
    let _ = ncurses::setlocale(LcCategory::ctype, "");
    // Unicode lines look right in every UTF-8 terminal; PuTTY shows the VT100 ones as letters.
    // SAFETY: our programs have one thread, so nothing else is reading the environment.
    unsafe { env::set_var("NCURSES_NO_UTF8_ACS", "1") };
    // Unless this is ignored already, ncurses ignores it during every frame, which discards a
    // pending Ctrl-Z. A blocked signal reaches `Events` even when it is ignored.
    // SAFETY: ignoring a signal installs no code.
    let _ = unsafe { signal::signal(Signal::SIGTSTP, SigHandler::SigIgn) };
}

/// A slip of the finger would otherwise stop our output, and with it the game, until Ctrl-Q.
fn ignore_ctrl_s() {
    let _ = termios::tcgetattr(io::stdin()).and_then(|mut modes| {
        modes.input_flags.remove(InputFlags::IXON);
        termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &modes)
    });
    // These are now the modes that ncurses returns to after Ctrl-Z.
    ncurses::def_prog_mode();
}

/// Starts ncurses once per process: its panels and colours outlive each `Screen`.
#[allow(unsafe_code)]
fn start_ncurses() -> Result<(), ScreenError> {
    unsafe extern "C" {
        static stdin: *mut libc::FILE;
        static stdout: *mut libc::FILE;
    }
    if ncurses::stdscr().is_null() {
        // SAFETY: the C library sets both streams before any other code runs.
        let (output, input) = unsafe { (stdout, stdin) };
        // `initscr` would end the process on an unknown terminal type.
        if !ncurses::newterm(None, output, input).is_ok_and(|screen| !screen.is_null()) {
            return Err(ScreenError::UnknownType(terminal_type()));
        }
        // Until it has been ended once, ncurses makes a `write` of every cursor movement.
        ncurses::endwin();
    }
    ncurses::start_color();
    Ok(())
}

#[allow(unsafe_code)]
fn can_move_cursor() -> bool {
    // SAFETY: the name is a C string, and the result is only compared. The crate's own wrapper
    // would read through the null.
    !unsafe { ncurses::ll::tigetstr(c"cup".as_ptr()) }.is_null()
}

fn terminal_type() -> String {
    env::var("TERM").unwrap_or_default()
}
