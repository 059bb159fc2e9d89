//! Walls, floor and ceiling, found by casting one ray for each column of pixels.

use super::{
    canvas::{Canvas, Material, Pixel},
    lens::{Lens, Point, SETBACK},
};
use crate::grid::{Dir, Grid, Pos};

/// The distances, in cells, at which the light drops by one shade.
const FALLOFF: [f32; 6] = [1.0, 2.0, 4.0, 6.0, 9.0, 14.0];

/// Rows of bricks from floor to ceiling: an odd number, since they are counted from the middle.
const COURSES: f32 = 5.0;
const OUTER_COURSE: f32 = (COURSES - 1.0) / 2.0;
/// Mortar would be mere noise between courses that are fewer pixels high than this.
const THINNEST_COURSE: f32 = 3.25;

/// Half the width and length of the lamp in the middle of each cell's ceiling.
const LAMP: Point = Point { x: 0.11, y: 0.2 };

/// Where a ray ends.
#[derive(Clone, Copy)]
struct Wall {
    material: Material,
    depth: f32,
}

pub fn draw(canvas: &mut Canvas, grid: &Grid, from: Pos, facing: Dir) {
    let lens = Lens::new(canvas.size());
    let walls: Vec<Wall> = (0..canvas.size().width)
        .map(|x| cast(grid, from, facing, lens.slope(Pos::new(x, 0)).x))
        .collect();
    let brick_at = |pixel: Pos| brick(walls[pixel.x], lens.slope(pixel));

    canvas.draw(|pixel| {
        let Wall { material, depth } = walls[pixel.x];
        let Some(brick) = brick_at(pixel) else {
            return Some(floor_or_ceiling(lens.slope(pixel)));
        };
        // Comparing neighbours keeps the mortar one pixel wide at any depth and any size.
        let borders_another = lens
            .inner_neighbours(pixel)
            .into_iter()
            .filter(|inner| walls[inner.x].material == material)
            .any(|inner| brick_at(inner).is_some_and(|other| other != brick));
        let is_near = lens.scale(depth.ceil()).y / COURSES >= THINNEST_COURSE;
        Some(Pixel { material, shade: shade(depth), is_mortar: is_near && borders_another })
    });
}

/// Follows a ray across one cell boundary after another, until a wall lies beyond.
fn cast(grid: &Grid, mut cell: Pos, facing: Dir, slope: f32) -> Wall {
    let (sideways, side_wall) = if slope < 0.0 {
        (facing.turned_left(), Material::LeftWall)
    } else {
        (facing.turned_right(), Material::RightWall)
    };
    let mut front = Wall { material: Material::FacingWall, depth: SETBACK };
    let mut side = Wall { material: side_wall, depth: 0.5 / slope.abs() };
    loop {
        let (boundary, dir, stride) = if front.depth <= side.depth {
            (&mut front, facing, 1.0)
        } else {
            (&mut side, sideways, 1.0 / slope.abs())
        };
        let Some(next) = grid.step(cell, dir) else { return *boundary };
        cell = next;
        boundary.depth += stride;
    }
}

/// The course and place of the brick that a ray meets, unless floor or ceiling comes first.
fn brick(wall: Wall, slope: Point) -> Option<(f32, f32)> {
    let height = slope.y * wall.depth;
    let course = (height * COURSES).clamp(-OUTER_COURSE, OUTER_COURSE).round();
    let along = match wall.material {
        Material::FacingWall => 2.5 * slope.x * wall.depth,
        _ => wall.depth,
    };
    // The picture's diagonals run exactly along the wall's edges. Rounding must not fray them.
    (height.abs() < 0.5001).then(|| (course, (along + course / 2.0).floor()))
}

fn floor_or_ceiling(slope: Point) -> Pixel {
    let depth = 0.5 / slope.y.abs();
    let aside = slope.x * depth;
    let along = (depth - SETBACK).rem_euclid(1.0) - 0.5;
    if slope.y > 0.0 {
        // Tiles alternate, so that a player can count the cells to a turning.
        let is_dark = ((depth - SETBACK).floor() + aside.round()) % 2.0 == 0.0;
        Material::Floor.shaded(shade(depth) + if is_dark { 2 } else { 0 })
    } else if aside.abs() < LAMP.x && along.abs() < LAMP.y {
        Material::Lamp.shaded(shade(depth))
    } else {
        Material::Ceiling.shaded(shade(depth))
    }
}

fn shade(depth: f32) -> usize {
    FALLOFF.into_iter().filter(|&distance| depth - SETBACK > distance - 1.0).count()
}
