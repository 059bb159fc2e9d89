//! One game of a solution's: its processes, the keys typed at them, and what the segment then holds.

mod launching;
mod playing;

use std::{collections::BTreeSet, ffi::OsString, fmt::Display};

use super::{
    maps::{self, Shape},
    memory::{Location, Memory},
    screen,
    watching::Watch,
};
use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    grid::{Dir, Grid, Pos},
    mazecheck::{
        check::{Failure, Outcome, Unmet},
        trial::{Program, Trial},
        waiting,
    },
};

/// The facts that hold the words which start the first process, and the others.
pub const FIRST_COMMAND: &str = "first command";
pub const LATER_COMMAND: &str = "later command";
/// The fact that holds the names of the semaphore and of the segment, if there is one of each.
pub const NAMES: &str = "names";
pub const GOLD: u8 = G_GOLD | G_FOOL;
const DEADLOCK: &str = "It waits for a semaphore that nobody posts. See rule 18.";
const CAUSE_OF_A_CRASH: &str =
    "An index or a pointer is out of bounds, or a call failed and was not checked.";

pub struct Player {
    pub program: Program,
    /// Its bit in the map, once it has been seen there.
    pub bit: u8,
    /// The number that it should get, which stands for `{player}`.
    number: usize,
    pub was_told_its_number: bool,
    /// Its screen before the last key.
    earlier_screen: Vec<String>,
}

/// Its methods name a player by the index of its process, from 0. The report counts from 1.
pub struct Session<'trial> {
    pub trial: &'trial Trial,
    pub grid: Grid,
    pub map_files: BTreeSet<OsString>,
    pub players: Vec<Player>,
    pub memory: Memory,
    pub location: Option<Location>,
    /// The misuse of the semaphore that this check looks out for.
    pub watch: Option<Watch>,
    pub has_seen_misuse: bool,
    pub is_tracing_refused: bool,
}

impl<'trial> Session<'trial> {
    /// Writes the map, and starts nothing.
    pub fn new(trial: &'trial Trial, gold: usize, shape: Shape) -> Outcome<Self> {
        let grid = shape.grid(trial.attempt);
        let map_files = maps::write(trial, gold, &grid)?;
        let size = format!("{} rows and {} columns", grid.size().height, grid.size().width);
        trial.step(format!("Wrote a map of {size}, with {gold} on its first line."));
        let (players, memory, location, watch, has_seen_misuse, is_tracing_refused) =
            Default::default();
        Ok(Self {
            trial,
            grid,
            map_files,
            players,
            memory,
            location,
            watch,
            has_seen_misuse,
            is_tracing_refused,
        })
    }

    /// A game whose first process shows a board, whether or not its player is on the map.
    pub fn with_board(trial: &'trial Trial, gold: usize, shape: Shape) -> Outcome<Self> {
        let mut session = Self::new(trial, gold, shape)?;
        session.launch().and_then(|who| session.require_a_board(who)).map(|()| session)
    }

    /// A game with so many players on the map.
    pub fn open(trial: &'trial Trial, gold: usize, shape: Shape, players: usize) -> Outcome<Self> {
        let mut session = Self::new(trial, gold, shape)?;
        session.join_several(players).map(|()| session)
    }

    pub fn program(&self, who: usize) -> &Program {
        &self.players[who].program
    }

    pub fn has_ended(&self, who: usize) -> bool {
        self.program(who).status().is_some()
    }

    /// The map in the segment. It is all zeroes before the first process has made one.
    pub fn cells(&self) -> Vec<u8> {
        let blank = || vec![0; self.grid.size().area()];
        self.location.map_or_else(blank, |at| self.memory.cells(at, &self.grid))
    }

    pub fn find(&self, bits: u8) -> Vec<Pos> {
        let cells = self.grid.size().positions().zip(self.cells());
        cells.filter(|(_, cell)| cell & bits != 0).map(|(pos, _)| pos).collect()
    }

