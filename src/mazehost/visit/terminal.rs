//! The pseudo-terminal that stands for a guest's own.

use std::{io, process::Stdio};

use nix::{
    sys::{
        signal::{Signal, killpg},
        termios::{
            _POSIX_VDISABLE, InputFlags, SetArg, SpecialCharacterIndices, tcgetattr, tcsetattr,
        },
    },
    unistd::tcgetpgrp,
};
use pty_process::{Pts, Pty, Size};
use tokio::process::Command;

use crate::{
    mazehost::launch::{Process, PtyOpener},
    term::has_terminfo,
};

const MAX_COLUMNS: u32 = 500;
const MAX_ROWS: u32 = 200;
const MAX_TERM_BYTES: usize = 64;
/// What nearly every terminal that the host has never heard of imitates.
const FALLBACK_TERM: &str = "xterm-256color";
/// The first of these that is set names the locale.
const LOCALE_VARIABLES: [&str; 3] = ["LC_ALL", "LC_CTYPE", "LANG"];

/// What a client has said of its terminal, cut down to what is safe to use.
#[derive(Clone, Default)]
pub struct TerminalRequest {
    /// `None` if it wants no terminal.
    term: Option<String>,
    pub size: WindowSize,
    no_colour: bool,
    /// What each of [`LOCALE_VARIABLES`] says, if it is set. Their text goes no further.
    is_ascii: [Option<bool>; 3],
}

/// A side is 0 if the client does not know it.
#[derive(Clone, Copy, Default)]
pub struct WindowSize {
    pub columns: u32,
    pub rows: u32,
}

/// The server's end of a guest's pseudo-terminal.
pub struct Master {
    pub pty: Pty,
    pub size: WindowSize,
}

/// The programs' end of it.
pub struct GuestTerminal {
    pub slave: Pts,
    request: TerminalRequest,
}

impl TerminalRequest {
    pub fn ask_for(&mut self, term: &str, columns: u32, rows: u32) {
        let term = if is_plain_name(term) && has_terminfo(term) { term } else { FALLBACK_TERM };
        (self.term, self.size) = (Some(term.into()), WindowSize { columns, rows });
    }

    pub fn is_wanted(&self) -> bool {
        self.term.is_some()
    }

    /// False for a variable that chooses nothing.
    pub fn note(&mut self, name: &str, value: &str) -> bool {
        match LOCALE_VARIABLES.iter().position(|&it| it == name) {
            Some(index) => {
                self.is_ascii[index] = (!value.is_empty()).then(|| rules_out_utf_8(value))
            }
            None if name == "NO_COLOR" => self.no_colour = !value.is_empty(),
            None => return false,
        }
        true
    }

    fn is_ascii(&self) -> bool {
        self.is_ascii.into_iter().flatten().next() == Some(true)
    }
}

impl WindowSize {
    /// Takes on the size that a client asks for, up to the cap. A side of 0 is ignored (RFC 4254,
    /// section 6.2).
    pub fn change_to(&mut self, asked: Self) -> Size {
        let side = |asked: u32, present, max| if asked == 0 { present } else { asked.min(max) };
        self.columns = side(asked.columns, self.columns, MAX_COLUMNS);
        self.rows = side(asked.rows, self.rows, MAX_ROWS);
        Size::new(self.rows as u16, self.columns as u16)
    }
}

impl Master {
    /// Signals whichever program is on the terminal.
    pub fn signal(&self, signal: Signal) {
        // Between two processes the group is 0, which to `killpg` would mean our own.
        if let Some(group) = tcgetpgrp(&self.pty).ok().filter(|group| group.as_raw() > 0) {
            let _ = killpg(group, signal);
        }
    }
}

impl GuestTerminal {
    pub fn open(ptys: &PtyOpener, request: &TerminalRequest) -> io::Result<(Master, Self)> {
        let (pty, slave) = ptys.open()?;
        let mut size = WindowSize { columns: 80, rows: 24 };
        pty.resize(size.change_to(request.size)).map_err(io::Error::other)?;
        disable_control_keys(&slave)?;
        Ok((Master { pty, size }, Self { slave, request: request.clone() }))
    }

    /// Starts the command in a session of its own. Standard error is the terminal unless given.
    pub fn spawn(&self, mut command: Command, stderr: Option<Stdio>) -> io::Result<Process> {
        command.envs(self.request.term.as_ref().map(|term| ("TERM", term)));
        command.envs(self.request.no_colour.then_some(("NO_COLOR", "1")));
        command.envs(self.request.is_ascii().then_some(("LC_ALL", "C")));
        let mut command = pty_process::Command::from(command);
        if let Some(stderr) = stderr {
            command = command.stderr(stderr);
        }
        command.spawn_borrowed(&self.slave).map(Process).map_err(io::Error::other)
    }
}

/// A name with no character set, such as `en_IN`, may well mean UTF-8. So does macOS's `UTF-8`.
fn rules_out_utf_8(locale: &str) -> bool {
    let locale = locale.trim().to_lowercase().replace('-', "");
    let names_a_set = locale.contains('.') || locale.ends_with("@euro");
    !locale.contains("utf8") && (names_a_set || locale == "c" || locale == "posix")
}

/// ncurses makes a path of the name, so it may hold no slash and may not begin with a dot.
fn is_plain_name(term: &str) -> bool {
    term.len() <= MAX_TERM_BYTES
        && term.starts_with(|it: char| it.is_ascii_alphanumeric())
        && term.chars().all(|it| it.is_ascii_alphanumeric() || "+-._".contains(it))
}

/// Makes plain keys of Ctrl-Z, Ctrl-\ and Ctrl-S: a guest has no shell to come back from.
fn disable_control_keys(slave: &Pts) -> nix::Result<()> {
    let mut modes = tcgetattr(slave)?;
    for key in [SpecialCharacterIndices::VSUSP, SpecialCharacterIndices::VQUIT] {
        modes.control_chars[key as usize] = _POSIX_VDISABLE;
    }
    modes.input_flags.remove(InputFlags::IXON);
    tcsetattr(slave, SetArg::TCSANOW, &modes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_locale_that_names_another_character_set_chooses_ascii() {
        for (variables, is_ascii) in [
            ("LANG=de_DE.ISO-8859-1", true),
            ("LC_CTYPE=ru_RU.KOI8-R LANG=en_US.UTF-8", true),
            ("LANG=en_US.UTF-8 LC_ALL=C", true),
            ("LC_ALL= LANG=de_DE@euro", true),
            ("LC_CTYPE=UTF-8 LANG=C", false),
            ("LANG=sr_RS.utf8@latin", false),
            ("LANG=en_IN LC_TIME=C", false),
        ] {
            let mut request = TerminalRequest::default();
            for (name, value) in variables.split(' ').filter_map(|it| it.split_once('=')) {
                request.note(name, value);
            }
            assert_eq!(request.is_ascii(), is_ascii, "{variables}");
        }
    }
}
