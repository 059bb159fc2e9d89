//! The picture that the rat's eye draws: square pixels, two to a character cell.
//!
//! A pixel says what is there and how dark it is. The [`Palette`] decides how that looks, so the
//! same drawing serves every terminal.

use super::palette::Palette;
use crate::{
    grid::{Pos, Size},
    mazewar::screen::frame::Frame,
};

/// In order of importance: where one character must stand for two pixels, the later one shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Material {
    Ceiling,
    Floor,
    Lamp,
    LeftWall,
    RightWall,
    FacingWall,
    Shadow,
    Fur(Coat),
    Skin,
    Eye,
    Pupil,
    Spark,
    Fire,
}

/// Tells one rat's fur from another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Coat(pub usize);

impl Coat {
    /// It follows from the name, so a rat looks the same to everyone, in every game.
    pub fn of(name: &str) -> Self {
        Self(name.bytes().map(usize::from).sum())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel {
    pub material: Material,
    /// Steps down from the material's brightest.
    pub shade: usize,
    /// On the line between two bricks.
    pub is_mortar: bool,
}

impl Material {
    pub const fn shaded(self, shade: usize) -> Pixel {
        Pixel { material: self, shade, is_mortar: false }
    }
}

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

    /// Asks for each pixel in turn, and keeps the old one on `None`.
    pub fn draw(&mut self, mut brush: impl FnMut(Pos) -> Option<Pixel>) {
        for (pos, pixel) in self.size.positions().zip(&mut self.pixels) {
            *pixel = brush(pos).unwrap_or(*pixel);
        }
    }

    pub fn to_frame(&self, palette: Palette) -> Frame {
        let row = |y: usize| &self.pixels[y * self.size.width..][..self.size.width];
        let pairs = |y| row(y).iter().zip(row(y + 1));
        let cells = |y| pairs(y).map(|(&top, &bottom)| palette.cell(top, bottom)).collect();
        (0..self.size.height).step_by(2).map(cells).collect()
    }
}
