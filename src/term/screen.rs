//! What panels are drawn on.
//!
//! Only ncurses' functions are used. In a reentrant build of it, such as openSUSE's, `stdscr`,
//! `LINES` and the other variables do not exist.

use std::{
    env,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use ncurses::{CURSOR_VISIBILITY, WINDOW};
use nix::sys::termios::tcgetattr;

use super::{
    Pen,
    owner::{Caller, NcursesOwner},
    restore, terminfo,
    window_text::{AddText, add_bytes},
};
use crate::{
    grid::Size,
    io::STDOUT,
    ui::{Charset, Style},
};

/// Whether anything was drawn since the last frame. Even with nothing to send, `doupdate` would
/// search the whole screen for lines to scroll.
static HAS_CHANGED: AtomicBool = AtomicBool::new(false);

pub(super) fn note_change() {
    HAS_CHANGED.store(true, Relaxed);
}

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
    #[error("cannot set up the terminal: {0}")]
    Io(#[from] std::io::Error),
}

/// A handle on the one ncurses screen.
pub struct Screen {
    /// The top row and the left column. ncurses keeps them as long as the screen through every
    /// resize, so they tell its size.
    edges: [WINDOW; 2],
    /// In a host program, the pad that ncurses reads keys from. Reading from a window would also
    /// draw it.
    host_input: Option<WINDOW>,
    charset: Charset,
    pub(super) add_text: AddText,
    owner: NcursesOwner,
}

impl Screen {
    /// For a library inside somebody else's program, whose locale and signals are its own. The
    /// terminal has no echo, line editing or cursor until the last screen is dropped.
    #[allow(unsafe_code)]
    pub fn open_in_host(charset: Charset, caller: Caller) -> Result<Self, ScreenError> {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
        }
        // SAFETY: the C library sets the stream before any other code runs.
        let mut screen = Self::start(unsafe { stdout }, charset, caller)?;
        ncurses::reset_shell_mode();
        if let Ok(shell_modes) = tcgetattr(STDOUT) {
            restore::prepare_in_host(shell_modes);
        }
        ncurses::reset_prog_mode();

        let input = ncurses::newpad(1, 1);
        screen.host_input = Some(input);
        ncurses::cbreak();
        ncurses::noecho();
        ncurses::keypad(input, true);
        ncurses::nodelay(input, true);
        screen.show_cursor(false);
        screen.refresh();
        Ok(screen)
    }

    /// Starts ncurses on this output, unless it runs already: its panels and colours outlive us.
    pub(super) fn start(
        output: *mut libc::FILE,
        charset: Charset,
        caller: Caller,
    ) -> Result<Self, ScreenError> {
        let owner = NcursesOwner::acquire(caller).ok_or(ScreenError::InUse)?;
        if !is_ncurses_running() {
            start_ncurses(output)?;
        }
        if terminfo::string(c"cup").is_empty() {
            return Err(ScreenError::TooSimple(terminal_type()));
        }
        if !is_colour_refused() {
            ncurses::start_color();
        }
        // Otherwise ncurses polls for keys while it draws, and abandons the frame if there are any.
        ncurses::typeahead(-1);
        ncurses::bkgd(Pen::new(Style::PLAIN).blank());
        Ok(Self::new(owner, charset))
    }

    fn new(owner: NcursesOwner, charset: Charset) -> Self {
        // A length of 0 asks for all that there is.
        let edges = [ncurses::newwin(1, 0, 0, 0), ncurses::newwin(0, 1, 0, 0)];
        Self { edges, host_input: None, charset, add_text: add_bytes, owner }
    }

    pub(super) fn share(&self) -> Self {
        let mut shared = Self::new(self.owner.share(), self.charset);
        shared.add_text = self.add_text;
        shared
    }

    pub fn size(&self) -> Size {
        let [top, left] = self.edges;
        Size::new(ncurses::getmaxx(top).max(1) as usize, ncurses::getmaxy(left).max(1) as usize)
    }

    pub fn charset(&self) -> Charset {
        self.charset
    }

    /// How many colours may be used: none, 8, 256 or more.
    pub fn colours(&self) -> usize {
        let count = terminfo::number(c"colors").unwrap_or(0);
        if is_colour_refused() { 0 } else { count as usize }
    }

    /// Sends the terminal whatever changed in the panels. In our own programs this does nothing,
    /// because [`super::Terminal::wait`] sends each frame when the terminal can take it.
    pub fn refresh(&self) {
        if !self.is_in_host() {
            return;
        }
        if !restore::is_taken() && !ncurses::isendwin() {
            // The terminal was restored behind ncurses' back. This has it start afresh.
            ncurses::endwin();
        }
        restore::set_taken(true);
        // The host program may have drawn too.
        note_change();
        self.render();
    }

    pub fn show_cursor(&self, visible: bool) {
        use CURSOR_VISIBILITY::{CURSOR_INVISIBLE, CURSOR_VISIBLE};
        ncurses::curs_set(if visible { CURSOR_VISIBLE } else { CURSOR_INVISIBLE });
        note_change();
    }

    /// In a host program, the ncurses code of the next key, if one has been typed.
    pub fn read_code(&self) -> Option<i32> {
        Some(ncurses::wgetch(self.host_input?)).filter(|&code| code != ncurses::ERR)
    }

    /// Whether it was opened inside somebody else's program.
    pub fn is_in_host(&self) -> bool {
        self.host_input.is_some()
    }

    /// False in a process forked from the one that opened the screen, and once the program has
    /// failed and left its message there.
    pub fn is_ours(&self) -> bool {
        restore::is_this_process_owner() && !restore::has_left_message()
    }

    /// Has ncurses write a frame to its output, if anything has changed. Returns whether it did.
    pub(super) fn render(&self) -> bool {
        let has_changed = HAS_CHANGED.swap(false, Relaxed);
        if has_changed {
            ncurses::update_panels();
            if ncurses::isendwin() {
                // As it takes the terminal back, ncurses resets the palette, which is the user's.
                terminfo::without(c"oc", ncurses::doupdate);
            } else if self.is_in_host() {
                ncurses::doupdate();
            } else {
                // ncurses selects the default colours before it selects ours, which are never those.
                terminfo::without(c"op", ncurses::doupdate);
            }
        }
        has_changed
    }

    /// Makes the next frame a whole one, for when the terminal may not show what was sent.
    pub(super) fn invalidate(&self) {
        let [window, _] = self.edges;
        // Passes the request to clear on to the screen, without copying the window's blanks.
        ncurses::wtouchln(window, 0, ncurses::getmaxy(window), 0);
        ncurses::clearok(window, true);
        ncurses::wnoutrefresh(window);
        note_change();
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        for window in self.edges.into_iter().chain(self.host_input) {
            ncurses::delwin(window);
        }
    }
}

/// ncurses makes no window until it has been started, by us or by a host program.
fn is_ncurses_running() -> bool {
    let window = ncurses::newwin(1, 1, 0, 0);
    !window.is_null() && ncurses::delwin(window) == ncurses::OK
}

#[allow(unsafe_code)]
fn start_ncurses(output: *mut libc::FILE) -> Result<(), ScreenError> {
    unsafe extern "C" {
        static stdin: *mut libc::FILE;
    }
    // SAFETY: the C library sets the stream before any other code runs.
    let input = unsafe { stdin };
    // `initscr` would end the process on an unknown terminal type.
    if !ncurses::newterm(None, output, input).is_ok_and(|screen| !screen.is_null()) {
        return Err(ScreenError::UnknownType(terminal_type()));
    }
    // Until it has been ended once, ncurses makes a `write` of every cursor movement.
    ncurses::endwin();
    Ok(())
}

/// See <https://no-color.org>.
fn is_colour_refused() -> bool {
    env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

fn terminal_type() -> String {
    env::var("TERM").unwrap_or_default()
}
