//! A missile's whole flight follows from where and when it was fired, so it is never "moved".

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{Pose, maze::Maze};
use crate::grid::Pos;

/// It starts in the cell ahead of `origin`, and flies on until the wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missile {
    pub origin: Pose,
    pub fired: Instant,
}

impl Missile {
    /// The time that it spends in each cell.
    pub const STEP: Duration = Duration::from_millis(200);
    /// How long after meeting the wall it still hits a rat that it passed. News can be late.
    const GRACE: Duration = Duration::from_secs(1);

    /// Where it is, or `None` once it has met the wall.
    pub fn pose(&self, maze: &Maze, now: Instant) -> Option<Pose> {
        self.visit_at(maze, now).map(|visit| Pose { pos: visit.pos, dir: self.origin.dir })
    }

    /// When it leaves the cell that it is in.
    pub fn next_step(&self, maze: &Maze, now: Instant) -> Option<Instant> {
        self.visit_at(maze, now).map(|visit| visit.until)
    }

    pub fn meets_wall(&self, maze: &Maze) -> Instant {
        self.visits(maze).last().map_or(self.fired, |visit| visit.until)
    }

    /// Whether it ended too long ago to be announced, or to hit anybody.
    pub fn has_expired(&self, maze: &Maze, now: Instant) -> bool {
        self.meets_wall(maze) + Self::GRACE <= now
    }

    /// Whether it has shared a cell with the rat, whichever of the two came second.
    ///
    /// Comparing whole visits, and not two positions now, means that neither late news of the
    /// missile nor an exchange of cells lets a rat slip through.
    pub fn has_touched(&self, maze: &Maze, trail: &Trail, now: Instant) -> bool {
        self.visits(maze).take_while(|missile| missile.from <= now).any(|missile| {
            trail.visits(now).any(|rat| {
                rat.pos == missile.pos && missile.from <= rat.until && rat.from < missile.until
            })
        })
    }

    fn visit_at(&self, maze: &Maze, now: Instant) -> Option<Visit> {
        self.visits(maze).find(|visit| now < visit.until)
    }

    fn visits(&self, maze: &Maze) -> impl Iterator<Item = Visit> {
        maze.corridor(self.origin).zip(0..).map(|(pos, steps)| {
            let from = self.fired + Self::STEP * steps;
            Visit { pos, from, until: from + Self::STEP }
        })
    }
}

#[derive(Clone, Copy, Debug)]
struct Visit {
    pos: Pos,
    from: Instant,
    until: Instant,
}

/// The cell that a rat is in, and those that it has just left.
#[derive(Debug)]
pub struct Trail {
    pos: Pos,
    since: Instant,
    earlier: VecDeque<Visit>,
}

impl Trail {
    /// How long after leaving a cell a rat can still learn that it was hit there.
    pub const MEMORY: Duration = Duration::from_secs(1);
    const MAX_CELLS: usize = 64;

    pub fn new(pos: Pos, now: Instant) -> Self {
        Self { pos, since: now, earlier: VecDeque::new() }
    }

    pub fn move_to(&mut self, pos: Pos, now: Instant) {
        if pos != self.pos {
            self.earlier.push_front(Visit { pos: self.pos, from: self.since, until: now });
            self.earlier.truncate(Self::MAX_CELLS);
            (self.pos, self.since) = (pos, now);
        }
    }

    /// Newest first.
    fn visits(&self, now: Instant) -> impl Iterator<Item = Visit> {
        let recent = self.earlier.iter().take_while(move |left| now <= left.until + Self::MEMORY);
        [Visit { pos: self.pos, from: self.since, until: now }].into_iter().chain(recent.copied())
    }
}
