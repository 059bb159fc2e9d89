//! Keeping out of the way of missiles, by a search over the next few turns.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::{
    grid::Pos,
    mazewar::rules::{self, Command, Missile, Pose, STEP_TIME, distance_in_view, maze::Maze},
};

/// The most states that one search visits. A corridor of any length takes fewer.
const MAX_STATES: usize = 400;

/// A missile in a known cell. A glance does not tell how long it has been there, so the times at
/// which it reaches the cells ahead have a margin.
#[derive(Clone, Copy, Debug)]
pub struct Threat {
    pose: Pose,
    /// The earliest and the latest time at which it enters that cell.
    enters: (Instant, Instant),
}

impl Threat {
    pub fn seen(pose: Pose, now: Instant) -> Self {
        Self { pose, enters: (now - Missile::STEP + Duration::from_millis(1), now) }
    }

    /// The missile that a rat in this pose would fire at this time, unless it faces a wall.
    pub fn fired(maze: &Maze, shooter: Pose, at: Instant) -> Option<Self> {
        Some(Self {
            pose: Pose { pos: maze.corridor(shooter).next()?, ..shooter },
            enters: (at, at),
        })
    }

    pub fn is_over(&self, maze: &Maze, now: Instant) -> bool {
        self.enters.1 + Missile::STEP * (maze.corridor(self.pose).count() as u32 + 1) <= now
    }

    /// Whether a missile that is seen now can be this one.
    pub fn explains(&self, maze: &Maze, seen: Pose, now: Instant) -> bool {
        seen.dir == self.pose.dir && self.hits(maze, seen.pos, now, now)
    }

    /// Whether it can hit a rat that is in a cell between these times.
    pub fn hits(&self, maze: &Maze, pos: Pos, from: Instant, until: Instant) -> bool {
        let ahead = || distance_in_view(maze, self.pose, pos);
        let Some(steps) = (pos == self.pose.pos).then_some(0).or_else(ahead) else { return false };
        let flight = Missile::STEP * steps as u32;
        self.enters.0 + flight <= until && from < self.enters.1 + flight + Missile::STEP
    }
}

/// A rat at the start of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub pose: Pose,
    pub time: Instant,
    /// When the top speed allows its next step.
    pub can_step: Instant,
}

pub struct Dodger<'world> {
    pub maze: &'world Maze,
    pub threats: Vec<Threat>,
    /// The cells that other rats are in.
    pub taken: Vec<Pos>,
    /// The time between turns.
    pub interval: Duration,
}

impl Dodger<'_> {
    /// Whether a rat that does this now can still get out of every missile's way.
    pub fn allows(&self, turn: Turn, command: Option<Command>) -> bool {
        self.after(turn, command).is_some_and(|next| self.escape(next).is_some())
    }

    /// The first move of the quickest way to a cell that no missile will reach, if there is one.
    pub fn escape(&self, start: Turn) -> Option<Option<Command>> {
        use Command::{Back, Forward, Left, Right};
        let mut states = vec![start];
        let mut queue = VecDeque::from([(start, None)]);
        while let Some((turn, first)) = queue.pop_front().filter(|_| states.len() < MAX_STATES) {
            if !self.is_hit(turn.pose.pos, turn.time, Duration::from_secs(60)) {
                return Some(first.flatten());
            }
            for command in [Some(Forward), Some(Back), Some(Left), Some(Right), None] {
                // A state is no use if another has the same time and pose, and can step as soon.
                let is_new = |next: &Turn| {
                    let mut same_time = states.iter().rev().take_while(|it| it.time == next.time);
                    same_time.all(|it| it.pose != next.pose || it.can_step > next.can_step)
                };
                if let Some(next) = self.after(turn, command).filter(is_new) {
                    states.push(next);
                    queue.push_back((next, first.or(Some(command))));
                }
            }
        }
        None
    }

    /// The next turn, unless the rat is hit before then or cannot do this.
    fn after(&self, turn: Turn, command: Option<Command>) -> Option<Turn> {
        let moved = |it| rules::moved(self.maze, turn.pose, it, |pos| self.taken.contains(&pos));
        let (pose, time) = (command.map_or(turn.pose, moved), turn.time + self.interval);
        let is_step = command.is_some_and(Command::is_step);
        let is_possible = !is_step || (turn.can_step <= turn.time && pose != turn.pose);
        let can_step = time.max(if is_step { turn.time + STEP_TIME } else { turn.can_step });
        (is_possible && !self.is_hit(pose.pos, turn.time, self.interval)).then_some(Turn {
            pose,
            time,
            can_step,
        })
    }

    fn is_hit(&self, pos: Pos, from: Instant, stay: Duration) -> bool {
        self.threats.iter().any(|threat| threat.hits(self.maze, pos, from, from + stay))
    }
}
