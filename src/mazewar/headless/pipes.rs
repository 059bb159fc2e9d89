//! Lines in and out that never block. A player stuck on a full pipe could be neither tagged nor
//! told to stop.

use std::{
    collections::VecDeque,
    io::{self, BufRead},
    os::fd::AsFd,
    time::{Duration, Instant},
};

use nix::{
    poll::{PollFd, PollFlags, PollTimeout, poll},
    unistd::write,
};

/// Standard input, a line at a time.
#[derive(Default)]
pub struct Input {
    lines: VecDeque<String>,
    unfinished: Vec<u8>,
    has_ended: bool,
}

impl Input {
    /// The rest of a longer line is dropped.
    const MAX_LINE: usize = 80;

    pub fn wants_more(&self) -> bool {
        self.lines.is_empty() && !self.has_ended
    }

    pub fn is_exhausted(&self) -> bool {
        self.lines.is_empty() && self.has_ended
    }

    /// Reads once, so call it only when there is input.
    pub fn fill(&mut self) -> io::Result<()> {
        let mut stdin = io::stdin().lock();
        let bytes = stdin.fill_buf()?;
        let length = bytes.len();
        self.has_ended = length == 0;
        for &byte in if self.has_ended { b"\n" } else { bytes } {
            if byte == b'\n' {
                self.lines.push_back(String::from_utf8_lossy(&self.unfinished).into_owned());
                self.unfinished.clear();
            } else if self.unfinished.len() < Self::MAX_LINE {
                self.unfinished.push(byte);
            }
        }
        stdin.consume(length);
        Ok(())
    }

    pub fn next_line(&mut self) -> Option<String> {
        self.lines.pop_front()
    }
}

/// Standard output. The caller bounds the backlog, by printing only when it is drained.
#[derive(Default)]
pub struct Output {
    backlog: Vec<u8>,
}

impl Output {
    const RETRY: Duration = Duration::from_millis(5);

    pub fn is_drained(&self) -> bool {
        self.backlog.is_empty()
    }

    /// When to [`Self::flush`] again.
    pub fn next_try(&self) -> Option<Instant> {
        (!self.is_drained()).then(|| Instant::now() + Self::RETRY)
    }

    pub fn print(&mut self, line: &str) -> io::Result<()> {
        self.backlog.extend(line.as_bytes());
        self.backlog.push(b'\n');
        self.flush()
    }

    /// Writes as much as there is room for. `O_NONBLOCK` would also change the shell's terminal.
    pub fn flush(&mut self) -> io::Result<()> {
        let stdout = io::stdout();
        let mut room = [PollFd::new(stdout.as_fd(), PollFlags::POLLOUT)];
        while !self.is_drained() && poll(&mut room, PollTimeout::ZERO)? == 1 {
            let chunk = &self.backlog[..self.backlog.len().min(libc::PIPE_BUF)];
            let written = write(&stdout, chunk)?;
            self.backlog.drain(..written);
        }
        Ok(())
    }
}
