//! A spectator's lines, for `--watch --headless`.

use std::{error::Error, process::ExitCode};

use super::json::SpectatorLines;
use crate::{
    io::{Interest, LineWriter, Poller, Presence},
    mazewar::{drivers::live::Session, net::notice::Reporter},
    recording::stamp,
};

/// A reader that is further behind than this many bytes misses changes, and then gets the latest.
const MAX_BACKLOG: usize = 2 << 20;

/// Prints the game until a signal comes or the reader goes.
pub fn watch(mut session: Session) -> Result<ExitCode, Box<dyn Error>> {
    let mut poller = Poller::new()?;
    let (mut output, mut reporter) = (LineWriter::default(), Reporter::default());
    let mut lines = SpectatorLines::default();
    loop {
        session.pump()?;
        let moment = session.moment();
        reporter.report(session.notices());
        reporter.report_strangers(&moment.view.strangers);
        output.flush()?;
        if output.backlog() < MAX_BACKLOG
            && let Some(line) = lines.next_line(session.maze(), &moment)
        {
            output.print(&stamp(moment.time, &line))?;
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
