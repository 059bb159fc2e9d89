//! All that passes between a driver and a front end: what a player or a spectator knows at one
//! moment, what has just happened, and what a player asks for.

mod chat;
mod event;
mod request;

use std::{fmt, rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};

pub use self::{
    chat::{ChatLine, ChatText, ChatTextError},
    event::{Event, Hit},
    request::Request,
};
use super::rules::{
    MatchLength, Phase, Pose, Tally,
    maze::Maze,
    player::{Coat, Id, Name},
};

/// The game as a player sees it. No two rats in its maze are ever in one cell.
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
    /// The time until I can fire again, unless my missile tags somebody sooner.
    pub reload: Duration,
    /// The time until the top speed allows another step. It is zero unless a match is on.
    pub step_delay: Duration,
    /// The last time that I was tagged.
    pub last_hit: Option<Hit>,
    /// The latest lines, oldest first.
    pub chat: Rc<[ChatLine]>,
    pub current_match: Option<Match>,
}

impl World {
    pub fn my_missile(&self) -> Option<Pose> {
        self.missiles.iter().find(|missile| missile.owner == self.me.id).map(|missile| missile.pose)
    }

    /// The other rats that are in the maze, as those who are away are not.
    pub fn opponents(&self) -> impl Iterator<Item = &Rat> {
        self.others.iter().filter(|rat| !rat.away)
    }

    /// True from the call of a match to its end.
    pub fn is_match_on(&self) -> bool {
        self.current_match.as_ref().is_some_and(|latest| latest.phase != Phase::Over)
    }

    /// How long a match that we call should be, unless the host has `fixed` that.
    pub fn next_match_length(&self, fixed: Option<MatchLength>) -> MatchLength {
        let latest = self.current_match.as_ref().map(|latest| latest.length);
        fixed.or(latest).unwrap_or(MatchLength::DEFAULT)
    }
}

/// The game as a spectator sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overview {
    /// In order of name.
    pub rats: Vec<Rat>,
    pub missiles: Vec<MissileInFlight>,
    pub strangers: Vec<Stranger>,
    /// The latest lines, oldest first.
    pub chat: Rc<[ChatLine]>,
    pub current_match: Option<Match>,
}

/// All that a spectator is given at one time, whether the game is live, simulated or recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Since the spectator began to watch.
    pub time: Duration,
    pub overview: Overview,
    /// What has happened since the moment before, oldest first.
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rat {
    pub id: Id,
    pub name: Name,
    pub coat: Coat,
    pub pose: Pose,
    /// The running total since the player started, whether or not a match is on.
    pub score: i32,
    /// The counts behind the score, if the player has told us. Not all programs do.
    pub tally: Option<Tally>,
    /// Silent for a while, and soon to be dropped.
    pub lagging: bool,
    /// Its player has lost the link to it. It keeps its seat and score, but is not in the maze.
    pub away: bool,
}

impl Rat {
    pub fn identity(&self) -> Identity {
        Identity { id: self.id, name: self.name.clone(), coat: self.coat }
    }
}

/// A player's name and coat, with the id that tells equal ones apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub id: Id,
    pub name: Name,
    pub coat: Coat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissileInFlight {
    pub owner: Id,
    pub pose: Pose,
}

/// The match that is on, or else the last one that was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub phase: Phase,
    pub length: MatchLength,
    /// What is left of the countdown, or of play.
    pub remaining: Duration,
    /// Everybody who has taken part, best first, in the same order for every player.
    pub standings: Vec<Standing>,
}

/// How one player has done in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub id: Id,
    pub name: Name,
    pub tally: Tally,
    pub has_left: bool,
}

/// Somebody on our group and port who cannot be in our game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stranger {
    OtherMaze { name: Name, fingerprint: u32 },
    OtherVersion(u8),
}

impl fmt::Display for Stranger {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OtherMaze { name, fingerprint } => match Maze::name_of(*fingerprint) {
                Some(maze) => write!(out, "{name} is in another maze: {maze}"),
                None => write!(out, "{name} is in another maze"),
            },
            Self::OtherVersion(version) => write!(out, "a player uses protocol version {version}"),
        }
    }
}
