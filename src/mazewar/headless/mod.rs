//! Playing through pipes, with no terminal.

mod json;

use std::{error::Error, process::ExitCode};

use super::{
    PROGRAM,
    notice::Reporter,
    rules::Command,
    session::Session,
    world::{Stranger, World},
};
use crate::io::{Interest, LineReader, LineWriter, Poller, warn};

const MAX_LINE: usize = 4096;

/// Obeys a command for each line of input, and prints a line of JSON for each change.
///
/// A line that is no command is reported and skipped, and makes the exit status 1.
pub fn play(mut session: Session, ends_with_input: bool) -> Result<ExitCode, Box<dyn Error>> {
    let mut poller = Poller::new()?;
    let (mut input, mut report) = (LineReader::new(MAX_LINE), Report::default());
    let (mut has_quit, mut status) = (false, ExitCode::SUCCESS);
    let mut reporter = Reporter::default();
    loop {
        session.pump()?;
        reporter.report(session.notices());
        report.show(session.world())?;
        // Commands wait for a slow reader, who thus sees the result of each one.
        while report.output.is_drained()
            && !has_quit
            && let Some(line) = input.next_line()
        {
            match line.as_deref().map(str::trim) {
                Err(too_long) => {
                    warn(PROGRAM, too_long);
                    status = ExitCode::FAILURE;
                }
                Ok("") => {}
                Ok("quit") => has_quit = true,
                Ok(word) => match command(word) {
                    Some(command) => session.command(command),
                    None => {
                        warn(PROGRAM, format_args!("unknown command {word:?}: {COMMANDS}"));
                        status = ExitCode::FAILURE;
                    }
                },
            }
            report.show(session.world())?;
        }
        has_quit |= ends_with_input && input.is_exhausted();
        if has_quit && report.output.is_drained() {
            return Ok(status);
        }

        let pipes = input.interest().into_iter().chain(report.output.interest());
        let interests = pipes.chain(session.fds().map(Interest::Read));
        let ready = poller.wait(interests, Some(session.next_deadline()))?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        input.fill(&ready)?;
    }
}

const COMMANDS: &str = "use forward, back, left, right, about, fire or quit";

fn command(word: &str) -> Option<Command> {
    match word {
        "forward" => Some(Command::Forward),
        "back" => Some(Command::Back),
        "left" => Some(Command::Left),
        "right" => Some(Command::Right),
        "about" => Some(Command::About),
        "fire" => Some(Command::Fire),
        _ => None,
    }
}

/// Says what is new.
#[derive(Default)]
struct Report {
    output: LineWriter,
    last_line: String,
    /// Those mentioned on standard error so far.
    strangers: Vec<Stranger>,
}

impl Report {
    /// A person who reads standard error needs no more than this to know what is wrong.
    const MAX_STRANGERS: usize = 16;

    /// While the reader is behind, it misses the worlds in between and then gets the latest.
    fn show(&mut self, world: World) -> Result<(), Box<dyn Error>> {
        self.output.flush()?;
        if self.output.is_drained() {
            let line = json::line(&world)?;
            if line != self.last_line {
                self.output.print(&line)?;
                self.last_line = line;
            }
        }
        for stranger in world.strangers {
            if self.strangers.len() < Self::MAX_STRANGERS && !self.strangers.contains(&stranger) {
                warn(PROGRAM, &stranger);
                self.strangers.push(stranger);
            }
        }
        Ok(())
    }
}
