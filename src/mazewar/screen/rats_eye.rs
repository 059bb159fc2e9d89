//! The rat's eye view: the corridor ahead and whatever is in it.

use std::cmp::Reverse;

use super::legend::Legend;
use crate::{
    grid::{Grid, Size},
    mazewar::{
        picture::{Canvas, Graphics, Heading, Material, Sprite, corridor},
        rules::{Maze, Pose, distance_in_view},
        view::View,
    },
    ui::frame::Frame,
};

/// How far from the middle of the corridor a rat stands when it has company, in cells.
const LANE: f32 = 0.24;

/// What no wall hides. The picture is drawn from this alone, so it cannot give a hidden rat away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sight {
    /// Where the player looks from, which is not where the rat is during a peek.
    pub eye: Pose,
    /// What is in view, each with its distance, farthest first.
    sprites: Vec<(usize, Sprite)>,
}

impl Sight {
    pub fn new(maze: &Maze, view: &View, eye: Pose, legend: &Legend) -> Self {
        let heading = |pose: Pose| Heading::new(pose.dir, eye.dir);
        let distance = |pose: Pose| distance_in_view(maze, eye, pose.pos);
        let rats = view.opponents().filter_map(|rat| {
            let distance = distance(rat.pose)?;
            Some((distance, Sprite::Rat(heading(rat.pose), legend.fur(rat.id, Some(rat.coat))?)))
        });
        let missiles = view.missiles.iter().filter_map(|missile| {
            let distance = distance(missile.pose)?;
            let is_threat =
                heading(missile.pose) == Heading::Towards && !view.is_on_my_side(missile.owner);
            Some((distance, if is_threat { Sprite::Fireball } else { Sprite::Spark }))
        });
        let mut sprites: Vec<_> = rats.chain(missiles).collect();
        sprites.sort_by_key(|&(distance, _)| Reverse(distance));
        Self { eye, sprites }
    }

    /// Changes the frame, which holds the last picture of this size or else nothing.
    pub fn draw(&self, frame: &mut Frame, maze: &Grid, size: Size, graphics: Graphics) {
        let mut canvas = Canvas::new(size);
        corridor::draw(&mut canvas, maze, self.eye.pos, self.eye.dir);
        draw_sprites(&mut canvas, &self.sprites);
        if self.sprites.iter().any(|&(_, sprite)| sprite == Sprite::Fireball) {
            draw_red_rim(&mut canvas);
        }
        graphics.update(frame, &canvas);
    }
}

/// A lone rat stands in the middle. Several take alternate sides, or the nearest would hide all.
fn draw_sprites(canvas: &mut Canvas, farthest_first: &[(usize, Sprite)]) {
    let rats = || farthest_first.iter().filter(|(_, sprite)| sprite.is_rat());
    for &(distance, sprite) in farthest_first {
        let aside = match rats().filter(|&&(other, _)| other < distance).count() {
            _ if !sprite.is_rat() || rats().count() == 1 => 0.0,
            nearer if nearer % 2 == 0 => -LANE,
            _ => LANE,
        };
        sprite.draw(canvas, distance, aside);
    }
}

/// Warns of a missile in view that is flying this way, which may be tiny or behind a rat.
fn draw_red_rim(canvas: &mut Canvas) {
    let Size { width, height } = canvas.size();
    let reddest = |_| Some(Material::Fire.shaded(u8::MAX));
    for y in [0, height.saturating_sub(1)] {
        canvas.draw(0..width, y..y + 1, reddest);
    }
    for x in [0, width.saturating_sub(1)] {
        canvas.draw(x..x + 1, 0..height, reddest);
    }
}
