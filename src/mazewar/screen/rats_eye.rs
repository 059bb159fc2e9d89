//! The rat's eye view: the corridor ahead and whatever is in it.

use super::{
    frame::{self, Frame},
    picture::{Canvas, Material, Palette, Sprite, corridor},
    scene::Scene,
};
use crate::{
    grid::{Grid, Size},
    mazewar::world::Event,
    term::{self, Colour, Style},
};

/// How far from the middle of the corridor a rat stands when it has company, in cells.
const LANE: f32 = 0.24;

pub fn view(scene: &Scene, maze: &Grid, size: Size, palette: Palette) -> Frame {
    let mut canvas = Canvas::new(size);
    corridor::draw(&mut canvas, maze, scene.eye.pos, scene.eye.dir);
    draw_sprites(&mut canvas, &scene.sprites);
    if scene.sprites.iter().any(|&(_, sprite)| sprite == Sprite::Fireball) {
        draw_alarm(&mut canvas);
    }
    canvas.to_frame(palette)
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

/// A rim of fire, since a missile may be far off or behind a rat, and there is little time.
fn draw_alarm(canvas: &mut Canvas) {
    let size = canvas.size();
    let reddest = Material::Fire.shaded(usize::MAX);
    canvas.draw(|pixel| size.way_off(pixel).map(|_| reddest));
}

/// The news, for the middle of the view. Its rows are all of one width.
pub fn banner(news: &[Event], room: usize) -> Frame {
    let news: Vec<_> = news
        .iter()
        .filter(|it| matches!(it, Event::Tagged(_) | Event::TaggedBy(_)))
        .cloned()
        .collect();
    let width = news.iter().map(|event| term::width(&event.to_string()) + 2).max().unwrap_or(0);
    let line = |event: &Event| {
        // Standing out swaps ink and paper, and still shows on a terminal with no colours.
        let style = match event {
            Event::Tagged(_) => Style::new(Colour::GREEN, Colour::BLACK),
            _ => Style::new(Colour::RED, Colour::WHITE),
        };
        frame::row([(&*frame::fit(&format!(" {event}"), width.min(room)), style.standout())])
    };
    news.iter().map(line).collect()
}
