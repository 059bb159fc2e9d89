//! A spectator's lines, for `--watch --headless`.

use std::{error::Error, process::ExitCode};

use super::json::Line;
use crate::{
    io::{Interest, LineWriter, Poller, Presence},
    mazewar::{
        maze::Maze,
        notice::Reporter,
        session::Session,
        world::{Moment, Overview},
    },
};

/// A reader that is further behind than this many bytes misses changes, and then gets the latest.
const MAX_BACKLOG: usize = 2 << 20;

/// Turns moments into lines: one at the start, which alone has the maze, and one for each change.
#[derive(Default)]
struct Commentary {
    printed: Option<Overview>,
}

impl Commentary {
    fn line(&mut self, maze: &Maze, Moment { time, overview, .. }: Moment) -> Option<String> {
        let line = Line::watching(&overview);
        let line = match &self.printed {
            None => line.with_maze(maze),
            Some(printed) if Line::watching(printed) == line => return None,
            Some(_) => line,
        };
        let json = line.with_time(time).to_json();
        self.printed = Some(overview);
        Some(json)
    }
}

/// Prints the game until a signal comes or the reader goes.
pub fn watch(mut session: Session) -> Result<ExitCode, Box<dyn Error>> {
    let mut poller = Poller::new()?;
    let (mut output, mut reporter) = (LineWriter::default(), Reporter::default());
    let mut commentary = Commentary::default();
    loop {
        session.pump()?;
        let moment = session.moment();
        reporter.report(session.notices());
        reporter.report_strangers(&moment.overview.strangers);
        output.flush()?;
        if output.backlog() < MAX_BACKLOG
            && let Some(line) = commentary.line(session.maze(), moment)
        {
            output.print(&line)?;
        }

        let interests = session.fds().map(Interest::Read).chain(output.interest());
        let ready = poller.wait(interests, session.next_deadline())?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        } else if ready.presence == Some(Presence::Away) {
            return Ok(ExitCode::SUCCESS);
        }
    }
}
