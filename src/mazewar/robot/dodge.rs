//! Keeping out of the way of missiles, by a search over the next few turns.

use std::time::{Duration, Instant};

use super::memory::Sighting;
use crate::{
    grid::Pos,
    mazewar::rules::{self, Command, Maze, Missile, Pose, STEP_TIME, distance_in_view},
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
        let pose = Pose { pos: maze.corridor(shooter).next()?, ..shooter };
        Some(Self { pose, enters: (at, at) })
    }

    pub fn is_over(&self, maze: &Maze, now: Instant) -> bool {
        self.enters.1 + Missile::STEP * (maze.range(self.pose) as u32 + 1) <= now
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

/// A rat at the start of a turn. Turns are numbered from 0, which starts now.
#[derive(Clone, Copy, Debug)]
struct Turn {
    pose: Pose,
    number: u32,
    /// The first turn in which the top speed allows a step.
    can_step: u32,
}

pub struct Dodger<'a> {
    maze: &'a Maze,
    rats: &'a [Sighting],
    now: Instant,
    /// The time between turns. The search looks no more finely than half a step.
    pub interval: Duration,
    start: Turn,
    /// For each cell, a bit for each turn in which a missile can be there. Empty if none can.
    dangers: Vec<u128>,
}

impl<'a> Dodger<'a> {
    /// For a rat in this pose that has a turn now and then one each `interval`.
    pub fn new(
        maze: &'a Maze,
        rats: &'a [Sighting],
        (pose, can_step): (Pose, Instant),
        (now, interval): (Instant, Duration),
    ) -> Self {
        let interval = interval.max(STEP_TIME / 2);
        let start = Turn { pose, number: 0, can_step: turns(nanos(can_step - now), interval) };
        Self { maze, rats, now, interval, start, dangers: Vec::new() }
    }

    /// The wish if the rat can still get out of every threat's way afterwards, or else the first
    /// move of an escape. `None` if there is no escape.
    pub fn safe_move(
        &mut self,
        wish: Option<Command>,
        threats: impl Iterator<Item = Threat>,
    ) -> Option<Option<Command>> {
        self.dangers.clear();
        threats.for_each(|threat| self.mark(threat));
        let is_safe = self.after(self.start, wish).is_some_and(|next| self.escape(next).is_some());
        if is_safe { Some(wish) } else { self.escape(self.start) }
    }

    fn mark(&mut self, Threat { pose, enters: (earliest, latest) }: Threat) {
        self.dangers.resize(Maze::SIZE.area(), 0);
        // In nanoseconds from now, which are much quicker to work with than an `Instant`.
        let offset = |time: Instant| nanos(time - self.now) - nanos(self.now - time);
        let (enters, leaves) = (offset(earliest), offset(latest + Missile::STEP));
        // The bits of the turns that have begun before this time.
        let begun = |time| (1 << turns(time, self.interval)) - 1_u128;
        for steps in 0..=self.maze.range(pose) {
            let flight = nanos(Missile::STEP) * steps as i64;
            let bits = begun(leaves + flight) & !(begun(enters + flight) >> 1);
            self.dangers[Maze::SIZE.index(pose.ahead(steps))] |= bits;
        }
    }

    /// The first move of the quickest way to a cell that no missile will reach, if there is one.
    fn escape(&self, start: Turn) -> Option<Option<Command>> {
        use Command::{Back, Forward, Left, Right};
        // Each with the first move of the way to it.
        let mut states = vec![(start, None)];
        let mut visited = 0;
        while let Some(&(turn, first)) = states.get(visited).filter(|_| states.len() < MAX_STATES) {
            if self.dangers_from(turn) == 0 {
                return Some(first.flatten());
            }
            for command in [Some(Forward), Some(Back), Some(Left), Some(Right), None] {
                // A state is no use if another has the same turn and pose, and can step as soon.
                let is_new = |next: &Turn| {
                    let mut rivals =
                        states.iter().rev().take_while(|it| it.0.number == next.number);
                    rivals.all(|(it, _)| it.pose != next.pose || it.can_step > next.can_step)
                };
                if let Some(next) = self.after(turn, command).filter(is_new) {
                    states.push((next, first.or(Some(command))));
                }
            }
            visited += 1;
        }
        None
    }

    /// The next turn, unless the rat is hit before then or cannot do this.
    fn after(&self, turn: Turn, command: Option<Command>) -> Option<Turn> {
        let is_taken = |pos| self.rats.iter().any(|rat| rat.pose.pos == pos);
        let pose = command.map_or(turn.pose, |it| rules::moved(self.maze, turn.pose, it, is_taken));
        let (number, is_step) = (turn.number + 1, command.is_some_and(Command::is_step));
        let can_step = match is_step {
            true if turn.number < turn.can_step || pose == turn.pose => return None,
            true if self.interval < STEP_TIME => number + 1,
            _ => number.max(turn.can_step),
        };
        (self.dangers_from(Turn { pose, ..turn }) & 1 == 0).then_some(Turn {
            pose,
            number,
            can_step,
        })
    }

    /// The bits of its cell, from this turn on.
    fn dangers_from(&self, turn: Turn) -> u128 {
        self.dangers.get(Maze::SIZE.index(turn.pose.pos)).map_or(0, |bits| bits >> turn.number)
    }
}

/// Rounded up. A missile flies for 6.2 s at most, so no threat lasts for as many as there are bits.
fn turns(time: i64, interval: Duration) -> u32 {
    (time.max(0) as u64).div_ceil(nanos(interval) as u64) as u32
}

fn nanos(time: Duration) -> i64 {
    time.as_nanos() as i64
}
