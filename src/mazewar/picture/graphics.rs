//! How pixels look on a terminal with many colours, with few, or with only letters.

use super::{
    blocks::{self, Halves},
    canvas::Canvas,
    pixel::{Fur, Material, Pixel},
};
use crate::{
    mazewar::rules::{Coat, Team},
    ui::{
        Charset, Colour, Style,
        frame::{Cell, Frame},
    },
};

/// Each coat's highlight, body and shadow, by xterm's numbers. The two halves have the same hues as
/// [`BASIC_COATS`], so that a green rat is green on every terminal.
const RICH_COATS: [[u8; 3]; Coat::COUNT] = [
    [120, 77, 28],
    [213, 170, 90],
    [223, 180, 94],
    [204, 161, 89],
    [50, 36, 23],
    [69, 27, 18],
    [192, 149, 64],
    [183, 135, 55],
    [137, 95, 52],
    [217, 174, 131],
    [248, 245, 240],
    [147, 105, 61],
];

/// The same in 8 colours. The last two have the walls' colours, and need an outline to show.
const BASIC_COATS: [[Colour; 3]; Coat::BASIC] = [
    [Colour::GREEN; 3],
    [Colour::MAGENTA; 3],
    [Colour::YELLOW; 3],
    [Colour::RED; 3],
    [Colour::CYAN, Colour::CYAN, Colour::BLACK],
    [Colour::BLUE, Colour::BLUE, Colour::WHITE],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graphics {
    /// Half blocks in 256 colours.
    Rich,
    /// Half blocks in 8 colours, stippled for depth.
    Basic,
    /// ASCII, which needs no colour but is tinted where there is some.
    Plain,
}

impl Graphics {
    pub fn new(colours: usize, charset: Charset) -> Self {
        match (charset, colours) {
            (Charset::Unicode, 256..) => Self::Rich,
            (Charset::Unicode, 8..) => Self::Basic,
            _ => Self::Plain,
        }
    }

    pub fn colour(self, pixel: Pixel) -> Colour {
        match self {
            Self::Rich => rich_colour(pixel),
            Self::Basic | Self::Plain => basic_colour(pixel),
        }
    }

    /// Changes the frame, which holds what the terminal shows, to look like the canvas.
    pub fn update(self, frame: &mut Frame, canvas: &Canvas) {
        match self {
            Self::Rich => blocks::update(frame, &map_cells(canvas, rich_halves)),
            Self::Basic => frame.rows = map_cells(canvas, basic_cell),
            Self::Plain => frame.rows = map_cells(canvas, plain_cell),
        }
    }
}

fn map_cells<T>(canvas: &Canvas, cell: impl Fn(Pixel, Pixel) -> T) -> Vec<Vec<T>> {
    canvas.cell_rows().map(|row| row.map(|(top, bottom)| cell(top, bottom)).collect()).collect()
}

fn rich_halves(top: Pixel, bottom: Pixel) -> Halves {
    Halves { top: rich_colour(top), bottom: rich_colour(bottom) }
}

/// A ramp's entry for a shade. Its last one serves for all that are darker.
fn pick<T: Copy>(ramp: &[T], shade: u8) -> T {
    ramp[usize::from(shade).min(ramp.len() - 1)]
}

/// A team wears the coat of its colour, and a rat that is in neither wears grey.
fn coat_number(fur: Fur) -> usize {
    match fur {
        Fur::Coat(coat) => coat.number().into(),
        Fur::Team(Team::Red) => 3,
        Fur::Team(Team::Blue) => 5,
        Fur::NoTeam => 10,
    }
}

/// The numbers are xterm's. Only missiles are red, orange or yellow.
fn rich_colour(Pixel { material, shade, is_mortar }: Pixel) -> Colour {
    let ramp: &[u8] = match material {
        Material::LeftWall | Material::RightWall if is_mortar => &[31, 24, 24, 236],
        Material::LeftWall | Material::RightWall => &[38, 31, 31, 24, 237, 235, 233],
        Material::FacingWall if is_mortar => &[74, 74, 31],
        Material::FacingWall => &[117, 117, 74, 74, 31, 31, 24],
        Material::Ceiling => &[235, 234, 234, 233, 233, 232],
        Material::Floor => &[243, 242, 240, 238, 237, 236, 235, 234, 233],
        Material::Lamp => &[230, 230, 187, 101, 236, 232],
        Material::Shadow => &[233],
        Material::Fur(fur) => &RICH_COATS[coat_number(fur)],
        Material::Skin => &[218],
        Material::Eye => &[231, 231, 252],
        Material::Pupil => &[33, 16],
        Material::Spark => &[231, 231, 229, 227, 220],
        Material::Fire => &[231, 226, 214, 202, 196],
    };
    Colour(pick(ramp, shade))
}

fn basic_colour(Pixel { material, shade, .. }: Pixel) -> Colour {
    match material {
        Material::Ceiling | Material::Shadow | Material::Pupil => Colour::BLACK,
        Material::Floor | Material::Lamp | Material::Eye => Colour::WHITE,
        Material::LeftWall | Material::RightWall => Colour::BLUE,
        Material::FacingWall => Colour::CYAN,
        Material::Fur(fur) => pick(&BASIC_COATS[coat_number(fur) % Coat::BASIC], shade),
        Material::Skin => Colour::MAGENTA,
        Material::Spark => Colour::YELLOW,
        Material::Fire => Colour::RED,
    }
}

/// Eight colours have no darker shades, so a cell that is all one dim surface is stippled on black.
fn basic_cell(top: Pixel, bottom: Pixel) -> Cell {
    let solid = |pixel: Pixel| match pixel.material {
        Material::FacingWall if pixel.is_mortar => Colour::BLUE,
        _ if pixel.is_mortar => Colour::BLACK,
        Material::Floor => Colour::BLACK,
        Material::Lamp if pixel.shade >= 3 => Colour::BLACK,
        Material::Fire if pixel.shade < 3 => Colour::YELLOW,
        _ => basic_colour(pixel),
    };
    let stipple = match top.material {
        _ if top.material != bottom.material || top.is_mortar || bottom.is_mortar => None,
        Material::Floor => Some('░'),
        Material::LeftWall | Material::RightWall if top.shade >= 3 => Some('▒'),
        _ => None,
    };
    match stipple {
        Some(stipple) => Cell::new(stipple, Style::new(basic_colour(top), Colour::BLACK)),
        None => Halves { top: solid(top), bottom: solid(bottom) }.cell(),
    }
}

fn plain_cell(top: Pixel, bottom: Pixel) -> Cell {
    use Material::*;
    let Pixel { material, shade, .. } = if top.material > bottom.material { top } else { bottom };
    let ramp: &[u8] = match (top.material, bottom.material) {
        (Ceiling, LeftWall) | (RightWall, Floor) => b"\\",
        (Ceiling, RightWall) | (LeftWall, Floor) => b"/",
        _ => match material {
            Ceiling | Floor | Lamp | Shadow | Eye => b" ",
            LeftWall | RightWall => b":::.",
            FacingWall => b"====-",
            // There may be no colour to show the side.
            Fur(self::Fur::Team(Team::Red)) => b"R",
            Fur(self::Fur::Team(Team::Blue)) => b"B",
            Fur(_) | Skin => b"#",
            Pupil => b"@",
            Spark => b"o",
            Fire => b"*",
        },
    };
    let tinted = Style::new(basic_colour(material.shaded(0)), Colour::BLACK);
    let style = match material {
        Eye | Fire => tinted.standout(),
        FacingWall | Fur(_) | Skin | Spark => tinted,
        _ => Style::PLAIN,
    };
    Cell::new(pick(ramp, shade).into(), style)
}
