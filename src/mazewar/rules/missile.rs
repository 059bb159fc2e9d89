//! A missile's whole flight follows from where and when it was fired, so it is never "moved".

use std::time::{Duration, Instant};

use super::{Maze, Pose, distance_in_view};
use crate::grid::{Dir, Pos};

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
        let (origin, steps) = (self.origin, self.steps(now));
        (steps < maze.range(origin)).then(|| Pose { pos: origin.ahead(steps + 1), ..origin })
    }

    /// When it leaves the cell that it is in.
    pub fn next_step(&self, maze: &Maze, now: Instant) -> Option<Instant> {
        self.pose(maze, now).map(|_| self.after_steps(self.steps(now) + 1))
    }

    /// The cell that it is in, and those that it has yet to reach.
    pub fn path(self, maze: &Maze, now: Instant) -> impl Iterator<Item = Pos> {
        maze.corridor(self.origin).skip(self.steps(now))
    }

    pub fn meets_wall(&self, maze: &Maze) -> Instant {
        self.after_steps(maze.range(self.origin))
    }

    /// Whether it ended too long ago to be announced, or to hit anybody.
    pub fn has_expired(&self, maze: &Maze, now: Instant) -> bool {
        self.meets_wall(maze) + Self::GRACE <= now
    }

    /// The row or the column along which it flies, as a bit like those of [`Trail::lanes`].
    pub fn lane(&self) -> u64 {
        let [column, row] = lanes(self.origin.pos);
        if matches!(self.origin.dir, Dir::Up | Dir::Down) { column } else { row }
    }

    /// Whether it has shared a cell with the rat, whichever of the two came second.
    ///
    /// Comparing whole visits, and not two positions now, means that neither late news of the
    /// missile nor an exchange of cells lets a rat slip through.
    pub fn has_touched(&self, maze: &Maze, trail: &Trail, now: Instant) -> bool {
        let mut until = now;
        for &(pos, from) in &trail.0 {
            if let Some(distance) = distance_in_view(maze, self.origin, pos)
                && self.after_steps(distance - 1) <= until
                && from < self.after_steps(distance)
            {
                return now <= until + Trail::MEMORY;
            }
            until = from;
        }
        false
    }

    /// How many cells it has left behind, if no wall were in its way.
    fn steps(&self, now: Instant) -> usize {
        (now - self.fired).as_millis() as usize / Self::STEP.as_millis() as usize
    }

    fn after_steps(&self, steps: usize) -> Instant {
        self.fired + Self::STEP * steps as u32
    }
}

/// The cell that a rat is in and then those that it has just left, each with its time of arrival.
#[derive(Debug)]
pub struct Trail(Vec<(Pos, Instant)>);

impl Trail {
    /// How long after leaving a cell a rat can still learn that it was hit there.
    pub const MEMORY: Duration = Duration::from_secs(1);
    const MAX_EARLIER_CELLS: usize = 64;

    pub fn new(pos: Pos, now: Instant) -> Self {
        Self(vec![(pos, now)])
    }

    /// A bit for each column and each row that it is in. A missile in any other cannot touch it.
    pub fn lanes(&self) -> u64 {
        self.0.iter().flat_map(|&(pos, _)| lanes(pos)).fold(0, |all, lane| all | lane)
    }

    pub fn move_to(&mut self, pos: Pos, now: Instant) {
        if pos != self.0[0].0 {
            self.0.insert(0, (pos, now));
            // Each recent arrival is also a recent departure, from the cell after it in the list.
            let departures = self.0.partition_point(|&(_, came)| now <= came + Self::MEMORY);
            self.0.truncate(1 + departures.min(Self::MAX_EARLIER_CELLS));
        }
    }
}

fn lanes(Pos { x, y }: Pos) -> [u64; 2] {
    [1 << x, 1 << (Maze::SIZE.width + y)]
}
