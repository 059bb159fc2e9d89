//! The pseudo-terminal that stands for a guest's own.

use std::io;

use nix::sys::termios::{
    _POSIX_VDISABLE, InputFlags, SetArg, SpecialCharacterIndices, tcgetattr, tcsetattr,
};
use pty_process::{Pts, Pty, Size};
use tokio::process::Command;

use super::process::Process;
use crate::term::has_terminfo;

const MAX_COLUMNS: u16 = 500;
const MAX_ROWS: u16 = 200;
const MAX_TERM_BYTES: usize = 64;
/// What nearly every terminal that the host has never heard of imitates.
const FALLBACK_TERM: &str = "xterm-256color";

/// A guest's request for a terminal, cut down to what is safe to use.
pub struct TerminalRequest {
    term: String,
    size: Size,
}

/// Both ends of a pseudo-terminal. The server keeps the game's end open to pause its output.
pub struct Terminal {
    pub master: Pty,
    pub slave: Pts,
}

impl TerminalRequest {
    pub fn new(term: &str, columns: u32, rows: u32) -> Self {
        let term = if is_plain_name(term) && has_terminfo(term) { term } else { FALLBACK_TERM };
        Self { term: term.into(), size: capped_size(columns, rows) }
    }

    /// Starts the command on a new pseudo-terminal, in a session of its own.
    pub fn spawn(&self, mut command: Command) -> io::Result<(Process, Terminal)> {
        let (master, slave) = pty_process::open().map_err(io::Error::other)?;
        master.resize(self.size).map_err(io::Error::other)?;
        disable_control_keys(&slave)?;
        command.env("TERM", &self.term);
        let child = pty_process::Command::from(command).spawn_borrowed(&slave);
        Ok((child.map_err(io::Error::other)?.into(), Terminal { master, slave }))
    }
}

/// A client that does not know its size sends 0.
pub fn capped_size(columns: u32, rows: u32) -> Size {
    let side = |asked: u32, usual, max: u16| match asked {
        0 => usual,
        _ => u16::try_from(asked).unwrap_or(max).min(max),
    };
    Size::new(side(rows, 24, MAX_ROWS), side(columns, 80, MAX_COLUMNS))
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
