//! Rats and missiles. They are shapes, not bitmaps, so they suit any distance and any terminal.
//!
//! Each shape is a function from a point to its pixel, in units of the sprite's own radius.

use super::{
    canvas::Canvas,
    lens::{Lens, Point, depth_of},
    pixel::{Fur, Material, Pixel},
};
use crate::grid::Dir;

/// No part of a sprite is more than so many radii from its middle, across or down.
const EXTENT: f32 = 1.75;

/// Which way something points, as the viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Towards,
    Away,
    Left,
    Right,
}

impl Heading {
    pub fn new(dir: Dir, viewer: Dir) -> Self {
        match dir {
            _ if dir == viewer => Self::Away,
            _ if dir == viewer.turned_left() => Self::Left,
            _ if dir == viewer.turned_right() => Self::Right,
            _ => Self::Towards,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sprite {
    /// The eyeball of the first Mazewar, with a rat's ears and tail.
    Rat(Heading, Fur),
    /// A missile that is coming this way.
    Fireball,
    /// Any other missile.
    Spark,
}

impl Sprite {
    pub fn is_rat(self) -> bool {
        matches!(self, Self::Rat(..))
    }

    /// Draws the sprite in the cell so many steps ahead, so far to the right of that cell's middle.
    pub fn draw(self, canvas: &mut Canvas, distance: usize, aside: f32) {
        // The radius and the drop below eye level are in cells. The least radius, in pixels,
        // keeps a sprite readable from the far end of the longest corridor.
        let (radius, drop, least_radius) = match self {
            Self::Rat(..) => (0.29, 0.15, 2.0),
            Self::Fireball => (0.15, 0.3, 3.0),
            Self::Spark => (0.07, 0.3, 1.0),
        };
        let lens = Lens::new(canvas.size());
        let scale = lens.scale(depth_of(distance));
        let radius = (radius * scale.x.min(scale.y)).max(least_radius);
        // Whole numbers of pixels, so that a small sprite keeps its symmetry.
        let (aside, drop) = ((aside * scale.x).round(), (drop * scale.y).round());
        let span = |length: usize, offset: f32| {
            let middle = length as f32 / 2.0 + offset;
            (middle - EXTENT * radius) as usize..(middle + EXTENT * radius).ceil() as usize
        };
        let size = canvas.size();
        canvas.draw(span(size.width, aside), span(size.height, drop), |pixel| {
            let Point { x, y } = lens.offset(pixel);
            self.shape(Point { x: (x - aside) / radius, y: (y - drop) / radius })
        });
    }

    fn shape(self, at: Point) -> Option<Pixel> {
        match self {
            Self::Rat(heading, fur) => rat(at, heading, Material::Fur(fur)),
            Self::Fireball => star(at, 8.0, Material::Fire),
            Self::Spark => star(at, 4.0, Material::Spark),
        }
    }
}

fn rat(at: Point, heading: Heading, fur: Material) -> Option<Pixel> {
    // Drawn facing left, and mirrored to face right.
    let pose = if heading == Heading::Right { Point { x: -at.x, ..at } } else { at };
    let front = match heading {
        Heading::Towards => eye(pose, 0.0),
        Heading::Left | Heading::Right => eye(pose, -0.75),
        Heading::Away => tail(pose, Point { x: 0.0, y: 0.5 }),
    };
    if at.distance_to(0.0, 0.0) < 1.0 {
        return front.or(Some(fur.shaded(roundness(at))));
    }
    let behind = match heading {
        Heading::Towards => ear(Point { x: at.x.abs(), ..at }, 0.76, fur, Material::Skin),
        Heading::Away => front.or(ear(Point { x: at.x.abs(), ..at }, 0.76, fur, fur)),
        Heading::Left | Heading::Right => {
            ear(pose, 0.42, fur, Material::Skin).or(tail(pose, Point { x: 0.7, y: 0.45 }))
        }
    };
    behind.or(shadow(at))
}

/// The shade of a ball that is lit from the upper left.
fn roundness(at: Point) -> u8 {
    if at.distance_to(-0.35, -0.4) < 0.4 {
        0
    } else if at.distance_to(-0.2, -0.25) < 1.0 {
        1
    } else {
        2
    }
}

fn eye(at: Point, middle: f32) -> Option<Pixel> {
    // The glint is too small to hit a pixel of a distant rat, where it would hide the pupil.
    let is_glint = at.distance_to(middle - 0.09, -0.09) < 0.07;
    match at.distance_to(middle, 0.0) {
        _ if is_glint => Some(Material::Eye.shaded(0)),
        ..0.355 => Some(Material::Pupil.shaded(1)),
        ..0.52 => Some(Material::Pupil.shaded(0)),
        ..0.84 => Some(Material::Eye.shaded(roundness(at))),
        _ => None,
    }
}

/// An ear on top of the head, so far to the right of its middle.
fn ear(at: Point, x: f32, rim: Material, inside: Material) -> Option<Pixel> {
    let y = -(1.15_f32.powi(2) - x * x).sqrt();
    match at.distance_to(x, y) {
        ..0.26 => Some(inside.shaded(1)),
        ..0.45 => Some(rim.shaded(1)),
        _ => None,
    }
}

/// A tail that dips from its root and curls up to the right.
fn tail(at: Point, root: Point) -> Option<Pixel> {
    let is_on_curl = (0.3..0.48).contains(&at.distance_to(root.x + 0.39, root.y));
    (is_on_curl && at.y > root.y - 0.1).then_some(Material::Skin.shaded(0))
}

fn shadow(at: Point) -> Option<Pixel> {
    let flattened = Point { x: at.x, y: 4.5 * (at.y - 1.05) };
    (flattened.distance_to(0.0, 0.0) < 0.95).then_some(Material::Shadow.shaded(0))
}

/// Brightest in the middle.
fn star(at: Point, rays: f32, material: Material) -> Option<Pixel> {
    let outline = 1.0 + 0.25 * (rays * at.y.atan2(at.x)).cos();
    let reach = at.distance_to(0.0, 0.0) / outline;
    (reach < 1.0).then(|| material.shaded((5.0 * reach) as u8))
}
