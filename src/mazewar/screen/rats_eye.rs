//! The rat's eye view: the corridor ahead and whatever is in it.

use std::cmp::Reverse;

use super::{
    frame::{self, Frame},
    picture::{Canvas, Coat, Heading, Material, Palette, Sprite, corridor},
};
use crate::{
    grid::{Pos, Size},
    mazewar::{
        maze::Maze,
        rules::{Pose, distance_in_view},
        world::{Event, World},
    },
    term::{self, Colour, Style},
};

pub fn view(maze: &Maze, world: &World, eye: Pose, size: Size, palette: Palette) -> Frame {
    let mut canvas = Canvas::new(size);
    corridor::draw(&mut canvas, maze, eye.pos, eye.dir);
    let sprites = sprites(maze, world, eye);
    for &(distance, sprite) in &sprites {
        sprite.draw(&mut canvas, distance);
    }
    if sprites.iter().any(|&(_, sprite)| sprite == Sprite::Fireball) {
        draw_alarm(&mut canvas);
    }
    canvas.to_frame(palette)
}

/// What is in view, each with its distance, in the order of drawing: farthest first.
fn sprites(maze: &Maze, world: &World, eye: Pose) -> Vec<(usize, Sprite)> {
    let heading = |pose: Pose| Heading::new(pose.dir, eye.dir);
    let rats = world
        .others
        .iter()
        .map(|rat| (rat.pose.pos, Sprite::Rat(heading(rat.pose), Coat::of(rat.name.as_str()))));
    let missiles = world.missiles.iter().map(|missile| {
        let is_threat = missile.owner != world.me.id && heading(missile.pose) == Heading::Towards;
        (missile.pose.pos, if is_threat { Sprite::Fireball } else { Sprite::Spark })
    });
    let mut in_view: Vec<_> = rats
        .chain(missiles)
        .filter_map(|(pos, sprite)| Some((distance_in_view(maze, eye, pos)?, sprite)))
        .collect();
    in_view.sort_by_key(|&(distance, _)| Reverse(distance));
    in_view
}

/// A rim of fire, since a missile may be far off or behind a rat, and there is little time.
fn draw_alarm(canvas: &mut Canvas) {
    let size = canvas.size();
    let rim = Material::Fire.shaded(usize::MAX);
    canvas.draw(|pixel: Pos| size.way_off(pixel).map(|_| rim));
}

/// The news, for the middle of the view. Its rows are all of one width.
pub fn banner(news: &[Event], room: usize) -> Frame {
    let width = news.iter().map(|event| term::width(&event.to_string()) + 2).max().unwrap_or(0);
    let line = |event: &Event| {
        // Standing out swaps ink and paper, and still shows on a terminal with no colours.
        let style = match event {
            Event::Tagged(_) => Style::new(Colour::GREEN, Colour::BLACK),
            Event::TaggedBy(_) => Style::new(Colour::RED, Colour::WHITE),
        };
        frame::row([(&*frame::fit(&format!(" {event}"), width.min(room)), style.standout())])
    };
    news.iter().map(line).collect()
}
