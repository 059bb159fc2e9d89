//! Messages for the user.
//!
//! They wait for a slow reader only while a signal could still end the wait. As long as a
//! [`super::Poller`] has the signals, and after it has seen a stop, what does not fit is dropped.

use std::{
    fmt::Display,
    io::{self, Write},
    os::fd::BorrowedFd,
    process::ExitCode,
};

use super::{NonblockingWriter, STDERR, STDOUT, poller::are_signals_blocked};
use crate::plain_text::printable;

/// Prints text on standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: &str) -> io::Result<()> {
    match write(io::stdout(), STDOUT, text) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it survives a closed terminal.
pub fn warn(program: &str, message: impl Display) {
    let line = format!("{program}: {}\n", printable(&message.to_string()));
    let _ = write(io::stderr(), STDERR, &line);
}

/// How a program ends: with its own status, or with its error and status 1.
pub fn report(program: &str, outcome: Result<ExitCode, impl Display>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        warn(program, error);
        ExitCode::FAILURE
    })
}

fn write(mut stream: impl Write, fd: BorrowedFd<'static>, text: &str) -> io::Result<()> {
    if are_signals_blocked() {
        NonblockingWriter::new(fd).write(text.as_bytes()).map(drop)
    } else {
        stream.write_all(text.as_bytes())?;
        stream.flush()
    }
}
