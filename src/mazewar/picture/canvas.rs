//! The picture that the rat's eye draws: square pixels, two to a character cell.

use std::ops::Range;

use super::pixel::{Material, Pixel};
use crate::grid::{Pos, Size};

pub struct Canvas {
    size: Size,
    pixels: Vec<Pixel>,
}

impl Canvas {
    /// A canvas that fills so many character cells.
    pub fn new(cells: Size) -> Self {
        let size = Size::new(cells.width, 2 * cells.height);
        Self { size, pixels: vec![Material::Ceiling.shaded(0); size.area()] }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Asks for each pixel of a rectangle in turn, and keeps the old one on `None`.
    pub fn draw(
        &mut self,
        columns: Range<usize>,
        rows: Range<usize>,
        mut brush: impl FnMut(Pos) -> Option<Pixel>,
    ) {
        for y in rows.start..rows.end.min(self.size.height) {
            for x in columns.start..columns.end.min(self.size.width) {
                let pos = Pos::new(x, y);
                if let Some(pixel) = brush(pos) {
                    self.pixels[self.size.index(pos)] = pixel;
                }
            }
        }
    }

    /// For each row of character cells, the upper and lower pixel of each cell.
    pub fn cell_rows(&self) -> impl Iterator<Item = impl Iterator<Item = (Pixel, Pixel)>> {
        let row = |y: usize| self.pixels[y * self.size.width..][..self.size.width].iter().copied();
        (0..self.size.height).step_by(2).map(move |y| row(y).zip(row(y + 1)))
    }
}
