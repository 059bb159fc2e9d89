//! The line that a player's `--headless` prints, and the parts that a spectator's shares. Scripts
//! rely on these names, so they never change. `docs/mazewar-programs.md` describes them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    grid::Dir,
    mazewar::{
        rules::{
            MatchLength, Phase, Pose, Tally,
            maze::Maze,
            player::{Id, Name},
        },
        view,
        view::{ChatText, MissileInFlight, World},
    },
};

#[derive(PartialEq, Serialize)]
pub struct Line {
    me: Me,
    others: Vec<Rat>,
    missile: Option<Cell>,
    missiles: Vec<Missile>,
    pub commands: u64,
    chat: Vec<ChatLine>,
    r#match: Option<Match>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maze: Option<Vec<String>>,
}

#[derive(PartialEq, Serialize)]
struct Me {
    #[serde(flatten)]
    rat: Rat,
    #[serde(flatten)]
    counts: Tally,
    tagged_by: Option<Shooter>,
}

#[derive(PartialEq, Serialize)]
struct Rat {
    name: Name,
    x: usize,
    y: usize,
    #[serde(with = "super::text::compass")]
    dir: Dir,
    score: i32,
    id: Id,
    lagging: bool,
}

#[derive(PartialEq, Serialize)]
struct Shooter {
    name: Name,
    id: Id,
}

#[derive(PartialEq, Serialize)]
struct Cell {
    x: usize,
    y: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Missile {
    x: usize,
    y: usize,
    #[serde(with = "super::text::compass")]
    dir: Dir,
    owner: Id,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ChatLine {
    from: Name,
    text: ChatText,
    id: Id,
    number: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Match {
    phase: Phase,
    seconds: MatchLength,
    standings: Vec<Standing>,
    remaining_ms: Milliseconds,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Standing {
    name: Name,
    score: i32,
    id: Id,
    shots: u32,
    tags: u32,
    tagged: u32,
    left: bool,
}

/// Two times that a clock shows as the same second are equal, or every wake-up would print a line.
#[derive(Clone, Serialize, Deserialize)]
struct Milliseconds(u32);

impl PartialEq for Milliseconds {
    fn eq(&self, other: &Self) -> bool {
        self.0.div_ceil(1000) == other.0.div_ceil(1000)
    }
}

impl Line {
    /// `commands` is how many have been applied.
    pub fn new(world: &World, commands: u64) -> Self {
        let shooter = world.last_hit.as_ref().map(|hit| &hit.shooter);
        let tagged_by = shooter.map(|it| Shooter { name: it.name.clone(), id: it.id });
        let theirs = world.missiles.iter().filter(|missile| missile.owner != world.me.id);
        Self {
            me: Me { rat: Rat::from(&world.me), counts: world.tally, tagged_by },
            others: world.opponents().map(Rat::from).collect(),
            missile: world.my_missile().map(|pose| Cell { x: pose.pos.x, y: pose.pos.y }),
            missiles: theirs.map(Missile::from).collect(),
            commands,
            chat: world.chat.iter().map(ChatLine::from).collect(),
            r#match: world.current_match.as_ref().map(Match::from),
            maze: None,
        }
    }

    pub fn with_maze(self, maze: &Maze) -> Self {
        Self { maze: Some(maze.rows()), ..self }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is text")
    }
}

impl From<&view::Rat> for Rat {
    fn from(&view::Rat { id, ref name, pose, score, lagging, .. }: &view::Rat) -> Self {
        Self { name: name.clone(), x: pose.pos.x, y: pose.pos.y, dir: pose.dir, score, id, lagging }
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
        let standing = |&view::Standing { id, ref name, tally, has_left }| {
            let Tally { shots, tags, tagged } = tally;
            let (name, score) = (name.clone(), tally.score());
            Standing { name, score, id, shots, tags, tagged, left: has_left }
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
        let standing = |Standing { name, id, shots, tags, tagged, left, .. }| view::Standing {
            id,
            name,
            tally: Tally { shots, tags, tagged },
            has_left: left,
        };
        let remaining = Duration::from_millis(remaining_ms.0.into());
        let standings = standings.into_iter().map(standing).collect();
        Self { phase, length: seconds, remaining, standings }
    }
}
