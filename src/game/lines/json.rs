//! The lines that `--headless` prints and recordings keep. docs/goldchase-programs.md is their
//! reference.

use std::{fmt, ops::Not};

use serde::{Deserialize, Serialize};

use crate::{
    game::rules::{
        Event, Format, Gold, Message, Phase, Piece, READY_LIMIT, Reply, Seat, Snapshot, Who,
    },
    grid::Pos,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Line {
    Start {
        me: Option<u8>,
        walls: Vec<String>,
        #[serde(flatten)]
        board: Board,
        rounds: bool,
        chase: bool,
        first_to: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        offside_line: Option<u32>,
    },
    Board(Board),
    #[serde(skip_deserializing)]
    Reply {
        #[serde(skip_deserializing)]
        result: &'static str,
        x: usize,
        y: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        undelivered: Vec<u8>,
    },
    Joined(PlayerEntry),
    Moved {
        number: u8,
        x: usize,
        y: usize,
    },
    Said {
        /// 0 for a watcher.
        number: u8,
        name: String,
        text: String,
        private: bool,
    },
    /// Any other event is a line as it stands.
    #[serde(skip)]
    Event(Event),
    /// What [`Line::parse`] has yet to read as an event.
    #[serde(other, skip_serializing)]
    Other,
}

/// Everything that can change.
#[derive(Default, Serialize, Deserialize)]
pub struct Board {
    pub gold: Vec<[usize; 2]>,
    pub players: Vec<PlayerEntry>,
    pub carrier: Option<u8>,
    pub round: u32,
    pub starts_in_ms: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PlayerEntry {
    pub number: u8,
    pub x: usize,
    pub y: usize,
    name: String,
    pub bot: bool,
    pub wins: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub away: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub offside: bool,
}

impl PlayerEntry {
    fn new(who: &Who, Pos { x, y }: Pos, bot: bool) -> Self {
        Self {
            number: who.seat.number(),
            x,
            y,
            name: who.name.to_string(),
            bot,
            wins: 0,
            away: false,
            offside: false,
        }
    }

    fn of(player: &Piece, snapshot: &Snapshot) -> Self {
        // A podium shows the last match's wins, but the board is the next match's.
        let wins = if matches!(snapshot.phase, Phase::Podium(_)) { 0 } else { player.wins };
        Self {
            wins,
            away: player.is_away,
            offside: player.is_offside,
            ..Self::new(&player.who, player.pos, player.kind.is_bot())
        }
    }

    /// `None` if a recording has no valid number or name here.
    pub fn who(&self) -> Option<Who> {
        Some(Who { seat: Seat::from_number(self.number)?, name: self.name.parse().ok()? })
    }
}

impl Board {
    fn of(snapshot: &Snapshot) -> Self {
        // A program that has a seat is ready, so for it the start is never open-ended.
        let starts_in = snapshot.starts_in.or(snapshot.me.and(Some(READY_LIMIT)));
        Self {
            gold: snapshot.gold.iter().map(|&Pos { x, y }| [x, y]).collect(),
            players: snapshot.players.iter().map(|it| PlayerEntry::of(it, snapshot)).collect(),
            carrier: snapshot.carrier.map(Seat::number),
            round: snapshot.round,
            starts_in_ms: starts_in.map(|left| left.as_millis() as u32),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let json = match self {
            Self::Event(event) => serde_json::to_string(event),
            line => serde_json::to_string(line),
        };
        out.write_str(&json.expect("a line is plain data"))
    }
}

impl Line {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        match serde_json::from_str(json)? {
            Self::Other => serde_json::from_str(json).map(Self::Event),
            line => Ok(line),
        }
    }

    pub fn start(snapshot: &Snapshot) -> Self {
        Self::Start {
            me: snapshot.me.map(Seat::number),
            walls: snapshot.field.map.to_string().lines().map(String::from).collect(),
            board: Board::of(snapshot),
            rounds: snapshot.format().has_rounds(),
            chase: snapshot.format() == Format::Chase,
            first_to: snapshot.settings.first_to,
            offside_line: snapshot.offside_line,
        }
    }

    pub fn board(snapshot: &Snapshot) -> Self {
        Self::Board(Board::of(snapshot))
    }

    /// The reply to a command that reached the rules. `at` is where the player now stands.
    pub fn reply(reply: &Reply, at: Pos) -> Self {
        let (result, missed) = match reply {
            Reply::Blocked => ("blocked", &[][..]),
            Reply::Moved(_) => ("moved", &[][..]),
            Reply::Found(_, Gold::Fools) => ("fools_gold", &[][..]),
            Reply::Found(_, Gold::Real) => ("real_gold", &[][..]),
            Reply::Stole(_) => ("stole", &[][..]),
            Reply::Won => ("won", &[][..]),
            Reply::Waited | Reply::Done => ("waited", &[][..]),
            Reply::Sent { missed } => ("said", &missed[..]),
        };
        let undelivered = missed.iter().map(|seat| seat.number()).collect();
        Self::Reply { result, x: at.x, y: at.y, error: None, undelivered }
    }

    pub fn quit(Pos { x, y }: Pos) -> Self {
        Self::Reply { result: "quit", x, y, error: None, undelivered: Vec::new() }
    }

    pub fn error(why: impl ToString, Pos { x, y }: Pos) -> Self {
        Self::Reply { result: "error", x, y, error: Some(why.to_string()), undelivered: Vec::new() }
    }

    pub fn message(Message { from, text, is_private }: Message) -> Self {
        let (number, name) = (from.seat.map_or(0, Seat::number), from.name.to_string());
        Self::Said { number, name, text, private: is_private }
    }

    /// `None` for what a program is not told.
    pub fn event(event: &Event, snapshot: &Snapshot) -> Option<Self> {
        Some(match event.clone() {
            Event::Reply(_) | Event::Arrived { .. } => return None,
            Event::Joined { who, at, is_bot } => {
                // Somebody who has waited for a seat may have won before.
                let seated = snapshot.player(who.seat).filter(|player| player.who == who);
                let wins = seated.map_or(0, |player| PlayerEntry::of(player, snapshot).wins);
                Self::Joined(PlayerEntry { wins, ..PlayerEntry::new(&who, at, is_bot) })
            }
            Event::Said { from, text } => Self::message(Message { from, text, is_private: false }),
            Event::NewRound { .. } | Event::Missed => Self::board(snapshot),
            event => Self::Event(event),
        })
    }

    /// Where this line says that players stand, by seat number.
    pub fn positions(&self) -> Vec<(u8, Pos)> {
        let position = |it: &PlayerEntry| (it.number, Pos::new(it.x, it.y));
        match self {
            Self::Start { board, .. } | Self::Board(board) => {
                board.players.iter().map(position).collect()
            }
            Self::Joined(player) => vec![position(player)],
            &Self::Moved { number, x, y } => vec![(number, Pos::new(x, y))],
            _ => Vec::new(),
        }
    }
}
