//! The line that a spectator prints. It is also what a recording stores, so it holds all that the
//! spectator's screen needs, and its names never change. `docs/mazewar-programs.md` describes it.

use std::error::Error;

use serde::{Deserialize, Serialize};

use super::json::{ChatLine, Match, Missile};
use crate::{
    grid::Dir,
    mazewar::{
        rules::{
            Pose, Tally,
            maze::Maze,
            player::{Coat, Id, Name},
        },
        view,
        view::{Event, Overview},
    },
};

/// The most entries that a list in a line may have. A game has fewer, whatever its players send.
const MAX_LISTED: usize = 1024;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SpectatorLine {
    others: Vec<Rat>,
    missiles: Vec<Missile>,
    chat: Vec<ChatLine>,
    r#match: Option<Match>,
    events: Vec<Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maze: Option<Vec<String>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Rat {
    name: Name,
    x: usize,
    y: usize,
    #[serde(with = "super::text::compass")]
    dir: Dir,
    score: i32,
    id: Id,
    lagging: bool,
    away: bool,
    coat: Coat,
    counts: Option<Tally>,
}

impl SpectatorLine {
    pub fn new(overview: &Overview, events: &[Event]) -> Self {
        let rat = |rat: &view::Rat| {
            let view::Rat { id, name, coat, pose, score, tally, lagging, away } = rat.clone();
            let (x, y, dir) = (pose.pos.x, pose.pos.y, pose.dir);
            Rat { name, x, y, dir, score, id, lagging, away, coat, counts: tally }
        };
        Self {
            others: overview.rats.iter().map(rat).collect(),
            missiles: overview.missiles.iter().map(Missile::from).collect(),
            chat: overview.chat.iter().map(ChatLine::from).collect(),
            r#match: overview.current_match.as_ref().map(Match::from),
            events: events.to_vec(),
            maze: None,
        }
    }

    pub fn with_maze(self, maze: &Maze) -> Self {
        Self { maze: Some(maze.rows()), ..self }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is text")
    }

    /// The maze of a first line.
    pub fn maze(&self) -> Result<Maze, Box<dyn Error>> {
        Ok(Maze::parse(&self.maze.as_ref().ok_or("it has no maze")?.join("\n"))?.0)
    }

    /// What a line from anybody's file says, if that can be so in this maze. The overview is without
    /// the history of chat, since a screen takes chat from the events.
    pub fn read(self, maze: &Maze) -> Result<(Overview, Vec<Event>), Box<dyn Error>> {
        let rat = |Rat { name, x, y, dir, score, id, lagging, away, coat, counts }| {
            let pose = Pose::new(x, y, dir);
            view::Rat { id, name, coat, pose, score, tally: counts, lagging, away }
        };
        let overview = Overview {
            rats: self.others.into_iter().map(rat).collect(),
            missiles: self.missiles.into_iter().map(Into::into).collect(),
            current_match: self.r#match.map(Into::into),
            ..Overview::default()
        };
        let Overview { rats, missiles, current_match, .. } = &overview;
        let standings = current_match.as_ref().map_or(0, |latest| latest.standings.len());
        if [rats.len(), missiles.len(), standings, self.events.len()]
            .iter()
            .any(|&it| it > MAX_LISTED)
        {
            return Err(format!("a list has more than {MAX_LISTED} entries").into());
        }
        let mut poses = rats.iter().map(|rat| rat.pose).chain(missiles.iter().map(|it| it.pose));
        match poses.find(|pose| !maze.is_floor(pose.pos)) {
            Some(pose) => Err(format!("{pose} is not on the floor of the maze").into()),
            None => Ok((overview, self.events)),
        }
    }
}

/// Picks the lines that a spectator prints: one at the start, which alone has the maze, and one for
/// each change.
#[derive(Default)]
pub struct Transcript {
    /// The last line, without its events and maze.
    state: Option<SpectatorLine>,
}

impl Transcript {
    pub fn next_line(&mut self, maze: &Maze, moment: &view::Moment) -> Option<String> {
        let line = SpectatorLine::new(&moment.overview, &moment.events);
        if self.state.as_ref() == Some(&line) {
            return None;
        }
        let is_first = self.state.is_none();
        self.state = Some(SpectatorLine { events: Vec::new(), ..line.clone() });
        Some(if is_first { line.with_maze(maze) } else { line }.to_json())
    }
}
