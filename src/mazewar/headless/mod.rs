//! Playing through pipes, with no terminal. `docs/mazewar-programs.md` is the manual.

mod json;
mod printer;

use std::{error::Error, process::ExitCode};

use self::printer::Printer;
use super::{PROGRAM, notice::Reporter, rules::Command, session::Session, world::Stranger};
use crate::io::{Interest, LineReader, Poller, split_command, warn};

const MAX_LINE: usize = 1024;
/// A person who reads standard error needs no more than these to know what is wrong.
const MAX_STRANGERS: usize = 16;

/// Obeys a command for each line of input, and prints a line of JSON for each change.
///
/// A line that cannot be obeyed is reported and skipped, and makes the exit status 1.
pub fn play(mut session: Session, ends_with_input: bool) -> Result<ExitCode, Box<dyn Error>> {
    let mut poller = Poller::new()?;
    let mut input = LineReader::new(MAX_LINE);
    let mut printer = Printer::start(session.world(), session.maze())?;
    let (mut reporter, mut strangers) = (Reporter::default(), Vec::new());
    let mut status = ExitCode::SUCCESS;
    'play: loop {
        session.pump()?;
        let world = session.world();
        reporter.report(session.notices());
        report_strangers(&world.strangers, &mut strangers);
        printer.show_change(world)?;

        while printer.holds_commands_until().is_none()
            && let Some(line) = input.next_line()
        {
            let outcome = match line.as_deref().map(split_command) {
                Ok((word, rest)) => match (word.as_str(), rest) {
                    ("", _) => continue,
                    ("quit", "") => break 'play,
                    (word, rest) => obey(&mut session, word, rest),
                },
                Err(&too_long) => Err(too_long.into()),
            };
            match outcome {
                Ok(()) => printer.show_result(session.world())?,
                Err(error) => {
                    warn(PROGRAM, error);
                    status = ExitCode::FAILURE;
                }
            }
        }
        if ends_with_input && input.is_exhausted() {
            break;
        }

        let pipes = input.interest().into_iter().chain(printer.interest());
        let interests = pipes.chain(session.fds().map(Interest::Read));
        let deadlines = printer.holds_commands_until().into_iter().chain([session.next_deadline()]);
        let ready = poller.wait(interests, deadlines.min())?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        input.fill(&ready)?;
    }

    // The seat is given up first, because the reader may take any time over the last lines.
    let last_world = session.world();
    drop(session);
    while let Some(interest) = printer.finish(&last_world)? {
        if let Some(stop) = poller.wait([interest], None)?.stop {
            return Ok(stop.into());
        }
    }
    Ok(status)
}

fn obey(session: &mut Session, word: &str, rest: &str) -> Result<(), Box<dyn Error>> {
    let command = match (word, rest) {
        ("forward", "") => Command::Forward,
        ("back", "") => Command::Back,
        ("left", "") => Command::Left,
        ("right", "") => Command::Right,
        ("about", "") => Command::About,
        ("fire", "") => Command::Fire,
        ("say", text) => {
            let text = text.parse()?;
            return Ok(session.act(|node, now| node.say(now, text))?);
        }
        _ => {
            let commands = "forward, back, left, right, about, fire, say TEXT or quit";
            let line = format!("{word} {rest}");
            return Err(format!("unknown command {:?}: use {commands}", line.trim_end()).into());
        }
    };
    session.command(command);
    Ok(())
}

fn report_strangers(strangers: &[Stranger], reported: &mut Vec<Stranger>) {
    for stranger in strangers {
        if reported.len() < MAX_STRANGERS && !reported.contains(stranger) {
            warn(PROGRAM, stranger);
            reported.push(stranger.clone());
        }
    }
}
