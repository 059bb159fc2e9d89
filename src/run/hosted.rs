//! What `mazehost` tells a game that runs on a guest's terminal, through its environment.

use std::{
    env,
    fs::File,
    os::{fd::AsFd, unix::fs::OpenOptionsExt},
};

use crate::{
    io::{Interest, LineSplitter, Ready},
    plain_text::printable,
};

/// Names a pipe, each line of which is to be shown on the screen.
pub const ANNOUNCEMENTS_VARIABLE: &str = "MAZEHOST_ANNOUNCEMENTS";
/// Set if a lobby follows the game. It shows the result, so the game prints no parting words.
pub const LOBBY_VARIABLE: &str = "MAZEHOST_LOBBY";

const MAX_LINE_BYTES: usize = 1024;

pub struct Announcements {
    /// `None` in a game that is not hosted, and after an error.
    pipe: Option<File>,
    lines: LineSplitter,
}

impl Announcements {
    pub fn from_env() -> Self {
        let open = |path| File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok();
        let pipe = env::var_os(ANNOUNCEMENTS_VARIABLE).and_then(open);
        Self { pipe, lines: LineSplitter::new(MAX_LINE_BYTES) }
    }

    pub fn interest(&self) -> Option<Interest<'_>> {
        self.lines.interest(self.pipe.as_ref()?.as_fd())
    }

    /// Reads once, if the wait found input.
    pub fn fill(&mut self, ready: &Ready) {
        self.pipe.take_if(|pipe| ready.has(&*pipe) && self.lines.read_from(pipe).is_err());
    }

    pub fn next_line(&mut self) -> Option<String> {
        Some(printable(&self.lines.next_line()?.ok()?))
    }
}

pub fn is_followed_by_lobby() -> bool {
    env::var_os(LOBBY_VARIABLE).is_some()
}
