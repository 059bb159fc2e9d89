//! `--headless`: a live game on standard input and output, for a player or a spectator.

use std::{error::Error, process::ExitCode, time::Instant};

use super::{
    json::{Line, SpectatorLines},
    program::ProgramSeat,
};
use crate::{
    io::warn,
    mazewar::{
        PROGRAM, drivers::live::Session, net::notice::Reporter, rules::MatchTerms, view::View,
    },
    recording::stamp,
    run::{self, Context, LineApplication, Lines, Outcome, Step},
};

/// Obeys a command for each line of input, and prints a line of JSON for each change.
///
/// A line that cannot be obeyed is reported and skipped, and makes the exit status 1.
pub fn play(session: Session, fixed_terms: Option<MatchTerms>, ends_with_input: bool) -> Outcome {
    let (seat, reporter) = (ProgramSeat::new(fixed_terms), Reporter::default());
    let player =
        Player { seat, reporter, ends_with_input, last_line: None, status: ExitCode::SUCCESS };
    run::on_lines(PROGRAM, session, player)
}

/// Prints the game until a signal comes or the reader goes.
pub fn watch(session: Session) -> Outcome {
    run::on_lines(PROGRAM, session, Spectator::default())
}

struct Player {
    seat: ProgramSeat,
    reporter: Reporter,
    ends_with_input: bool,
    /// The last that was printed, without its maze.
    last_line: Option<Line>,
    status: ExitCode,
}

impl LineApplication<Session> for Player {
    const MAX_LINE_BYTES: Option<usize> = Some(1024);

    fn update(&mut self, session: &mut Session, lines: &mut Lines, cx: &mut Context) -> Step {
        let mut view = session.view();
        self.reporter.report(session.notices(), &view.strangers);
        // A reader who is behind misses the changes in between, and then gets the latest.
        if lines.is_drained() {
            self.print_if_new(session, &view, lines);
        }
        while !self.seat.has_quit() {
            // While the backlog is full but moving, commands wait, so that no result is missed.
            let reader = lines.is_full().then(|| lines.stalls_at());
            let (now, wait) = (Instant::now(), reader.max(self.seat.due()));
            if wait.is_some_and(|until| now < until) {
                cx.wake_at(wait);
                return Ok(());
            }
            let outcome: Result<(), Box<dyn Error>> = if self.seat.due().is_some() {
                let outcome = self.seat.obey(|request| session.request(request));
                view = session.view();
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
        let line = || self.seat.line(session.maze(), view);
        let new = line();
        match &self.last_line {
            Some(last) if *last == new => return,
            Some(_) => lines.print(&new.to_json()),
            None => lines.print(&line().with_maze(session.maze()).to_json()),
        }
        self.last_line = Some(new);
    }
}

#[derive(Default)]
struct Spectator {
    lines: SpectatorLines,
    reporter: Reporter,
}

impl LineApplication<Session> for Spectator {
    fn update(&mut self, session: &mut Session, lines: &mut Lines, _: &mut Context) -> Step {
        let moment = session.moment();
        self.reporter.report(session.notices(), &moment.view.strangers);
        if !lines.is_full()
            && let Some(line) = self.lines.next_line(session.maze(), &moment)
        {
            lines.print(&stamp(moment.time, &line));
        }
        Ok(())
    }
}