    pub fn position(&self, who: usize) -> Outcome<Pos> {
        match self.find(self.players[who].bit)[..] {
            [pos] => Ok(pos),
            ref all => {
                let expected = format!("The player of process {} is in one cell.", who + 1);
                Err(self.fail(who, expected, format!("Its bit is in {} cells.", all.len()), ""))
            }
        }
    }

    /// Whether a condition holds now, or comes to hold while the processes go on.
    pub fn soon(&self, condition: impl Fn() -> bool) -> bool {
        condition() || waiting::until(condition)
    }

    /// Fails unless the map comes to be as expected, but for the bits that are `free` in each cell.
    pub fn expect_map(
        &self,
        who: usize,
        expected: &[u8],
        free: impl Fn(Pos) -> u8,
        expectation: &str,
        cause: &str,
    ) -> Outcome {
        let differences = || {
            let cells = self.grid.size().positions().zip(self.cells()).zip(expected);
            let wrong = cells.filter(|&((pos, cell), wanted)| (cell ^ wanted) & !free(pos) != 0);
            Vec::from_iter(wrong.take(3).map(|((pos, cell), &wanted)| {
                let (place, cell, wanted) = (place(pos), contents(cell), contents(wanted));
                format!("The cell at {place} holds {cell}, and should hold {wanted}.")
            }))
        };
        match self.soon(|| differences().is_empty()) {
            true => Ok(()),
            false => Err(self.fail(who, expectation, differences().join(" "), cause)),
        }
    }

    /// Fails unless the condition `is_met`.
    pub fn require(
        &self,
        is_met: bool,
        who: usize,
        [expected, happened, cause]: [&str; 3],
    ) -> Outcome {
        if is_met { Ok(()) } else { Err(self.fail(who, expected, happened, cause)) }
    }

    /// A failure of the check's own rule, unless a semaphore that was never posted is to blame.
    pub fn fail(
        &self,
        who: usize,
        expected: impl Display,
        happened: impl Display,
        cause: &str,
    ) -> Unmet {
        if self.memory.is_taken() && self.memory.has_waiters() && !self.has_ended(who) {
            return Unmet::NotJudged(DEADLOCK.into());
        }
        let cause = if self.program(who).crash().is_some() { CAUSE_OF_A_CRASH } else { cause };
        self.illustrate(who, Failure::new(expected, happened, cause))
    }

    /// Adds a process's screen and last words, and the map in the segment.
    pub fn illustrate(&self, who: usize, mut failure: Failure) -> Unmet {
        let (now, earlier) = (self.program(who).lines(), self.players[who].earlier_screen.clone());
        let pictures =
            [("", now), (", before the last key", earlier)].map(|it| (it.0, screen::picture(it.1)));
        if let Some((when, picture)) = pictures.into_iter().find(|it| !it.1.is_empty()) {
            failure = failure.showing(format!("The screen of process {}{when}", who + 1), picture);
        }
        if self.location.is_some_and(|it| it.wall == G_WALL) {
            let marks = Vec::from_iter(self.cells().into_iter().map(mark));
            let rows =
                marks.chunks(self.grid.size().width).map(|row| String::from_iter(row) + "\n");
            let title = "The map in the segment (G real gold, F fool's gold, + several bits)";
            failure = failure.showing(title, String::from_iter(rows));
        }
        self.program(who).explain(failure).into()
    }
}

pub fn key(dir: Dir) -> char {
    ['k', 'l', 'j', 'h'][dir as usize]
}

pub fn place(pos: Pos) -> String {
    format!("row {}, column {}", pos.y, pos.x)
}

/// A cell's bits by their names in goldchase.h.
pub fn contents(cell: u8) -> String {
    let names = ["G_PLR0", "G_PLR1", "G_PLR2", "G_PLR3", "G_PLR4", "G_WALL", "G_GOLD", "G_FOOL"];
    let names = Vec::from_iter((0..8).filter(|bit| cell >> bit & 1 == 1).map(|bit| names[bit]));
    if names.is_empty() { "nothing".into() } else { names.join(" | ") }
}

pub fn mark(cell: u8) -> char {
    match cell.count_ones() {
        0 => ' ',
        1 => b"12345*GF"[cell.trailing_zeros() as usize].into(),
        _ => '+',
    }
}
