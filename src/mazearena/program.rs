//! One game's conversation with somebody's program, and the ways in which it can forfeit.

use std::{
    collections::VecDeque,
    fmt::Display,
    io::{self, Read, Write},
    os::fd::{AsFd, BorrowedFd},
    time::{Duration, Instant},
};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, ppoll},
    sys::{signal::Signal, wait::WaitStatus},
};

use super::process::{Limits, Pipes, ProcessGroup};
use crate::io::LineSplitter;

/// The first turn may take this many times as long, since it includes starting up.
const START_FACTOR: u32 = 5;
/// How long it may take to exit, once it has closed its output.
const EXIT_TIME: Duration = Duration::from_secs(1);
const MAX_LINE_BYTES: usize = 1024;
/// How many more lines it may send than it has been sent. One that answers every line is no flood.
const MAX_SURPLUS_LINES: usize = 1000;
/// How much of the end of its standard error is kept.
const ERROR_TAIL_BYTES: usize = 2000;
const READ_BYTES: usize = 16 << 10;

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("it exited with status {0}")]
    Exited(i32),
    #[error("it was ended by {0}")]
    Signalled(Signal),
    #[error("it closed its output")]
    Closed,
    #[error("it gave no command within {0:?} (flush each line, and send `wait` to do nothing)")]
    Silent(Duration),
    #[error("it did not read its input within {0:?}")]
    NotReading(Duration),
    #[error("it flooded its output, with over {MAX_SURPLUS_LINES} lines more than it was sent")]
    Flood,
    #[error("it sent a line of more than {MAX_LINE_BYTES} bytes")]
    LongLine,
    #[error("{0}")]
    BadCommand(String),
    /// Such a game is not counted.
    #[error("the contest was stopped")]
    Stopped,
}

pub struct Forfeit {
    pub cause: Cause,
    pub error_tail: String,
}

pub struct Program<'contest> {
    group: ProcessGroup,
    pipes: Pipes,
    /// It becomes readable when the contest is stopped.
    stop: BorrowedFd<'contest>,
    turn_limit: Option<Duration>,
    has_answered: bool,
    unsent: Vec<u8>,
    commands: LineSplitter,
    lines_told: usize,
    lines_taken: usize,
    buffer: Box<[u8]>,
    error_tail: VecDeque<u8>,
    has_open_errors: bool,
    forfeit: Option<Cause>,
    first_bad_line: Option<String>,
}

impl<'contest> Program<'contest> {
    pub fn start(command: &str, limits: Limits, stop: BorrowedFd<'contest>) -> io::Result<Self> {
        let (group, pipes) = ProcessGroup::spawn(command, limits)?;
        Ok(Self {
            group,
            pipes,
            stop,
            turn_limit: limits.turn,
            has_answered: false,
            unsent: Vec::new(),
            commands: LineSplitter::new(MAX_LINE_BYTES),
            lines_told: 0,
            lines_taken: 0,
            buffer: vec![0; READ_BYTES].into(),
            error_tail: VecDeque::new(),
            has_open_errors: true,
            forfeit: None,
            first_bad_line: None,
        })
    }

    /// Queues a line. All that a turn brings goes out in one write.
    pub fn tell(&mut self, line: impl Display) {
        if self.forfeit.is_none() {
            self.lines_told += 1;
            writeln!(self.unsent, "{line}").expect("a vector takes anything");
        }
    }

    /// Sends what it has been told, and waits for its next line that `counts`. `None` once it has
    /// forfeited.
    pub fn ask(&mut self, counts: fn(&str) -> bool) -> Option<String> {
        if self.forfeit.is_some() {
            return None;
        }
        let factor = if self.has_answered { 1 } else { START_FACTOR };
        self.has_answered = true;
        let answer = self.exchange(self.turn_limit.map(|limit| limit * factor), counts);
        answer.map_err(|cause| self.give_up(cause)).ok()
    }

    /// Notes a line that was no command, and so cost it a turn.
    pub fn note_bad_line(&mut self, line: &str) {
        self.first_bad_line.get_or_insert_with(|| line.into());
    }

    /// Makes it forfeit, and ends it at once, so that it slows nobody else.
    pub fn give_up(&mut self, cause: Cause) {
        self.forfeit = Some(match (cause, self.group.kill()) {
            // A child may keep the output of a program that has ended open.
            (Cause::Closed | Cause::Silent(_), Some(WaitStatus::Exited(_, code))) => {
                Cause::Exited(code)
            }
            (Cause::Closed | Cause::Silent(_), Some(WaitStatus::Signaled(_, signal, _)))
                if signal != Signal::SIGKILL =>
            {
                Cause::Signalled(signal)
            }
            (cause, _) => cause,
        });
    }

