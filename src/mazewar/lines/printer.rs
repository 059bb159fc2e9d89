//! Decides which lines `--headless` prints, so that no reader can hold up the game.

use std::{
    io,
    time::{Duration, Instant},
};

use super::json::Line;
use crate::{
    io::{Interest, LineWriter},
    mazewar::{rules::maze::Maze, view::World},
};

/// The results of commands are kept for the reader, up to this many bytes.
const MAX_BACKLOG: usize = 2 << 20;
/// A reader that takes nothing for this long has stopped, and commands no longer wait for it.
const STALLED_AFTER: Duration = Duration::from_secs(1);

pub struct Printer {
    output: LineWriter,
    /// How many commands have been applied.
    commands: u64,
    last_line: Line,
    last_written: Instant,
}

impl Printer {
    /// Prints the first line, which alone has the maze.
    pub fn start(world: World, maze: &Maze) -> io::Result<Self> {
        let mut output = LineWriter::default();
        output.print(&Line::new(&world, 0).with_maze(maze).to_json())?;
        Ok(Self {
            output,
            commands: 0,
            last_line: Line::new(&world, 0),
            last_written: Instant::now(),
        })
    }

    /// A reader that is behind misses the changes in between, and then gets the latest.
    pub fn show_change(&mut self, world: &World) -> io::Result<()> {
        self.flush()?;
        if self.output.is_drained() && self.last_line != Line::new(world, self.commands) {
            self.print(world)?;
        }
        Ok(())
    }

    /// Counts a command, and prints its result unless the backlog is full.
    pub fn show_result(&mut self, world: &World) -> io::Result<()> {
        self.commands += 1;
        if self.is_full() { Ok(()) } else { self.print(world) }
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
    pub fn finish(&mut self, world: &World) -> io::Result<Option<Interest<'static>>> {
        if self.last_line.commands != self.commands {
            self.print(world)?;
        }
        self.flush()?;
        Ok(self.interest())
    }

    fn is_full(&self) -> bool {
        self.output.backlog() >= MAX_BACKLOG
    }

    fn print(&mut self, world: &World) -> io::Result<()> {
        self.last_line = Line::new(world, self.commands);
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
