//! The line that `--headless` prints for a player or a spectator, and that a recording stores.
//!
//! Scripts and recordings rely on these names, so they never change. `docs/mazewar-programs.md`
//! describes them.

use std::{error::Error, time::Duration};

use serde::{Deserialize, Serialize};

use super::text::{read_dir, write_dir};
use crate::{
    grid::{Dir, Pos},
    mazewar::{
        rules::{Coat, Id, MatchLength, Maze, Name, Phase, Pose, Side, Tally, Team},
        view::{self, ChatText, Event, MissileInFlight, Moment, View},
    },
};

/// The most entries that a list in a line may have. A game has fewer, whatever its players send.
const MAX_LISTED: usize = 1024;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten, skip_deserializing)]
    player: Option<PlayerFields>,
    others: Vec<Rat>,
    missiles: Vec<Missile>,
    chat: Vec<ChatLine>,
    r#match: Option<Match>,
    /// Only a spectator's line has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    events: Option<Vec<Event>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maze: Option<Vec<String>>,
}

/// The fields that only a player's line has.
#[derive(PartialEq, Serialize)]
struct PlayerFields {
    me: Me,
    missile: Option<Pos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    peek: Option<Side>,
    commands: u64,
}

#[derive(PartialEq, Serialize)]
struct Me {
    #[serde(flatten)]
    rat: Rat,
    #[serde(flatten)]
    counts: Tally,
    tagged_by: Option<Shooter>,
}

/// The last three fields are only in a spectator's line, where `counts` may be `null`.
#[derive(PartialEq, Serialize, Deserialize)]
struct Rat {
    name: Name,
    x: usize,
    y: usize,
    #[serde(serialize_with = "write_dir", deserialize_with = "read_dir")]
    dir: Dir,
    score: i32,
    id: Id,
    lagging: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    away: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coat: Option<Coat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Option<Tally>>,
}

