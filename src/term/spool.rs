//! The file in memory that ncurses writes to, in our own programs.
//!
//! ncurses waits until all that it writes has been taken, which a stalled terminal never does. So
//! it writes here, and we pass the bytes on when there is room for them.

use std::{
    fs::File,
    io::{self, Seek},
    os::{fd::AsRawFd, unix::fs::FileExt},
    sync::LazyLock,
};

use nix::sys::memfd::{MFdFlags, memfd_create};

use crate::io::OutputQueue;

/// The file is emptied when it has grown past this. Doing so each frame would cost two more calls.
const MAX_BYTES: u64 = 1 << 16;

/// One for the process, because ncurses starts only once and keeps the file that it was given.
static FILE: LazyLock<nix::Result<File>> =
    LazyLock::new(|| memfd_create("frames", MFdFlags::MFD_CLOEXEC).map(File::from));

pub struct Spool {
    file: &'static File,
    /// How much of the file has been collected.
    collected: u64,
    buffer: Vec<u8>,
}

impl Spool {
    /// Also returns the stream for ncurses to write to, which stays open for good.
    #[allow(unsafe_code)]
    pub fn new() -> io::Result<(Self, *mut libc::FILE)> {
        let file = FILE.as_ref().map_err(|&errno| errno)?;
        // SAFETY: neither the descriptor nor the stream is ever closed.
        let stream = unsafe { libc::fdopen(file.as_raw_fd(), c"w".as_ptr()) };
        if stream.is_null() {
            return Err(io::Error::last_os_error());
        }
        Ok((Self { file, collected: 0, buffer: vec![0; 4096] }, stream))
    }

    /// Queues what ncurses has written since the last call.
    pub fn collect(&mut self, output: &mut OutputQueue) -> io::Result<()> {
        loop {
            let length = self.file.read_at(&mut self.buffer, self.collected)?;
            self.collected += length as u64;
            output.push(&self.buffer[..length]);
            if length < self.buffer.len() {
                break;
            }
        }
        if self.collected > MAX_BYTES { self.clear() } else { Ok(()) }
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.collected = 0;
        self.file.set_len(0)?;
        self.file.rewind()
    }
}
