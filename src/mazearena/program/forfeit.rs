//! The ways in which a program can lose a game without being outplayed.

use std::{os::unix::process::ExitStatusExt, process::ExitStatus};

use nix::sys::signal::Signal;

use crate::confinement::Overrun;

pub const MAX_LINE_BYTES: usize = 1024;
/// How many more lines it may send than it has been sent. One that answers every line is no flood.
pub const MAX_SURPLUS_LINES: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("it exited with status {0}")]
    Exited(i32),
    #[error("it was ended by {0}")]
    Signalled(Signal),
    #[error("it closed its output")]
    Closed,
    #[error("it {0} {advice}", advice = advice(.0))]
    Overrun(#[from] Overrun),
    #[error("it flooded its output, with over {MAX_SURPLUS_LINES} lines more than it was sent")]
    Flood,
    #[error("it sent a line of more than {MAX_LINE_BYTES} bytes")]
    LongLine,
    #[error("{0} (print notes on standard error)")]
    BadCommand(String),
    /// Such a game is not counted.
    #[error("the contest was stopped")]
    Stopped,
}

impl Cause {
    /// Why a program closed its output. SIGKILL says nothing, since that is how we end it.
    pub fn of_ending(status: ExitStatus) -> Self {
        let signal = status.signal().and_then(|number| Signal::try_from(number).ok());
        match (status.code(), signal) {
            (Some(code), _) => Self::Exited(code),
            (None, Some(signal)) if signal != Signal::SIGKILL => Self::Signalled(signal),
            _ => Self::Closed,
        }
    }
}

fn advice(overrun: &Overrun) -> &'static str {
    match overrun {
        Overrun::Busy(_) => "in one turn (--time-limit)",
        Overrun::Blocked(_) => {
            "and gave no command (read every line, flush each answer, and send `wait` to do nothing)"
        }
    }
}

pub struct Forfeit {
    pub cause: Cause,
    /// The last lines of its standard error.
    pub error_tail: String,
    /// The option to try, if the sandbox may be to blame.
    pub hint: Option<String>,
}
