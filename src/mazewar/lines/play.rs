//! A program's loop, for `--headless`.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{printer::Printer, program::ProgramSeat};
use crate::{
    io::{Interest, LineReader, Poller, Presence, warn},
    mazewar::{
        PROGRAM, drivers::live::Session, net::notice::Reporter, rules::MatchLength, view::Request,
    },
};

const MAX_LINE: usize = 1024;

/// Obeys a command for each line of input, and prints a line of JSON for each change.
///
/// A line that cannot be obeyed is reported and skipped, and makes the exit status 1.
pub fn play(
    mut session: Session,
    match_length: Option<MatchLength>,
    ends_with_input: bool,
) -> Result<ExitCode, Box<dyn Error>> {
    let mut poller = Poller::new()?;
    let mut input = LineReader::new(MAX_LINE);
    let mut printer =
        Printer::start(ProgramSeat::new(match_length), session.view(), session.maze())?;
    let (mut reporter, mut status) = (Reporter::default(), ExitCode::SUCCESS);
    let mut refuse = |error: &dyn Error| {
        warn(PROGRAM, error);
        status = ExitCode::FAILURE;
    };
    'play: loop {
        session.pump()?;
        let mut view = session.view();
        reporter.report(session.notices());
        reporter.report_strangers(&view.strangers);
        printer.show_change(&view)?;

        while printer.holds_commands_until().is_none() {
            if printer.program.due().is_some_and(|due| due <= Instant::now()) {
                match printer.program.obey(|request| session.request(request)) {
                    Ok(()) if printer.program.has_quit() => break 'play,
                    Ok(()) => {
                        view = session.view();
                        printer.show_result(&view)?;
                    }
                    Err(error) => refuse(&error),
                }
            } else if printer.program.due().is_none()
                && let Some(line) = input.next_line()
            {
                match line.map(|line| printer.program.accept(Instant::now(), &line, &view)) {
                    Ok(Ok(_)) => {}
                    Ok(Err(error)) => refuse(&error),
                    Err(error) => refuse(&error),
                }
            } else {
                break;
            }
        }
        if ends_with_input && input.is_exhausted() && printer.program.due().is_none() {
            break;
        }

        let pipes = input.interest().into_iter().chain(printer.interest());
        let interests = pipes.chain(session.fds().map(Interest::Read));
        let next_order = printer.holds_commands_until().or(printer.program.due());
        let deadline = next_order.into_iter().chain(session.next_deadline()).min();
        let ready = poller.wait(interests, deadline)?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        if let Some(presence) = ready.presence {
            session.request(Request::SetAway(presence == Presence::Away))?;
        }
        input.fill(&ready)?;
    }

    // The seat is given up first, because the reader may take any time over the last lines.
    let last_view = session.view();
    drop(session);
    while let Some(interest) = printer.finish(&last_view)? {
        if let Some(stop) = poller.wait([interest], None)?.stop {
            return Ok(stop.into());
        }
    }
    Ok(status)
}
