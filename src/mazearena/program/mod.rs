//! One game's conversation with somebody's program.

mod forfeit;
mod pipes;

use std::{
    cell::{RefCell, RefMut},
    collections::VecDeque,
    fmt::Display,
    io::{self, Write},
    process::Command,
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use forfeit::MAX_SURPLUS_LINES;
pub use forfeit::{Cause, Forfeit};
use pipes::Pipes;

use super::heat::HeatSettings;
use crate::{
    class::{Submission, log::Log},
    confinement::{ProcessTree, ProgramClock, Sandbox, TimeLimit, plain_command, shell},
    plain_text::printable,
};

/// For reading the last lines of a game and exiting.
const EXIT_LIMIT: TimeLimit =
    TimeLimit { processor: Duration::from_millis(250), blocked: Duration::from_secs(1) };
const ERROR_LINES_KEPT: usize = 40;

/// What a program did, besides playing.
#[derive(Default)]
pub struct Conduct {
    pub forfeit: Option<Forfeit>,
    pub answers: usize,
    /// The answers that were no command, and the first of them.
    pub bad_lines: usize,
    pub first_bad_line: Option<String>,
    pub log: Option<Log>,
}

impl Conduct {
    /// False if it ended before its first command, as when its file is missing.
    pub fn has_started(&self) -> bool {
        let has_ended = |it: &Forfeit| matches!(it.cause, Cause::Exited(_) | Cause::Signalled(_));
        self.answers > 0 || !self.forfeit.as_ref().is_some_and(has_ended)
    }
}

pub struct Program<'heat> {
    name: &'heat str,
    sandbox: &'heat Sandbox,
    /// Those of all the game's programs, so that it can pause its rivals.
    processes: &'heat RefCell<Vec<ProcessTree>>,
    /// Which of them is its own.
    index: usize,
    settings: HeatSettings<'heat>,
    pipes: Pipes,
    lines_told: usize,
    lines_taken: usize,
    error_tail: VecDeque<String>,
    forfeit: Option<Cause>,
    conduct: Conduct,
}

impl<'heat> Program<'heat> {
    pub fn start(
        name: &'heat str,
        Submission { folder, command, sandbox }: &'heat Submission,
        processes: &'heat RefCell<Vec<ProcessTree>>,
        settings: HeatSettings<'heat>,
    ) -> io::Result<Self> {
        let start = |mut command: Command| {
            let pipes = Pipes::connect(command.current_dir(folder))?;
            sandbox.start(command).map(|process| (pipes, process))
        };
        // A shell makes a start a fifth dearer. If the program cannot be run, it says why.
        let started = plain_command(command).and_then(|plain| start(plain).ok());
        let (pipes, process) = started.map_or_else(|| start(shell(command)), Ok)?;
        processes.borrow_mut().push(process);
        Ok(Self {
            name,
            sandbox,
            processes,
            index: processes.borrow().len() - 1,
            settings,
            pipes,
            lines_told: 0,
            lines_taken: 0,
            error_tail: VecDeque::new(),
            forfeit: None,
            conduct: Conduct { log: settings.log_bytes.map(Log::new), ..Conduct::default() },
        })
    }

    /// Queues a line. All that a turn brings goes out in one write.
    pub fn tell(&mut self, line: impl Display) {
        if self.forfeit.is_none() {
            self.lines_told += 1;
            writeln!(self.pipes.unsent, "{line}").expect("a vector takes anything");
            self.log('<', line);
        }
    }

    /// Sends what it has been told, and waits for its next line that `counts`. `None` once it has
    /// left the game.
    pub fn ask(&mut self, counts: fn(&str) -> bool) -> Option<String> {
        if self.forfeit.is_some() || self.conduct.answers == self.settings.max_turns {
            return None;
        }
        let answer = self.take_turn(counts).map_err(|cause| self.give_up(cause)).ok()?;
        self.conduct.answers += 1;
        Some(answer)
    }

    /// Notes a line that was no command, and so cost it a turn.
    pub fn note_bad_line(&mut self, line: &str) {
        self.conduct.bad_lines += 1;
        self.conduct.first_bad_line.get_or_insert_with(|| line.into());
    }

    /// Makes it forfeit, and ends it at once, so that it slows nobody else.
    pub fn give_up(&mut self, cause: Cause) {
        if matches!(cause, Cause::Closed) {
            // A dying program closes its output first. Waiting gets us its exit status.
            self.await_exit(|it| !matches!(it.process().try_wait(), Ok(None)));
        }
        self.forfeit = Some(match (cause, self.process().kill()) {
            (Cause::Closed, Ok(status)) => Cause::of_ending(status),
            (cause, _) => cause,
        });
    }

    /// Sends the game's last lines. Do this for every program first, so that they exit together.
    pub fn end_input(&mut self) {
        self.process().set_paused(false);
        self.pipes.send_and_close();
    }

