//! Our ends of a program's three streams. Nothing here blocks but `wait`.

use std::{
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::fd::AsFd,
    process::Command,
    time::Instant,
};

use nix::{
    fcntl::{FcntlArg, OFlag, fcntl},
    poll::{PollFd, PollFlags, ppoll},
};

use super::forfeit::MAX_LINE_BYTES;
use crate::io::LineSplitter;

const MAX_ERROR_LINE_BYTES: usize = 16 << 10;
/// All that a pipe holds.
const READ_BYTES: usize = 64 << 10;

pub struct Pipes {
    /// `None` once we have closed it.
    input: Option<PipeWriter>,
    output: PipeReader,
    errors: PipeReader,
    buffer: Box<[u8]>,
    pub unsent: Vec<u8>,
    pub output_lines: LineSplitter,
    pub error_lines: LineSplitter,
}

impl Pipes {
    pub fn connect(command: &mut Command) -> io::Result<Self> {
        let ((stdin, input), (output, stdout), (errors, stderr)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        for fd in [input.as_fd(), output.as_fd(), errors.as_fd()] {
            fcntl(fd, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        Ok(Self {
            input: Some(input),
            output,
            errors,
            buffer: vec![0; READ_BYTES].into(),
            unsent: Vec::new(),
            output_lines: LineSplitter::new(MAX_LINE_BYTES),
            error_lines: LineSplitter::new(MAX_ERROR_LINE_BYTES),
        })
    }

    pub fn send(&mut self) {
        if let Some(input) = self.input.as_mut().filter(|_| !self.unsent.is_empty()) {
            match input.write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(why) if why.kind() == io::ErrorKind::WouldBlock => {}
                // It has gone, but the commands that it sent first still count.
                Err(_) => self.unsent.clear(),
            }
        }
    }

    /// Sends what it can, and ends the program's input if that was all.
    pub fn send_and_close(&mut self) {
        self.send();
        self.input.take_if(|_| self.unsent.is_empty());
    }

    pub fn read_output(&mut self) {
        read(&mut self.output, &mut self.buffer, &mut self.output_lines);
    }

    pub fn read_errors(&mut self) {
        read(&mut self.errors, &mut self.buffer, &mut self.error_lines);
    }

    pub fn have_ended(&self) -> bool {
        self.output_lines.has_ended() && self.error_lines.has_ended()
    }

    /// Sleeps until there is something to read or room to write, and reads it.
    pub fn wait(&mut self, deadline: Instant) {
        let (read, write) = (PollFlags::POLLIN, PollFlags::POLLOUT);
        let interests = [
            (Some(self.output.as_fd()).filter(|_| !self.output_lines.has_ended()), read),
            (Some(self.errors.as_fd()).filter(|_| !self.error_lines.has_ended()), read),
            (self.input.as_ref().map(AsFd::as_fd).filter(|_| !self.unsent.is_empty()), write),
        ];
        let wanted = interests.iter().filter_map(|&(fd, events)| Some(PollFd::new(fd?, events)));
        let mut fds = Vec::from_iter(wanted);
        let timeout = deadline.saturating_duration_since(Instant::now());
        // If this is interrupted, nothing is ready, and the caller waits again.
        let _ = ppoll(&mut fds, Some(timeout.into()), None);
        let mut are_ready = fds.iter().map(|fd| fd.any() == Some(true));
        let [has_output, has_errors, _] =
            interests.map(|(fd, _)| fd.is_some() && are_ready.next() == Some(true));
        if has_errors {
            self.read_errors();
        }
        if has_output {
            self.read_output();
        }
    }
}

fn read(pipe: &mut PipeReader, buffer: &mut [u8], lines: &mut LineSplitter) {
    match pipe.read(buffer) {
        Ok(0) if !lines.has_ended() => lines.end(),
        Ok(0) | Err(_) => {}
        Ok(length) => lines.push(&buffer[..length]),
    }
}
