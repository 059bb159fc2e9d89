//! The way from ncurses to the terminal, in our own programs.
//!
//! ncurses waits until all that it writes has been taken, which a stalled terminal never does. So
//! it writes to a file in memory, and we pass the bytes on when there is room for them.

use std::{
    fs::File,
    io::{self, Seek},
    os::{fd::AsRawFd, unix::fs::FileExt},
    sync::LazyLock,
};

use nix::sys::memfd::{MFdFlags, memfd_create};

use crate::io::{Interest, NonblockingWriter, STDOUT};

/// The file is emptied when it has grown past this. Doing so each frame would cost two more calls.
const SPOOL_BYTES: u64 = 1 << 16;

/// One for the process, because ncurses starts only once and keeps the file that it was given.
static SPOOL: LazyLock<nix::Result<File>> =
    LazyLock::new(|| memfd_create("frames", MFdFlags::MFD_CLOEXEC).map(File::from));

pub struct Output {
    spool: &'static File,
    /// How much of the spool has been collected.
    collected: u64,
    buffer: Vec<u8>,
    terminal: NonblockingWriter,
    /// What the terminal has yet to take: at most one frame.
    backlog: Vec<u8>,
}

impl Output {
    /// Also returns the stream for ncurses to write to, which stays open for good.
    #[allow(unsafe_code)]
    pub fn new() -> io::Result<(Self, *mut libc::FILE)> {
        let spool = SPOOL.as_ref().map_err(|&errno| errno)?;
        // SAFETY: neither the descriptor nor the stream is ever closed.
        let stream = unsafe { libc::fdopen(spool.as_raw_fd(), c"w".as_ptr()) };
        if stream.is_null() {
            return Err(io::Error::last_os_error());
        }
        let terminal = NonblockingWriter::new(STDOUT);
        Ok((
            Self { spool, collected: 0, buffer: vec![0; 4096], terminal, backlog: Vec::new() },
            stream,
        ))
    }

    pub fn is_drained(&self) -> bool {
        self.backlog.is_empty()
    }

    /// What to wait for before the next [`Self::flush`].
    pub fn interest(&self) -> Option<Interest<'static>> {
        (!self.is_drained()).then_some(Interest::Write(STDOUT))
    }

    pub fn queue(&mut self, bytes: &[u8]) {
        self.backlog.extend(bytes);
    }

    /// Queues what ncurses has written since the last call.
    pub fn collect(&mut self) -> io::Result<()> {
        loop {
            let length = self.spool.read_at(&mut self.buffer, self.collected)?;
            self.collected += length as u64;
            self.backlog.extend(&self.buffer[..length]);
            if length < self.buffer.len() {
                break;
            }
        }
        if self.collected > SPOOL_BYTES { self.empty_spool() } else { Ok(()) }
    }

    /// Writes as much as the terminal has room for.
    pub fn flush(&mut self) -> io::Result<()> {
        self.terminal.drain(&mut self.backlog)
    }

    /// Drops everything that has not been sent.
    pub fn discard(&mut self) -> io::Result<()> {
        self.backlog.clear();
        self.empty_spool()
    }

    fn empty_spool(&mut self) -> io::Result<()> {
        self.collected = 0;
        self.spool.set_len(0)?;
        self.spool.rewind()
    }
}
