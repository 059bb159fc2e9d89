//! All that passes between a driver and a front end: what a player or a spectator knows at one
//! moment, what has just happened, and what a player asks for.

mod chat;
mod event;
mod perception;
mod request;

use std::{rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};

pub use self::{
    chat::{ChatLine, ChatText, ChatTextError},
    event::{Event, Hit},
    perception::{Perception, SeenRat},
    request::Request,
};
use super::rules::{
    Coat, Id, MatchLength, MatchTerms, Maze, Name, Phase, Pose, Tally, Team, distance_in_view,
};

/// The game as a player or a spectator knows it. No two rats in its maze are ever in one cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct View {
    /// A spectator has no rat.
    pub me: Option<Rat>,
    /// In order of name.
    pub others: Vec<Rat>,
    /// Everyone's, mine included.
    pub missiles: Vec<MissileInFlight>,
    /// A notice about each player on our group and port who cannot be in our game.
    pub strangers: Vec<String>,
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

impl View {
    /// My rat, for code that runs only for a player. It panics on a spectator's view.
    #[track_caller]
    pub fn my_rat(&self) -> &Rat {
        self.me.as_ref().expect("a player's view has a rat")
    }

    /// The counts behind my score.
    pub fn my_tally(&self) -> Tally {
        self.me.as_ref().and_then(|me| me.tally).unwrap_or_default()
    }

    pub fn is_me(&self, id: Id) -> bool {
        self.me.as_ref().is_some_and(|me| me.id == id)
    }

    /// Whether this is me, or a team-mate.
    pub fn is_on_my_side(&self, id: Id) -> bool {
        let Some(team) = self.me.as_ref().and_then(|me| me.team) else { return self.is_me(id) };
        let standings = self.current_match.iter().flat_map(|current| &current.standings);
        standings.filter(|row| row.id == id).any(|row| row.team == Some(team))
    }

    pub fn my_missile(&self) -> Option<Pose> {
        self.missiles.iter().find(|missile| self.is_me(missile.owner)).map(|missile| missile.pose)
    }

    /// Mine first, and then the others.
    pub fn rats(&self) -> impl Iterator<Item = &Rat> + Clone {
        self.me.iter().chain(&self.others)
    }

    pub fn rat(&self, id: Id) -> Option<&Rat> {
        self.rats().find(|rat| rat.id == id)
    }

    /// The other rats, without those who are away.
    pub fn opponents(&self) -> impl Iterator<Item = &Rat> {
        self.others.iter().filter(|rat| !rat.away)
    }

    /// Leaves out the other rats and their missiles, unless they are straight ahead of the eye.
    pub fn in_sight(mut self, maze: &Maze, eye: Pose) -> Self {
        let my_id = self.me.as_ref().map(|me| me.id);
        let is_seen = |pose: Pose| distance_in_view(maze, eye, pose.pos).is_some();
        self.others.retain(|rat| is_seen(rat.pose));
        self.missiles.retain(|missile| Some(missile.owner) == my_id || is_seen(missile.pose));
        self
    }

    /// True from the call of a match to its end.
    pub fn is_match_on(&self) -> bool {
        self.current_match.as_ref().is_some_and(|latest| latest.phase != Phase::Over)
    }

    /// The match that we would call: one like the last, unless the host has `fixed` its terms.
    pub fn next_match_terms(&self, fixed: Option<MatchTerms>) -> MatchTerms {
        let terms = |&Match { length, has_teams, .. }| MatchTerms { length, has_teams };
        fixed.or(self.current_match.as_ref().map(terms)).unwrap_or(MatchLength::DEFAULT.into())
    }
}

/// All that a front end is given at one time, whether the game is live, simulated or recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Since it joined, or began to watch.
    pub time: Duration,
    pub view: View,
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
    /// Its side while a match with teams is on. A player that knows nothing of teams has none.
    pub team: Option<Team>,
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
    pub has_teams: bool,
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
    pub team: Option<Team>,
    pub has_left: bool,
}
