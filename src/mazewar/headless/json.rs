//! The line that `--headless` prints. Scripts rely on these names, so they never change.
//! `docs/mazewar-programs.md` describes them.

use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::{
    grid::Pos,
    mazewar::{
        maze::Maze,
        player::Id,
        rules::{Phase, Pose, Tally, compass},
        world::{self, World},
    },
};

#[derive(PartialEq, Serialize)]
pub struct Line<'world> {
    /// For a spectator.
    #[serde(skip_serializing_if = "Option::is_none")]
    time_ms: Option<u64>,
    me: Option<Me<'world>>,
    others: Vec<Rat<'world>>,
    missile: Option<Cell>,
    missiles: Vec<Missile>,
    commands: u64,
    chat: Vec<ChatLine<'world>>,
    r#match: Option<Match<'world>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maze: Option<Vec<String>>,
}

#[derive(PartialEq, Serialize)]
struct Me<'world> {
    #[serde(flatten)]
    rat: Rat<'world>,
    #[serde(flatten)]
    counts: Counts,
    tagged_by: Option<Identity<'world>>,
}

#[derive(PartialEq, Serialize)]
struct Rat<'world> {
    name: &'world str,
    x: usize,
    y: usize,
    dir: char,
    score: i32,
    id: HexId,
    lagging: bool,
}

#[derive(PartialEq, Serialize)]
struct Counts {
    shots: u32,
    tags: u32,
    tagged: u32,
}

#[derive(PartialEq, Serialize)]
struct Identity<'world> {
    name: &'world str,
    id: HexId,
}

#[derive(PartialEq, Serialize)]
struct Cell {
    x: usize,
    y: usize,
}

#[derive(PartialEq, Serialize)]
struct Missile {
    x: usize,
    y: usize,
    dir: char,
    owner: HexId,
}

#[derive(PartialEq, Serialize)]
struct ChatLine<'world> {
    from: &'world str,
    text: &'world str,
    id: HexId,
    number: u32,
}

#[derive(PartialEq, Serialize)]
struct Match<'world> {
    phase: &'static str,
    remaining_ms: Milliseconds,
    standings: Vec<Standing<'world>>,
}

#[derive(PartialEq, Serialize)]
struct Standing<'world> {
    name: &'world str,
    score: i32,
    id: HexId,
    #[serde(flatten)]
    counts: Counts,
    left: bool,
}

/// An id as `--list` and `--sniff` print it.
#[derive(PartialEq)]
struct HexId(Id);

impl Serialize for HexId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

/// Two times that a clock shows as the same second are equal, or every wake-up would print a line.
#[derive(Serialize)]
struct Milliseconds(u128);

impl PartialEq for Milliseconds {
    fn eq(&self, other: &Self) -> bool {
        self.0.div_ceil(1000) == other.0.div_ceil(1000)
    }
}

impl<'world> Line<'world> {
    /// `commands` is how many have been applied.
    pub fn new(world: &'world World, commands: u64) -> Self {
        let tagged_by = world.last_hit.as_ref().map(|hit| identity(&hit.shooter));
        let theirs = world.missiles.iter().filter(|missile| missile.owner != world.me.id);
        Self {
            time_ms: None,
            me: Some(Me { rat: rat(&world.me), counts: counts(world.tally), tagged_by }),
            others: world.opponents().map(rat).collect(),
            missile: world.my_missile().map(|pose| Cell { x: pose.pos.x, y: pose.pos.y }),
            missiles: theirs.map(missile).collect(),
            commands,
            chat: world.chat.iter().map(chat_line).collect(),
            r#match: world.current_match.as_ref().map(current_match),
            maze: None,
        }
    }

    /// It has no time, so that two lines differ only if the game does.
    pub fn watching(overview: &'world world::Overview) -> Self {
        Self {
            time_ms: None,
            me: None,
            others: overview.rats.iter().filter(|rat| !rat.away).map(rat).collect(),
            missile: None,
            missiles: overview.missiles.iter().map(missile).collect(),
            commands: 0,
            chat: overview.chat.iter().map(chat_line).collect(),
            r#match: overview.current_match.as_ref().map(current_match),
            maze: None,
        }
    }

    pub fn with_time(self, time: Duration) -> Self {
        Self { time_ms: Some(time.as_millis() as u64), ..self }
    }

    pub fn with_maze(self, maze: &Maze) -> Self {
        Self { maze: Some(maze.to_string().lines().map(String::from).collect()), ..self }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is text")
    }
}

fn rat(rat: &world::Rat) -> Rat<'_> {
    let world::Rat { id, ref name, pose, score, lagging, .. } = *rat;
    let Pose { pos: Pos { x, y }, dir } = pose;
    Rat { name: name.as_str(), x, y, dir: compass(dir), score, id: HexId(id), lagging }
}

fn counts(Tally { shots, tags, tagged }: Tally) -> Counts {
    Counts { shots, tags, tagged }
}

fn identity(player: &world::Identity) -> Identity<'_> {
    Identity { name: player.name.as_str(), id: HexId(player.id) }
}

fn missile(&world::MissileInFlight { owner, pose }: &world::MissileInFlight) -> Missile {
    Missile { x: pose.pos.x, y: pose.pos.y, dir: compass(pose.dir), owner: HexId(owner) }
}

fn chat_line(world::ChatLine { from, number, text }: &world::ChatLine) -> ChatLine<'_> {
    ChatLine { from: from.name.as_str(), text: text.as_str(), id: HexId(from.id), number: *number }
}

fn current_match(current: &world::Match) -> Match<'_> {
    let phase = match current.phase {
        Phase::Countdown => "countdown",
        Phase::Playing => "playing",
        Phase::Over => "over",
    };
    let standings = current.standings.iter().map(standing).collect();
    Match { phase, remaining_ms: Milliseconds(current.remaining.as_millis()), standings }
}

fn standing(standing: &world::Standing) -> Standing<'_> {
    let world::Standing { id, ref name, tally, has_left } = *standing;
    Standing {
        name: name.as_str(),
        score: tally.score(),
        id: HexId(id),
        counts: counts(tally),
        left: has_left,
    }
}
