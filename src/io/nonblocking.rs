//! Writing to a terminal, pipe or socket that may be full.

use std::{
    io,
    os::fd::{BorrowedFd, RawFd},
};

use nix::{
    errno::Errno,
    fcntl::{FcntlArg, OFlag, fcntl},
    unistd::write,
};

// Unlike `io::stdin()` and its kin, these take no lock and allocate no buffer.
pub const STDIN: BorrowedFd = standard(libc::STDIN_FILENO);
pub const STDOUT: BorrowedFd = standard(libc::STDOUT_FILENO);
pub const STDERR: BorrowedFd = standard(libc::STDERR_FILENO);

#[allow(unsafe_code)]
const fn standard(fd: RawFd) -> BorrowedFd<'static> {
    // SAFETY: as in `std`, the standard descriptors are taken to stay open while the process lives.
    unsafe { BorrowedFd::borrow_raw(fd) }
}

/// Writes to an inherited descriptor without waiting. It is safe to use in a signal handler.
///
/// `O_NONBLOCK` is set only during each write. The shell shares the flag, and would be left with
/// it if we were stopped or killed.
#[derive(Clone, Copy, Debug)]
pub struct NonblockingWriter {
    fd: BorrowedFd<'static>,
    flags: OFlag,
}

impl NonblockingWriter {
    pub fn new(fd: BorrowedFd<'static>) -> Self {
        // A bad descriptor is reported by the first write.
        Self { fd, flags: OFlag::from_bits_retain(fcntl(fd, FcntlArg::F_GETFL).unwrap_or(0)) }
    }

    /// Writes as many bytes as there is room for, which may be none, and returns their number.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        fcntl(self.fd, FcntlArg::F_SETFL(self.flags | OFlag::O_NONBLOCK))?;
        let written = write(self.fd, bytes);
        fcntl(self.fd, FcntlArg::F_SETFL(self.flags))?;
        match written {
            Err(Errno::EAGAIN) => Ok(0),
            written => Ok(written?),
        }
    }

    /// Writes as much of the backlog as there is room for, and removes that much from it.
    pub fn drain(&self, backlog: &mut Vec<u8>) -> io::Result<()> {
        if !backlog.is_empty() {
            let written = self.write(backlog)?;
            backlog.drain(..written);
        }
        Ok(())
    }
}
