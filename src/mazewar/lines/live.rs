//! `--headless`: a live game on standard input and output, for a player or a spectator.

use std::{error::Error, ops::ControlFlow, process::ExitCode, time::Instant};

use super::{
    json::{ChangedLines, Line},
    program::ProgramSeat,
};
use crate::{
    io::warn,
    mazewar::{PROGRAM, drivers::live::Session, net::Endpoint, rules::MatchTerms, view::View},
    recording::stamp,
    run::{self, Context, LineApplication, Lines, Outcome, Step},
};

/// A person who reads standard error needs no more than these to know what is wrong.
const MAX_STRANGERS: usize = 16;

/// Waits for a few seconds at most, until a host that `--join` named has answered. It breaks with
/// the status of a signal.
pub fn wait_until_joined(endpoint: &mut Endpoint) -> Result<ControlFlow<ExitCode>, Box<dyn Error>> {
    if !endpoint.has_joined()? {
        let status = run::on_lines(PROGRAM, &mut *endpoint, Joiner)?;
        if !endpoint.has_joined()? {
            return Ok(ControlFlow::Break(status));
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// Obeys a command for each line of input, and prints a line of JSON for each change.
///
/// A line that cannot be obeyed is reported and skipped, and makes the exit status 1.
pub fn play(session: Session, fixed_terms: Option<MatchTerms>, ends_with_input: bool) -> Outcome {
    let (seat, (reporter, changes, status)) = (ProgramSeat::new(fixed_terms), Default::default());
    let player = Player { seat, reporter, ends_with_input, changes, status };
    run::on_lines(PROGRAM, session, player)
}

/// Prints the game until a signal comes or the reader goes.
pub fn watch(session: Session) -> Outcome {
    run::on_lines(PROGRAM, session, Watcher::default())
}

struct Joiner;

impl LineApplication<&mut Endpoint> for Joiner {
    fn update(&mut self, endpoint: &mut &mut Endpoint, _: &mut Lines, cx: &mut Context) -> Step {
        // There is no node yet to give them to.
        endpoint.take_states();
        if endpoint.has_joined()? {
            cx.quit();
        }
        Ok(())
    }
}

struct Player {
    seat: ProgramSeat,
    reporter: Reporter,
    ends_with_input: bool,
    changes: ChangedLines,
    status: ExitCode,
}

impl LineApplication<Session> for Player {
    const MAX_LINE_BYTES: Option<usize> = Some(1024);

    fn update(&mut self, session: &mut Session, lines: &mut Lines, cx: &mut Context) -> Step {
        let mut view = session.moment().view;
        self.reporter.report(session.notices(), &view.strangers);
        // A reader who is behind misses the changes in between, and then gets the latest.
        if lines.is_drained() {
            self.print_if_new(session, &view, lines);
        }
        while !self.seat.has_quit() {
            // Commands wait for a slow reader who is still reading, so that it misses no result.
            let reader = lines.is_full().then(|| lines.stalls_at());
            let (now, wait) = (Instant::now(), reader.max(self.seat.due()));
            if wait.is_some_and(|until| now < until) {
                cx.wake_at(wait);
                return Ok(());
            }
            let outcome: Result<(), Box<dyn Error>> = if self.seat.due().is_some() {
                let outcome = self.seat.obey(|request| session.request(request));
                view = session.moment().view;
                if !lines.is_full() {
                    self.print_if_new(session, &view, lines);
                }
                outcome.map_err(Into::into)
            } else if let Some(line) = lines.next_line() {
                line.map_err(Into::into)
                    .and_then(|line| Ok(self.seat.accept(now, &line, &view).map(drop)?))
            } else if self.ends_with_input && lines.is_input_exhausted() {
                break;
            } else {
                return Ok(());
            };
            if let Err(error) = outcome {
                warn(PROGRAM, error);
                self.status = ExitCode::FAILURE;
            }
        }
        // The output ends with the result of the last command, however far behind the reader is.
        self.print_if_new(session, &view, lines);
        cx.quit_with(self.status);
        Ok(())
    }
}

impl Player {
    fn print_if_new(&mut self, session: &Session, view: &View, lines: &mut Lines) {
        if let Some(line) = self.changes.next(session.maze(), self.seat.line(session.maze(), view))
        {
            lines.print(&line);
        }
    }
}

#[derive(Default)]
struct Watcher {
    changes: ChangedLines,
    reporter: Reporter,
}

impl LineApplication<Session> for Watcher {
    fn update(&mut self, session: &mut Session, lines: &mut Lines, _: &mut Context) -> Step {
        let moment = session.moment();
        self.reporter.report(session.notices(), &moment.view.strangers);
        if !lines.is_full()
            && let Some(line) = self.changes.next(session.maze(), Line::for_spectator(&moment))
        {
            lines.print(&stamp(moment.time, &line));
        }
        Ok(())
    }
}

/// Writes notices to standard error, for the front ends that have no screen.
#[derive(Debug, Default)]
pub struct Reporter {
    notices: Vec<String>,
    strangers: Vec<String>,
}

impl Reporter {
    /// Writes the notices that were not there last time, and each stranger once.
    pub fn report(&mut self, notices: Vec<String>, strangers: &[String]) {
        for notice in notices.iter().filter(|notice| !self.notices.contains(notice)) {
            warn(PROGRAM, notice);
        }
        self.notices = notices;
        for stranger in strangers {
            if self.strangers.len() < MAX_STRANGERS && !self.strangers.contains(stranger) {
                warn(PROGRAM, stranger);
                self.strangers.push(stranger.clone());
            }
        }
    }
}
