//! Decides which lines `--headless` prints, so that no reader can hold up the game.

use std::{
    io,
    time::{Duration, Instant},
};

use super::{json::Line, program::ProgramSeat};
use crate::{
    io::{Interest, LineWriter},
    mazewar::{rules::maze::Maze, view::View},
};

/// The results of commands are kept for the reader, up to this many bytes.
const MAX_BACKLOG: usize = 2 << 20;
/// A reader that takes nothing for this long has stopped, and commands no longer wait for it.
const STALLED_AFTER: Duration = Duration::from_secs(1);

pub struct Printer {
    output: LineWriter,
    pub program: ProgramSeat,
    maze: Maze,
    printed_commands: u64,
    last_line: Line,
    last_written: Instant,
}

impl Printer {
    /// Prints the first line, which alone has the maze.
    pub fn start(program: ProgramSeat, view: View, maze: &Maze) -> io::Result<Self> {
        let mut output = LineWriter::default();
        output.print(&program.line(maze, &view).with_maze(maze).to_json())?;
        Ok(Self {
            output,
            last_line: program.line(maze, &view),
            last_written: Instant::now(),
            program,
            maze: maze.clone(),
            printed_commands: 0,
        })
    }

    /// A reader that is behind misses the changes in between, and then gets the latest.
    pub fn show_change(&mut self, view: &View) -> io::Result<()> {
        self.flush()?;
        if self.output.is_drained() && self.last_line != self.program.line(&self.maze, view) {
            self.print(view)?;
        }
        Ok(())
    }

    /// Counts a command, and prints its result unless the backlog is full.
    pub fn show_result(&mut self, view: &View) -> io::Result<()> {
        if self.is_full() { Ok(()) } else { self.print(view) }
    }

    /// While the backlog is full but moving, commands wait, so that the reader misses no result.
    pub fn holds_commands_until(&self) -> Option<Instant> {
        Some(self.last_written + STALLED_AFTER)
            .filter(|&end| self.is_full() && Instant::now() < end)
    }

    pub fn interest(&self) -> Option<Interest<'static>> {
        self.output.interest()
    }

    /// Ends with the result of the last command. Returns what to wait for, until all is written.
    pub fn finish(&mut self, view: &View) -> io::Result<Option<Interest<'static>>> {
        if self.printed_commands != self.program.commands() {
            self.print(view)?;
        }
        self.flush()?;
        Ok(self.interest())
    }

    fn is_full(&self) -> bool {
        self.output.backlog() >= MAX_BACKLOG
    }

    fn print(&mut self, view: &View) -> io::Result<()> {
        self.last_line = self.program.line(&self.maze, view);
        self.printed_commands = self.program.commands();
        self.output.queue(&self.last_line.to_json());
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        let before = self.output.backlog();
        self.output.flush()?;
        if self.output.backlog() < before {
            self.last_written = Instant::now();
        }
        Ok(())
    }
}
