//! The rules of the game, as functions that say what would happen. They know of no network.

mod maze;
mod missile;
mod player;
mod schedule;
#[cfg(test)]
mod tests;

use std::time::Duration;

use rand::{Rng, seq::IteratorRandom};
use serde::{Deserialize, Serialize};

pub use self::{
    maze::{Maze, Pose, compass, from_compass},
    missile::{Missile, Trail},
    player::{Coat, Id, bot_name, is_bot_name},
    schedule::{MatchLength, MatchTerms, Phase, Schedule},
};
use crate::grid::Pos;
pub use crate::name::{BadName, Name};

/// The least time between two steps of a rat at the top speed, so that none overtakes a missile.
pub const STEP_TIME: Duration = Missile::STEP;

/// All that a rat can do. Peeking is not here, since it changes nothing: see [`peek`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Forward,
    Back,
    Left,
    Right,
    About,
    Fire,
}

impl Command {
    pub fn is_step(self) -> bool {
        matches!(self, Self::Forward | Self::Back)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
}

/// A side in a match that has teams. A missile passes through its owner's team-mates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Team {
    Red,
    Blue,
}

impl Team {
    /// In the order of their codes on the wire.
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub fn name(self) -> &'static str {
        ["red", "blue"][self as usize]
    }
}

/// The counts from which a score follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub shots: u32,
    pub tags: u32,
    pub tagged: u32,
}

impl Tally {
    pub fn score(self) -> i32 {
        let score = 11 * i64::from(self.tags) - 5 * i64::from(self.tagged) - i64::from(self.shots);
        score.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }

    /// The sum of the counts. They only grow, so of a player's two tallies the larger is the later.
    pub fn total(self) -> u64 {
        u64::from(self.shots) + u64::from(self.tags) + u64::from(self.tagged)
    }
}

/// A place in the standings takes a tag, and a score no lower than that of anybody who has none.
/// Each player is given as a score, and whether they have tagged.
pub fn earns_place(
    (score, has_tagged): (i64, bool),
    mut all: impl Iterator<Item = (i64, bool)>,
) -> bool {
    has_tagged && all.all(|(other, other_has_tagged)| other_has_tagged || other <= score)
}

/// Where a command leaves a rat. Walls and other rats block a step.
pub fn moved(maze: &Maze, pose: Pose, command: Command, is_taken: impl Fn(Pos) -> bool) -> Pose {
    let Pose { pos, dir } = pose;
    let step = |way| maze.step(pos, way).filter(|&to| !is_taken(to)).unwrap_or(pos);
    match command {
        Command::Forward => Pose { pos: step(dir), dir },
        Command::Back => Pose { pos: step(dir.reversed()), dir },
        Command::Left => Pose { pos, dir: dir.turned_left() },
        Command::Right => Pose { pos, dir: dir.turned_right() },
        Command::About => Pose { pos, dir: dir.reversed() },
        Command::Fire => pose,
    }
}

/// The viewpoint of a peek: one cell ahead, looking sideways. There is none through a wall.
pub fn peek(maze: &Maze, Pose { pos, dir }: Pose, side: Side) -> Option<Pose> {
    let sideways = match side {
        Side::Left => dir.turned_left(),
        Side::Right => dir.turned_right(),
    };
    Some(Pose { pos: maze.step(pos, dir)?, dir: sideways })
}

/// How many cells straight ahead `target` is, from 1 up, if no wall hides it.
#[inline]
pub fn distance_in_view(maze: &Maze, eye: Pose, target: Pos) -> Option<usize> {
    // Most targets are in neither the eye's row nor its column, which is quick to tell.
    if target.x != eye.pos.x && target.y != eye.pos.y {
        return None;
    }
    let distance = eye.pos.x.abs_diff(target.x) + eye.pos.y.abs_diff(target.y);
    (distance > 0 && distance <= maze.range(eye) && eye.ahead(distance) == target)
        .then_some(distance)
}

/// A random free cell, and a random direction that does not face a wall.
pub fn spawn(maze: &Maze, is_taken: impl Fn(Pos) -> bool, rng: &mut impl Rng) -> Option<Pose> {
    let pos = maze.spawn_cells().filter(|&pos| !is_taken(pos)).choose(rng)?;
    Some(Pose { pos, dir: maze.exits(pos).choose(rng)? })
}

/// Where a rat goes that must give up its cell: the shortest walk away, or else anywhere.
pub fn nearest_free(maze: &Maze, from: Pos, is_taken: impl Fn(Pos) -> bool) -> Option<Pos> {
    maze.reachable(from).chain(maze.floor()).find(|&pos| !is_taken(pos))
}
