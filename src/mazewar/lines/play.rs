//! A program's loop, for `--headless`.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{order::Order, printer::Printer};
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
    let mut printer = Printer::start(session.world(), session.maze())?;
    let (mut reporter, mut status) = (Reporter::default(), ExitCode::SUCCESS);
    let mut refuse = |error: &dyn Error| {
        warn(PROGRAM, error);
        status = ExitCode::FAILURE;
    };
    // The order in hand, and when it is due. Later lines wait behind it.
    let mut pending: Option<(Order, Instant)> = None;
    'play: loop {
        session.pump()?;
        let mut world = session.world();
        reporter.report(session.notices());
        reporter.report_strangers(&world.strangers);
        printer.show_change(&world)?;

        while printer.holds_commands_until().is_none() {
            if let Some((order, _)) = pending.take_if(|(_, due)| *due <= Instant::now()) {
                let request = match order {
                    Order::Request(request) => Some(request),
                    Order::Match => Some(Request::CallMatch(world.next_match_length(match_length))),
                    Order::Wait => None,
                    Order::Quit => break 'play,
                };
                match request.map_or(Ok(()), |request| session.request(request)) {
                    Ok(()) => {
                        world = session.world();
                        printer.show_result(&world)?;
                    }
                    Err(error) => refuse(&error),
                }
            } else if pending.is_none()
                && let Some(line) = input.next_line()
            {
                match line.map(|line| Order::parse(&line)) {
                    Ok(Ok(None)) => {}
                    Ok(Ok(Some(order))) => {
                        let due = Instant::now() + order.delay(&world);
                        pending = Some((order, due));
                    }
                    Ok(Err(error)) => refuse(&error),
                    Err(error) => refuse(&error),
                }
            } else {
                break;
            }
        }
        if ends_with_input && input.is_exhausted() && pending.is_none() {
            break;
        }

        let pipes = input.interest().into_iter().chain(printer.interest());
        let interests = pipes.chain(session.fds().map(Interest::Read));
        let next_order = printer.holds_commands_until().or(pending.as_ref().map(|&(_, due)| due));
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
    let last_world = session.world();
    drop(session);
    while let Some(interest) = printer.finish(&last_world)? {
        if let Some(stop) = poller.wait([interest], None)?.stop {
            return Ok(stop.into());
        }
    }
    Ok(status)
}
