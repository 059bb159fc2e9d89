//! Walls, floor and ceiling, found by casting one ray for each column of pixels.

use super::{
    canvas::Canvas,
    lens::{Lens, Point, SETBACK},
    pixel::{Material, Pixel},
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

/// What the pixels of one column have in common.
struct Column {
    slope: f32,
    wall: Wall,
    shade: u8,
    shows_mortar: bool,
}

pub fn draw(canvas: &mut Canvas, grid: &Grid, from: Pos, facing: Dir) {
    let (size, lens) = (canvas.size(), Lens::new(canvas.size()));
    let column = |x| {
        let slope = lens.slope(Pos::new(x, 0)).x;
        let wall = cast(grid, from, facing, slope);
        let shows_mortar = lens.scale(wall.depth.ceil()).y / COURSES >= THINNEST_COURSE;
        Column { slope, wall, shade: shade(wall.depth), shows_mortar }
    };
    let columns: Vec<_> = (0..size.width).map(column).collect();
    let rows: Vec<_> =
        (0..size.height).map(|y| Scanline::new(lens.slope(Pos::new(0, y)).y)).collect();
    let mut bricks = Vec::with_capacity(size.area());
    for row in &rows {
        bricks.extend(columns.iter().map(|column| brick(column, row)));
    }

    canvas.draw(0..size.width, 0..size.height, |pixel| {
        let column = &columns[pixel.x];
        let Some(brick) = bricks[size.index(pixel)] else {
            return Some(rows[pixel.y].floor_or_ceiling(column));
        };
        let material = column.wall.material;
        // Comparing neighbours keeps the mortar one pixel wide at any depth and any size.
        let is_another_brick = |inner: Pos| {
            columns[inner.x].wall.material == material
                && bricks[size.index(inner)].is_some_and(|other| other != brick)
        };
        let is_mortar =
            column.shows_mortar && lens.inner_neighbours(pixel).into_iter().any(is_another_brick);
        Some(Pixel { material, shade: column.shade, is_mortar })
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
fn brick(&Column { slope, wall, .. }: &Column, row: &Scanline) -> Option<(f32, f32)> {
    let height = row.slope * wall.depth;
    // The picture's diagonals run exactly along the wall's edges. Rounding must not fray them.
    if height.abs() >= 0.5001 {
        return None;
    }
    let course = (height * COURSES).clamp(-OUTER_COURSE, OUTER_COURSE).round();
    let along = match wall.material {
        Material::FacingWall => 2.5 * slope * wall.depth,
        _ => wall.depth,
    };
    Some((course, (along + course / 2.0).floor()))
}

/// What the pixels of one row have in common: their rays meet floor or ceiling at one depth.
struct Scanline {
    slope: f32,
    depth: f32,
    shade: u8,
    /// How many cells ahead that is.
    tile: i32,
    crosses_lamp: bool,
}

impl Scanline {
    fn new(slope: f32) -> Self {
        let depth = 0.5 / slope.abs();
        let ahead = depth - SETBACK;
        let crosses_lamp = (ahead.rem_euclid(1.0) - 0.5).abs() < LAMP.y;
        Self { slope, depth, shade: shade(depth), tile: ahead.floor() as i32, crosses_lamp }
    }

    fn floor_or_ceiling(&self, column: &Column) -> Pixel {
        let aside = column.slope * self.depth;
        if self.slope > 0.0 {
            // Tiles alternate, so that a player can count the cells to a turning.
            let is_dark = (self.tile + aside.round() as i32) % 2 == 0;
            Material::Floor.shaded(self.shade + if is_dark { 2 } else { 0 })
        } else if self.crosses_lamp && aside.abs() < LAMP.x {
            Material::Lamp.shaded(self.shade)
        } else {
            Material::Ceiling.shaded(self.shade)
        }
    }
}

fn shade(depth: f32) -> u8 {
    FALLOFF.into_iter().filter(|&distance| depth - SETBACK > distance - 1.0).count() as u8
}
