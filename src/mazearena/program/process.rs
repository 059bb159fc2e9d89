//! A program's processes, and our ends of its three streams. Nothing here blocks but `wait`.

use std::{
    cell::{Cell, RefCell},
    io::{self, Read, Write},
    os::fd::AsFd,
    process::{ChildStderr, ChildStdin, ChildStdout, Stdio},
    time::Instant,
};

use nix::{
    fcntl::{FcntlArg, OFlag, fcntl},
    poll::{PollFd, PollFlags, ppoll},
    sys::signal::Signal,
};

use super::forfeit::MAX_LINE_BYTES;
use crate::{
    class::Submission,
    confinement::{ProcessTree, Sandbox, shell},
    io::LineSplitter,
};

const MAX_ERROR_LINE_BYTES: usize = 16 << 10;
/// All that a pipe holds.
const READ_BYTES: usize = 64 << 10;

/// The other programs of a game can reach this, to pause it.
pub struct Process {
    pub tree: RefCell<ProcessTree>,
    is_paused: Cell<bool>,
}

impl Process {
    pub fn start(submission: &Submission, sandbox: &Sandbox) -> io::Result<Self> {
        let mut command = shell(&submission.command);
        command.current_dir(&submission.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Self { tree: sandbox.start(command)?.into(), is_paused: false.into() })
    }

    pub fn set_paused(&self, is_paused: bool) {
        if self.is_paused.replace(is_paused) != is_paused {
            self.tree.borrow_mut().signal(if is_paused {
                Signal::SIGSTOP
            } else {
                Signal::SIGCONT
            });
        }
    }
}

pub struct Pipes {
    /// `None` once we have closed it.
    input: Option<ChildStdin>,
    output: ChildStdout,
    errors: ChildStderr,
    buffer: Box<[u8]>,
    pub unsent: Vec<u8>,
    pub output_lines: LineSplitter,
    pub error_lines: LineSplitter,
}

impl Pipes {
    pub fn take_from(process: &Process) -> io::Result<Self> {
        let tree = &mut *process.tree.borrow_mut();
        let streams = (tree.stdin.take(), tree.stdout.take(), tree.stderr.take());
        let (Some(input), Some(output), Some(errors)) = streams else {
            unreachable!("all three are piped, and taken once")
        };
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

    /// Returns whether there was anything new.
    pub fn read_output(&mut self) -> bool {
        read(&mut self.output, &mut self.buffer, &mut self.output_lines)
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

fn read(pipe: &mut impl Read, buffer: &mut [u8], lines: &mut LineSplitter) -> bool {
    match pipe.read(buffer) {
        Ok(0) if !lines.has_ended() => lines.end(),
        Ok(0) | Err(_) => return false,
        Ok(length) => lines.push(&buffer[..length]),
    }
    true
}
