//! What one player knows at one moment: the snapshot that views draw and robots glance at.

use std::fmt;

use super::{
    player::{Id, Name},
    rules::{Pose, Tally},
};

/// No two of its rats are ever in one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    pub me: Rat,
    /// How `me.score` came about.
    pub tally: Tally,
    /// In order of name.
    pub others: Vec<Rat>,
    /// Everyone's, mine included.
    pub missiles: Vec<MissileInFlight>,
    pub strangers: Vec<Stranger>,
}

impl World {
    pub fn my_missile(&self) -> Option<Pose> {
        self.missiles.iter().find(|missile| missile.owner == self.me.id).map(|missile| missile.pose)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rat {
    pub id: Id,
    pub name: Name,
    pub pose: Pose,
    pub score: i32,
    /// Silent for a while, and soon to be dropped.
    pub lagging: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissileInFlight {
    pub owner: Id,
    pub pose: Pose,
}

/// Somebody on our group and port who cannot be in our game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stranger {
    OtherMaze(Name),
    OtherVersion(u8),
}

impl fmt::Display for Stranger {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherMaze(name) => write!(out, "{name} is in another maze"),
            Self::OtherVersion(version) => write!(out, "a player uses protocol version {version}"),
        }
    }
}

/// Something that just happened to this player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Tagged(Name),
    TaggedBy(Name),
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tagged(name) => write!(out, "You tagged {name}"),
            Self::TaggedBy(name) => write!(out, "Tagged by {name}"),
        }
    }
}
