//! The rat's eye view: the corridor ahead and whatever is in it.

use super::sight::Sight;
use crate::{
    grid::{Grid, Size},
    mazewar::picture::{Canvas, Graphics, Material, Sprite, corridor},
    ui::frame::Frame,
};

/// How far from the middle of the corridor a rat stands when it has company, in cells.
const LANE: f32 = 0.24;

/// It costs far more to draw than any other view, so the latest picture is kept.
#[derive(Debug, Default)]
pub struct RatsEye {
    size: Size,
    sight: Option<Sight>,
    frame: Frame,
}

impl RatsEye {
    /// The maze and the graphics must be the same in every call.
    pub fn view(&mut self, sight: &Sight, maze: &Grid, size: Size, graphics: Graphics) -> &Frame {
        if size != self.size {
            *self = Self { size, ..Self::default() };
        }
        if self.sight.as_ref() != Some(sight) {
            let mut canvas = Canvas::new(size);
            corridor::draw(&mut canvas, maze, sight.eye.pos, sight.eye.dir);
            draw_sprites(&mut canvas, &sight.sprites);
            if sight.sprites.iter().any(|&(_, sprite)| sprite == Sprite::Fireball) {
                draw_red_rim(&mut canvas);
            }
            graphics.update(&mut self.frame, &canvas);
            self.sight = Some(sight.clone());
        }
        &self.frame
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