    pub fn finish(mut self) -> Option<Forfeit> {
        let cause = self.forfeit.take()?;
        // That is all that a pipe holds.
        for _ in 0..(64 << 10) / READ_BYTES {
            self.read_errors();
        }
        let error_tail = String::from_utf8_lossy(self.error_tail.make_contiguous()).into_owned();
        Some(Forfeit { cause, error_tail })
    }

    fn exchange(
        &mut self,
        limit: Option<Duration>,
        counts: fn(&str) -> bool,
    ) -> Result<String, Cause> {
        let deadline = limit.map(|limit| Instant::now() + limit);
        let mut is_last_look = false;
        loop {
            self.send();
            while self.unsent.is_empty()
                && let Some(line) = self.commands.next_line()
            {
                self.lines_taken += 1;
                let line = line.map_err(|_| Cause::LongLine)?;
                if counts(&line) {
                    return Ok(line);
                }
            }
            if self.commands.is_exhausted() {
                self.linger();
                return Err(Cause::Closed);
            }
            if let Some(limit) = limit.filter(|_| is_last_look) {
                let cause = if self.unsent.is_empty() { Cause::Silent } else { Cause::NotReading };
                return Err(cause(limit));
            }
            // If it was we who were held up, as by Ctrl-Z, the answer is there to be found.
            is_last_look = deadline.is_some_and(|deadline| Instant::now() >= deadline);
            self.receive(deadline)?;
        }
    }

    fn send(&mut self) {
        if !self.unsent.is_empty() {
            match self.pipes.input.write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(why) if why.kind() == io::ErrorKind::WouldBlock => {}
                // It has gone, but the commands that it sent first still count.
                Err(_) => self.unsent.clear(),
            }
        }
    }

    /// Reads what there is, after one wait if there is nothing.
    fn receive(&mut self, deadline: Option<Instant>) -> Result<(), Cause> {
        // A bot that shares our core has often answered by the time that our write returns.
        if !self.read_output() {
            self.wait_and_read(deadline)?;
        }
        let lines_heard = self.lines_taken + self.commands.waiting();
        if lines_heard > self.lines_told + MAX_SURPLUS_LINES { Err(Cause::Flood) } else { Ok(()) }
    }

    fn wait_and_read(&mut self, deadline: Option<Instant>) -> Result<(), Cause> {
        let Pipes { input, output, errors } = &self.pipes;
        let [is_stopped, has_output, has_errors, _] = wait(
            [
                (self.stop, PollFlags::POLLIN, true),
                (output.as_fd(), PollFlags::POLLIN, !self.commands.has_ended()),
                (errors.as_fd(), PollFlags::POLLIN, self.has_open_errors),
                (input.as_fd(), PollFlags::POLLOUT, !self.unsent.is_empty()),
            ],
            deadline,
        );
        if is_stopped {
            return Err(Cause::Stopped);
        }
        if has_errors {
            self.read_errors();
        }
        if has_output {
            self.read_output();
        }
        Ok(())
    }

    /// Returns whether there was anything new.
    fn read_output(&mut self) -> bool {
        match self.pipes.output.read(&mut self.buffer) {
            Ok(0) if !self.commands.has_ended() => self.commands.end(),
            Ok(0) | Err(_) => return false,
            Ok(length) => self.commands.push(&self.buffer[..length]),
        }
        true
    }

    /// A dying program closes its output first. Waiting gets us its last words and its exit status.
    fn linger(&mut self) {
        let deadline = Instant::now() + EXIT_TIME;
        while self.group.is_running() && Instant::now() < deadline {
            let errors = (self.pipes.errors.as_fd(), PollFlags::POLLIN, self.has_open_errors);
            wait([errors], Some(Instant::now() + Duration::from_millis(1)));
            self.read_errors();
        }
    }

    fn read_errors(&mut self) {
        if let Ok(length) = self.pipes.errors.read(&mut self.buffer) {
            self.has_open_errors = length > 0;
            self.error_tail.extend(&self.buffer[..length]);
            self.error_tail.drain(..self.error_tail.len().saturating_sub(ERROR_TAIL_BYTES));
        }
    }
}

/// Sleeps until one of the descriptors that are wanted is ready, and says which are.
fn wait<const N: usize>(
    interests: [(BorrowedFd, PollFlags, bool); N],
    deadline: Option<Instant>,
) -> [bool; N] {
    let wanted = interests.iter().filter(|(_, _, is_wanted)| *is_wanted);
    let mut fds: Vec<_> = wanted.map(|&(fd, events, _)| PollFd::new(fd, events)).collect();
    let timeout = || deadline.map(|at| at.saturating_duration_since(Instant::now()).into());
    while ppoll(&mut fds, timeout(), None) == Err(Errno::EINTR) {}
    let mut are_ready = fds.iter().map(|fd| fd.any() == Some(true));
    interests.map(|(_, _, is_wanted)| is_wanted && are_ready.next() == Some(true))
}
