//! Writing to a terminal, pipe or socket that may be full.

use std::{
    io,
    os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd},
};

use nix::{
    errno::Errno,
    fcntl::{FcntlArg, OFlag, fcntl, open},
    sys::{
        socket::{MsgFlags, send},
        stat::{Mode, fstat},
    },
    unistd::write,
};

use super::Interest;

// Unlike `io::stdin()` and its kin, these take no lock and allocate no buffer.
pub const STDIN: BorrowedFd = standard(libc::STDIN_FILENO);
pub const STDOUT: BorrowedFd = standard(libc::STDOUT_FILENO);
pub const STDERR: BorrowedFd = standard(libc::STDERR_FILENO);

#[allow(unsafe_code)]
const fn standard(fd: RawFd) -> BorrowedFd<'static> {
    // SAFETY: as in `std`, the standard descriptors are taken to stay open while the process lives.
    unsafe { BorrowedFd::borrow_raw(fd) }
}

/// Writes to a standard descriptor without waiting. It is safe to use in a signal handler.
///
/// The descriptor's `O_NONBLOCK` is shared with the shell and the rest of the pipeline, whose own
/// writes would fail while it was set. So a pipe or a terminal is opened anew, with flags of its own.
#[derive(Debug)]
pub struct NonblockingWriter {
    shared: BorrowedFd<'static>,
    reopened: Option<OwnedFd>,
}

impl NonblockingWriter {
    pub fn new(fd: BorrowedFd<'static>) -> Self {
        // A bad descriptor is reported by the first write.
        Self { shared: fd, reopened: reopen(fd) }
    }

    /// Writes as many bytes as there is room for, which may be none, and returns their number.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &self.reopened {
            Some(fd) => write(fd, bytes),
            None => match send(self.shared.as_raw_fd(), bytes, MsgFlags::MSG_DONTWAIT) {
                Err(Errno::ENOTSOCK) => write_with_shared_flag(self.shared, bytes),
                sent => sent,
            },
        };
        match written {
            Err(Errno::EAGAIN) => Ok(0),
            written => Ok(written?),
        }
    }
}

/// Standard output, and what it has had no room for yet. The caller bounds that backlog.
#[derive(Debug)]
pub struct OutputQueue {
    stdout: NonblockingWriter,
    backlog: Vec<u8>,
}

impl Default for OutputQueue {
    fn default() -> Self {
        Self { stdout: NonblockingWriter::new(STDOUT), backlog: Vec::new() }
    }
}

impl OutputQueue {
    pub fn is_drained(&self) -> bool {
        self.backlog.is_empty()
    }

    /// How many bytes wait to be written.
    pub fn backlog(&self) -> usize {
        self.backlog.len()
    }

    /// What to wait for before the next [`Self::flush`].
    pub fn interest(&self) -> Option<Interest<'static>> {
        (!self.is_drained()).then_some(Interest::Write(STDOUT))
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.backlog.extend(bytes);
    }

    /// Writes as much as there is room for.
    pub fn flush(&mut self) -> io::Result<()> {
        if !self.is_drained() {
            let written = self.stdout.write(&self.backlog)?;
            self.backlog.drain(..written);
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        self.backlog.clear();
    }
}

/// `None` for a socket, for a file, whose offset must stay shared, and for another user's pipe or
/// terminal, as after `su`.
fn reopen(fd: BorrowedFd) -> Option<OwnedFd> {
    let paths = [c"/proc/self/fd/0", c"/proc/self/fd/1", c"/proc/self/fd/2"];
    let path = *paths.get(fd.as_raw_fd() as usize)?;
    if !matches!(fstat(fd).ok()?.st_mode & libc::S_IFMT, libc::S_IFIFO | libc::S_IFCHR) {
        return None;
    }
    let flags = OFlag::O_WRONLY | OFlag::O_NONBLOCK | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
    open(path, flags, Mode::empty()).ok()
}

/// Only a process that found the flag clear sets it, and it clears it again. However several such
/// processes interleave, the flag ends as it began.
fn write_with_shared_flag(fd: BorrowedFd, bytes: &[u8]) -> nix::Result<usize> {
    let flags = OFlag::from_bits_retain(fcntl(fd, FcntlArg::F_GETFL)?);
    if flags.contains(OFlag::O_NONBLOCK) {
        return write(fd, bytes);
    }
    fcntl(fd, FcntlArg::F_SETFL(flags | OFlag::O_NONBLOCK))?;
    let written = write(fd, bytes);
    fcntl(fd, FcntlArg::F_SETFL(flags))?;
    written
}