    pub fn finish(mut self) -> Conduct {
        if self.forfeit.is_none() {
            self.await_exit(|it| it.pipes.have_ended());
        }
        let status = self.process().kill().ok();
        // The second read finds the end, which completes a last line that has no newline.
        for _ in 0..2 {
            self.pipes.read_errors();
        }
        self.take_errors();
        let forfeit = self.forfeit.map(|cause| {
            let error_tail = Vec::from(self.error_tail).join("\n");
            Forfeit { cause, hint: self.sandbox.hint(status, &error_tail), error_tail }
        });
        Conduct { forfeit, ..self.conduct }
    }

    fn take_turn(&mut self, counts: fn(&str) -> bool) -> Result<String, Cause> {
        self.process().set_paused(false);
        let limit = self.settings.time_limit.unwrap_or(TimeLimit::NONE);
        let mut clock = match self.conduct.answers {
            0 => ProgramClock::from_start(limit.for_first_turn(), Instant::now()),
            _ => ProgramClock::new(limit, Instant::now()),
        };
        let mut answer = self.next_answer(counts)?;
        while answer.is_none() {
            self.wait(clock.next_reading())?;
            answer = self.next_answer(counts)?;
            let now = Instant::now();
            let is_due =
                if answer.is_some() { clock.is_counting() } else { now >= clock.next_reading() };
            if is_due {
                clock.read(now, || self.process().usage());
                if answer.is_none() {
                    // We may have been suspended since we last looked.
                    answer = self.next_answer(counts)?;
                    self.pause_rivals();
                }
                clock.verdict(answer.is_some())?;
            }
        }
        Ok(answer.unwrap_or_default())
    }

    /// Never waits. It reads straight after writing, since a program on our core has often answered.
    fn next_answer(&mut self, counts: fn(&str) -> bool) -> Result<Option<String>, Cause> {
        self.pipes.send();
        if self.pipes.output_lines.waiting() == 0 {
            self.pipes.read_output();
        }
        if self.is_flooding() {
            return Err(Cause::Flood);
        }
        while self.pipes.unsent.is_empty()
            && let Some(line) = self.pipes.output_lines.next_line()
        {
            self.lines_taken += 1;
            let line = line.map_err(|_| Cause::LongLine)?;
            if self.conduct.log.is_some() || self.settings.shows_errors {
                // What it printed on the way to this line goes before it.
                self.pipes.read_errors();
                self.take_errors();
                self.log('>', &line);
            }
            if counts(&line) {
                return Ok(Some(line));
            }
        }
        if self.pipes.output_lines.is_exhausted() { Err(Cause::Closed) } else { Ok(None) }
    }

    fn is_flooding(&self) -> bool {
        self.lines_taken + self.pipes.output_lines.waiting() > self.lines_told + MAX_SURPLUS_LINES
    }

    /// Pauses each until its own turn, so that it can neither think for free nor slow this program.
    /// Pausing costs more than a quick turn does, so it is done only in a slow one.
    fn pause_rivals(&self) {
        for (index, process) in self.processes.borrow_mut().iter_mut().enumerate() {
            process.set_paused(index != self.index && self.settings.time_limit.is_some());
        }
    }

    fn wait(&mut self, deadline: Instant) -> Result<(), Cause> {
        self.pipes.wait(deadline);
        self.take_errors();
        if self.settings.is_stopped.load(Relaxed) { Err(Cause::Stopped) } else { Ok(()) }
    }

    /// Gives it a little time. It loses nothing by overrunning that, since its game is over.
    fn await_exit(&mut self, has_exited: fn(&Self) -> bool) {
        let mut clock = ProgramClock::new(EXIT_LIMIT, Instant::now());
        while !has_exited(self) && !self.is_flooding() && clock.check(&self.process()).is_ok() {
            self.pipes.send_and_close();
            if self.wait(clock.next_reading()).is_err() {
                return;
            }
        }
    }

    fn take_errors(&mut self) {
        while let Some(line) = self.pipes.error_lines.next_line() {
            let line = line.map_or_else(|why| format!("[{why}]"), |it| it.replace('\t', "    "));
            self.log('!', &line);
            if self.settings.shows_errors {
                let _ = writeln!(io::stderr(), "{}", printable(&format!("{}| {line}", self.name)));
            }
            if self.error_tail.len() == ERROR_LINES_KEPT {
                self.error_tail.pop_front();
            }
            self.error_tail.push_back(line);
        }
    }

    fn process(&self) -> RefMut<'heat, ProcessTree> {
        RefMut::map(self.processes.borrow_mut(), |all| &mut all[self.index])
    }

    /// The mark says which stream the line came through.
    fn log(&mut self, mark: char, line: impl Display) {
        if let Some(log) = &mut self.conduct.log {
            log.add(&format!("{mark} {line}"));
        }
    }
}
