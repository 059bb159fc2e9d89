//! How pixels look on a terminal with many colours, with few, or with only letters.

use super::canvas::{Coat, Material, Pixel};
use crate::{
    mazewar::screen::frame::Cell,
    term::{Charset, Colour, Style},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// Half blocks in 256 colours.
    Rich,
    /// Half blocks in 8 colours, stippled for depth.
    Basic,
    /// ASCII, which needs no colour but is tinted where there is some.
    Plain,
}

impl Palette {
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
            Self::Basic | Self::Plain => basic_colour(pixel.material),
        }
    }

    /// The character cell that shows two pixels, one above the other.
    pub fn cell(self, top: Pixel, bottom: Pixel) -> Cell {
        match self {
            Self::Rich => halves(rich_colour(top), rich_colour(bottom)),
            Self::Basic => basic_cell(top, bottom),
            Self::Plain => plain_cell(top, bottom),
        }
    }
}

fn halves(top: Colour, bottom: Colour) -> Cell {
    // Some fonts leave gaps around a block, but a space is always filled.
    Cell::new(if top == bottom { ' ' } else { '▄' }, Style::new(bottom, top))
}

/// A ramp's entry for a shade. Its last one serves for all that are darker.
fn pick<T: Copy>(ramp: &[T], shade: usize) -> T {
    ramp[shade.min(ramp.len() - 1)]
}

/// The numbers are xterm's. Only missiles are red, orange or yellow.
fn rich_colour(Pixel { material, shade, is_mortar }: Pixel) -> Colour {
    const COATS: [[u8; 3]; 6] = [
        [120, 77, 28],
        [213, 170, 90],
        [223, 180, 94],
        [252, 247, 242],
        [183, 135, 55],
        [192, 149, 64],
    ];
    let ramp: &[u8] = match material {
        Material::LeftWall | Material::RightWall if is_mortar => &[31, 24, 24, 236],
        Material::LeftWall | Material::RightWall => &[38, 31, 31, 24, 237, 235, 233],
        Material::FacingWall if is_mortar => &[74, 74, 31],
        Material::FacingWall => &[117, 117, 74, 74, 31, 31, 24],
        Material::Ceiling => &[235, 234, 234, 233, 233, 232],
        Material::Floor => &[243, 242, 240, 238, 237, 236, 235, 234, 233],
        Material::Lamp => &[230, 230, 187, 101, 236, 232],
        Material::Shadow => &[233],
        Material::Fur(Coat(coat)) => &COATS[coat % COATS.len()],
        Material::Skin => &[218],
        Material::Eye => &[231, 231, 252],
        Material::Pupil => &[33, 16],
        Material::Spark => &[231, 231, 229, 227, 220],
        Material::Fire => &[231, 226, 214, 202, 196],
    };
    Colour(pick(ramp, shade))
}

fn basic_colour(material: Material) -> Colour {
    const COATS: [Colour; 3] = [Colour::GREEN, Colour::MAGENTA, Colour::YELLOW];
    match material {
        Material::Ceiling | Material::Shadow | Material::Pupil => Colour::BLACK,
        Material::Floor | Material::Lamp | Material::Eye => Colour::WHITE,
        Material::LeftWall | Material::RightWall => Colour::BLUE,
        Material::FacingWall => Colour::CYAN,
        Material::Fur(Coat(coat)) => COATS[coat % COATS.len()],
        Material::Skin => Colour::MAGENTA,
        Material::Spark => Colour::YELLOW,
        Material::Fire => Colour::RED,
    }
}

/// With no darker colours to hand, a cell that is all one dim surface lets the black through.
fn basic_cell(top: Pixel, bottom: Pixel) -> Cell {
    let solid = |pixel: Pixel| match pixel.material {
        Material::FacingWall if pixel.is_mortar => Colour::BLUE,
        _ if pixel.is_mortar => Colour::BLACK,
        Material::Floor => Colour::BLACK,
        Material::Lamp if pixel.shade >= 3 => Colour::BLACK,
        Material::Fire if pixel.shade < 3 => Colour::YELLOW,
        material => basic_colour(material),
    };
    let stipple = match top.material {
        _ if top.material != bottom.material || top.is_mortar || bottom.is_mortar => None,
        Material::Floor => Some('░'),
        Material::LeftWall | Material::RightWall if top.shade >= 3 => Some('▒'),
        _ => None,
    };
    match stipple {
        Some(stipple) => Cell::new(stipple, Style::new(basic_colour(top.material), Colour::BLACK)),
        None => halves(solid(top), solid(bottom)),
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
            Fur(_) | Skin => b"#",
            Pupil => b"@",
            Spark => b"o",
            Fire => b"*",
        },
    };
    let tinted = Style::new(basic_colour(material), Colour::BLACK);
    let style = match material {
        Eye | Fire => tinted.standout(),
        FacingWall | Fur(_) | Skin | Spark => tinted,
        _ => Style::PLAIN,
    };
    Cell::new(pick(ramp, shade).into(), style)
}
