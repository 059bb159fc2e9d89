//! What a rat can see from where it looks: the world, less all that walls hide.

use std::cmp::Reverse;

use crate::mazewar::{
    picture::{Heading, Sprite},
    rules::{
        distance_in_view,
        maze::{Maze, Pose},
    },
    view::View,
};

/// The rat's eye view is drawn from this alone, so it cannot give a hidden rat away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sight {
    /// Where the player looks from, which is not where the rat is during a peek.
    pub eye: Pose,
    /// What is in view, each with its distance, farthest first.
    pub sprites: Vec<(usize, Sprite)>,
}

impl Sight {
    pub fn new(maze: &Maze, world: &View, eye: Pose) -> Self {
        let heading = |pose: Pose| Heading::new(pose.dir, eye.dir);
        let rats =
            world.opponents().map(|rat| (rat.pose.pos, Sprite::Rat(heading(rat.pose), rat.coat)));
        let missiles = world.missiles.iter().map(|missile| {
            let is_threat =
                missile.owner != world.my_rat().id && heading(missile.pose) == Heading::Towards;
            (missile.pose.pos, if is_threat { Sprite::Fireball } else { Sprite::Spark })
        });
        let mut sprites: Vec<_> = rats
            .chain(missiles)
            .filter_map(|(pos, sprite)| Some((distance_in_view(maze, eye, pos)?, sprite)))
            .collect();
        sprites.sort_by_key(|&(distance, _)| Reverse(distance));
        Self { eye, sprites }
    }
}
