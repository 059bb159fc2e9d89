//! A pixel says what is there and how dark it is. `Graphics` decides how that looks, so the same
//! drawing serves every terminal.

use crate::mazewar::rules::{Coat, Team};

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
    Fur(Fur),
    Skin,
    Eye,
    Pupil,
    Spark,
    Fire,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fur {
    Coat(Coat),
    Team(Team),
    /// That of a player who knows nothing of teams, beside a match that has them.
    NoTeam,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixel {
    pub material: Material,
    /// Steps down from the material's brightest.
    pub shade: u8,
    /// On the line between two bricks.
    pub is_mortar: bool,
}

impl Material {
    pub const fn shaded(self, shade: u8) -> Pixel {
        Pixel { material: self, shade, is_mortar: false }
    }
}
