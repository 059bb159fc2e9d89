//! The part of a view that a robot is given, so that it cannot cheat.

use std::time::Duration;

use crate::mazewar::rules::{Id, Pose};

/// No more than a program in the arena is told, and much quicker to build than a whole view.
#[derive(Clone, Debug)]
pub struct Perception {
    pub me: Pose,
    /// Where it looks from, which is not where the rat is during a peek.
    pub eye: Pose,
    pub reload: Duration,
    pub step_delay: Duration,
    /// The rats straight ahead of the eye.
    pub rats: Vec<SeenRat>,
    /// The enemies' missiles straight ahead of the eye.
    pub missiles: Vec<Pose>,
    /// From the scores: how many rats it has tagged, how many others play, and their shots so far.
    pub tags: u32,
    pub others: usize,
    pub shots_by_others: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct SeenRat {
    pub id: Id,
    pub pose: Pose,
    pub is_enemy: bool,
}
