//! One-point perspective. Lengths are in cells, and the corridor is one cell wide and high.

use std::cmp::Ordering;

use crate::grid::{Pos, Size};

/// How far behind the front edge of its cell the eye sits. Standing well back, as with a long
/// lens, leaves distant rats and openings a few pixels each.
pub const SETBACK: f32 = 2.0;

/// The share of the picture inside that front edge. The rest shows what is beside the rat.
const FRAMING: f32 = 0.78;

/// An offset from the line of sight, rightwards and downwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn distance_to(self, x: f32, y: f32) -> f32 {
        // `hypot` is several times slower, and nothing here is large enough to overflow.
        ((self.x - x).powi(2) + (self.y - y).powi(2)).sqrt()
    }
}

#[derive(Clone, Copy)]
pub struct Lens {
    size: Size,
}

impl Lens {
    pub fn new(size: Size) -> Self {
        Self { size }
    }

    /// The pixels that one cell spans, across and down, at this depth.
    pub fn scale(self, depth: f32) -> Point {
        let share = FRAMING * SETBACK / depth;
        Point { x: share * self.size.width as f32, y: share * self.size.height as f32 }
    }

    /// From the middle of the picture to the middle of a pixel, in pixels.
    pub fn offset(self, pixel: Pos) -> Point {
        let from_middle = |at: usize, length: usize| at as f32 + 0.5 - length as f32 / 2.0;
        Point {
            x: from_middle(pixel.x, self.size.width),
            y: from_middle(pixel.y, self.size.height),
        }
    }

    /// How far the ray through a pixel strays for each cell of depth.
    pub fn slope(self, pixel: Pos) -> Point {
        let (offset, scale) = (self.offset(pixel), self.scale(1.0));
        Point { x: offset.x / scale.x, y: offset.y / scale.y }
    }

    /// The next pixel towards the middle column, and the next towards the middle row.
    pub fn inner_neighbours(self, Pos { x, y }: Pos) -> [Pos; 2] {
        let inwards = |at: usize, length: usize| match at.cmp(&(length / 2)) {
            Ordering::Less => at + 1,
            Ordering::Equal => at,
            Ordering::Greater => at - 1,
        };
        [Pos::new(inwards(x, self.size.width), y), Pos::new(x, inwards(y, self.size.height))]
    }
}

/// The depth of the middle of the cell so many steps ahead.
pub fn depth_of(distance: usize) -> f32 {
    SETBACK - 0.5 + distance as f32
}