#[derive(PartialEq, Serialize)]
struct Shooter {
    name: Name,
    id: Id,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Missile {
    x: usize,
    y: usize,
    #[serde(serialize_with = "write_dir", deserialize_with = "read_dir")]
    dir: Dir,
    owner: Id,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct ChatLine {
    from: Name,
    text: ChatText,
    id: Id,
    number: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Match {
    phase: Phase,
    seconds: MatchLength,
    standings: Vec<Standing>,
    remaining_ms: Milliseconds,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Standing {
    name: Name,
    score: i32,
    id: Id,
    shots: u32,
    tags: u32,
    tagged: u32,
    left: bool,
    team: Option<Team>,
}

/// Two times that a clock shows as the same second are equal, or every wake-up would print a line.
#[derive(Serialize, Deserialize)]
struct Milliseconds(u32);

impl PartialEq for Milliseconds {
    fn eq(&self, other: &Self) -> bool {
        self.0.div_ceil(1000) == other.0.div_ceil(1000)
    }
}

impl Line {
    /// `commands` is how many have been applied.
    pub fn for_player(view: &View, peek: Option<Side>, commands: u64) -> Self {
        let shooter = view.last_hit.as_ref().map(|hit| &hit.shooter);
        let tagged_by = shooter.map(|it| Shooter { name: it.name.clone(), id: it.id });
        let player = PlayerFields {
            me: Me { rat: Rat::from(view.my_rat()), counts: view.my_tally(), tagged_by },
            missile: view.my_missile().map(|pose| pose.pos),
            peek,
            commands,
        };
        Self { player: Some(player), ..Self::new(view, view.opponents().map(Rat::from).collect()) }
    }

    pub fn for_spectator(Moment { view, events, .. }: &Moment) -> Self {
        let in_full = |rat: &view::Rat| Rat {
            away: Some(rat.away),
            coat: Some(rat.coat),
            counts: Some(rat.tally),
            ..Rat::from(rat)
        };
        let others = view.others.iter().map(in_full).collect();
        Self { events: Some(events.clone()), ..Self::new(view, others) }
    }

    fn new(view: &View, others: Vec<Rat>) -> Self {
        let theirs = view.missiles.iter().filter(|missile| !view.is_me(missile.owner));
        Self {
            player: None,
            others,
            missiles: theirs.map(Missile::from).collect(),
            chat: view.chat.iter().map(ChatLine::from).collect(),
            r#match: view.current_match.as_ref().map(Match::from),
            events: None,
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

    /// Checks a line from a recording, which anybody may have written, and returns what it says.
    /// The view has no history of chat, since a screen takes chat from the events.
    pub fn read(self, maze: &Maze) -> Result<(View, Vec<Event>), Box<dyn Error>> {
        let Self { others, missiles, r#match, events, .. } = self;
        let events = events.unwrap_or_default();
        let standings = r#match.as_ref().map_or(0, |latest| latest.standings.len());
        if others.len().max(missiles.len()).max(standings).max(events.len()) > MAX_LISTED {
            return Err(format!("a list has more than {MAX_LISTED} entries").into());
        }
        let view = View {
            others: others.into_iter().map(Into::into).collect(),
            missiles: missiles.into_iter().map(Into::into).collect(),
            current_match: r#match.map(Into::into),
            ..View::default()
        };
        let missiles = view.missiles.iter().map(|missile| missile.pose);
        let stray =
            view.rats().map(|rat| rat.pose).chain(missiles).find(|pose| !maze.is_floor(pose.pos));
        match stray {
            Some(pose) => Err(format!("{pose} is not on the floor of the maze").into()),
            None => Ok((view, events)),
        }
    }
}

/// Picks the lines that are worth printing: the first, which alone has the maze, and each that
/// says something new.
#[derive(Default)]
pub struct ChangedLines {
    /// Without its maze, and with no events.
    last: Option<Line>,
}

impl ChangedLines {
    pub fn next(&mut self, maze: &Maze, line: Line) -> Option<String> {
        let line = match &self.last {
            Some(last) if *last == line => return None,
            Some(_) => line,
            None => line.with_maze(maze),
        };
        let json = line.to_json();
        self.last = Some(Line { events: line.events.map(|_| Vec::new()), maze: None, ..line });
        Some(json)
    }
}

impl From<&view::Rat> for Rat {
    fn from(&view::Rat { id, ref name, pose, score, lagging, .. }: &view::Rat) -> Self {
        let (name, x, y, dir) = (name.clone(), pose.pos.x, pose.pos.y, pose.dir);
        Self { name, x, y, dir, score, id, lagging, away: None, coat: None, counts: None }
    }
}

impl From<Rat> for view::Rat {
    fn from(Rat { name, x, y, dir, score, id, lagging, away, coat, counts }: Rat) -> Self {
        let (coat, away) = (coat.unwrap_or(Coat::default_for(id)), away == Some(true));
        let (pose, tally) = (Pose::new(x, y, dir), counts.flatten());
        Self { id, name, coat, pose, score, tally, lagging, away, team: None }
    }
}

impl From<&MissileInFlight> for Missile {
    fn from(&MissileInFlight { owner, pose }: &MissileInFlight) -> Self {
        Self { x: pose.pos.x, y: pose.pos.y, dir: pose.dir, owner }
    }
}

impl From<Missile> for MissileInFlight {
    fn from(Missile { x, y, dir, owner }: Missile) -> Self {
        Self { owner, pose: Pose::new(x, y, dir) }
    }
}

impl From<&view::ChatLine> for ChatLine {
    fn from(view::ChatLine { from, number, text }: &view::ChatLine) -> Self {
        Self { from: from.name.clone(), text: text.clone(), id: from.id, number: *number }
    }
}

impl From<&view::Match> for Match {
    fn from(current: &view::Match) -> Self {
        let standing = |&view::Standing { id, ref name, tally, team, has_left }| {
            let Tally { shots, tags, tagged } = tally;
            let (name, score) = (name.clone(), tally.score());
            Standing { name, score, id, shots, tags, tagged, left: has_left, team }
        };
        Self {
            phase: current.phase,
            seconds: current.length,
            standings: current.standings.iter().map(standing).collect(),
            remaining_ms: Milliseconds(current.remaining.as_millis() as u32),
        }
    }
}

impl From<Match> for view::Match {
    fn from(Match { phase, seconds, standings, remaining_ms }: Match) -> Self {
        let standing = |Standing { name, id, shots, tags, tagged, left, team, .. }| {
            view::Standing { id, name, tally: Tally { shots, tags, tagged }, team, has_left: left }
        };
        let remaining = Duration::from_millis(remaining_ms.0.into());
        let has_teams = standings.iter().any(|standing| standing.team.is_some());
        let standings = standings.into_iter().map(standing).collect();
        Self { phase, length: seconds, has_teams, remaining, standings }
    }
}
