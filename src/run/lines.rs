//! The loop for a program on standard input and output, or for one that has no user at all.
//!
//! No reader can hold it up. What the reader has yet to take waits in a backlog, and the
//! application looks at that backlog to decide what is still worth printing.

use std::{
    error::Error,
    io,
    process::ExitCode,
    time::{Duration, Instant},
};

use super::{Context, Driver, Outcome, Step};
use crate::io::{Interest, LineSplitter, LineTooLong, OutputQueue, Poller, STDIN, Stop, warn};

/// A reader who is this many bytes behind misses lines.
const MAX_BACKLOG: usize = 2 << 20;
/// A reader who takes nothing for this long has stopped.
const STALLED_AFTER: Duration = Duration::from_secs(1);

/// What lines of input do to a game, and what is printed of it.
pub trait LineApplication<D> {
    /// `None` for an application that reads no input.
    const MAX_LINE_BYTES: Option<usize> = None;

    /// Catches up with the game, the clock and the input. It is called before every wait, and
    /// again whenever a reader who was behind has taken more.
    fn update(&mut self, driver: &mut D, lines: &mut Lines, cx: &mut Context) -> Step;
}

/// Standard input and output.
pub struct Lines {
    input: Option<LineSplitter>,
    output: OutputQueue,
    /// When the reader was last level, or took something.
    last_progress: Instant,
}

impl Lines {
    pub fn next_line(&mut self) -> Option<Result<String, LineTooLong>> {
        self.input.as_mut()?.next_line()
    }

    /// Whether input has ended, and its last line has been taken.
    pub fn is_input_exhausted(&self) -> bool {
        self.input.as_ref().is_none_or(LineSplitter::is_exhausted)
    }

    /// The lines of one update go out together.
    pub fn print(&mut self, line: &str) {
        if self.is_drained() {
            self.last_progress = Instant::now();
        }
        self.output.push(line.as_bytes());
        self.output.push(b"\n");
    }

    /// Whether everything that was printed has been written.
    pub fn is_drained(&self) -> bool {
        self.output.is_drained()
    }

    /// Whether the reader is so far behind that nothing more should be printed.
    pub fn is_full(&self) -> bool {
        self.output.backlog() >= MAX_BACKLOG
    }

    /// When a reader who is behind will count as stopped, unless it takes something first.
    pub fn stalls_at(&self) -> Instant {
        self.last_progress + STALLED_AFTER
    }

    /// Writes what there is room for. Returns `None` if the reader has gone, which is no failure,
    /// and otherwise whether it took anything.
    fn flush(&mut self) -> io::Result<Option<bool>> {
        let before = self.output.backlog();
        match self.output.flush() {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(None),
            result => result?,
        }
        let has_progress = self.output.backlog() < before;
        if has_progress && !self.is_drained() {
            self.last_progress = Instant::now();
        }
        Ok(Some(has_progress))
    }
}

/// Runs until the application quits, a signal comes or the reader goes. Warnings go to standard
/// error under the program's name.
///
/// Signals end a process as usual until this is called. A driver that must not be cut short while
/// it joins its game is made after a [`Poller`], and given to [`on_lines_with`].
pub fn on_lines<D: Driver>(
    program: &str,
    driver: D,
    application: impl LineApplication<D>,
) -> Outcome {
    on_lines_with(Poller::new()?, program, driver, application)
}

pub fn on_lines_with<D: Driver, A: LineApplication<D>>(
    mut poller: Poller,
    program: &str,
    mut driver: D,
    mut application: A,
) -> Outcome {
    let (input, output) = (A::MAX_LINE_BYTES.map(LineSplitter::new), OutputQueue::default());
    let mut lines = Lines { input, output, last_progress: Instant::now() };
    let ending = run(program, &mut poller, &mut lines, &mut driver, &mut application);
    // The seat is given up first, because the reader may take any time over the last lines.
    let closed = driver.close();
    let status = match ending? {
        Ending::Quit(status) => drain(&mut poller, &mut lines)?.map_or(status, Into::into),
        Ending::CutShort(status) => status,
    };
    closed.and(Ok(status))
}

enum Ending {
    Quit(ExitCode),
    /// By a signal, or because the reader has gone.
    CutShort(ExitCode),
}

fn run<D: Driver>(
    program: &str,
    poller: &mut Poller,
    lines: &mut Lines,
    driver: &mut D,
    application: &mut impl LineApplication<D>,
) -> Result<Ending, Box<dyn Error>> {
    let mut cx = Context::new(Instant::now());
    loop {
        let was_behind = !lines.is_drained();
        application.update(driver, lines, &mut cx)?;
        while let Some(warning) = driver.take_warning() {
            warn(program, warning);
        }
        if let Some(status) = cx.status {
            return Ok(Ending::Quit(status));
        }
        let is_behind = was_behind || lines.is_full();
        let Some(has_progress) = lines.flush()? else {
            return Ok(Ending::CutShort(ExitCode::SUCCESS));
        };
        cx.wake_at((is_behind && has_progress).then_some(cx.now));
        cx.wake_at(driver.deadline());

        let pipes =
            [lines.input.as_ref().and_then(|it| it.interest(STDIN)), lines.output.interest()];
        let interests = driver.fds().map(Interest::Read).chain(pipes.into_iter().flatten());
        let ready = poller.wait(interests, cx.deadline)?;
        cx = Context::after_wait(&ready, driver)?;
        if let Some(status) = cx.status {
            return Ok(Ending::CutShort(status));
        }
        if let Some(input) = lines.input.as_mut().filter(|_| ready.has(STDIN)) {
            input.read_from(STDIN)?;
        }
    }
}

/// Writes the last lines, unless a signal comes first.
fn drain(poller: &mut Poller, lines: &mut Lines) -> io::Result<Option<Stop>> {
    while lines.flush()?.is_some()
        && let Some(interest) = lines.output.interest()
    {
        if let Some(stop) = poller.wait([interest], None)?.stop {
            return Ok(Some(stop));
        }
    }
    Ok(None)
}
