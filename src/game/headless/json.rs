//! The lines that `--headless` prints. docs/goldchase-programs.md is their reference.

use std::fmt;

use serde::Serialize;

use crate::{
    game::rules::{Event, Format, Gold, Message, Phase, Piece, Reply, Seat, Snapshot, Who},
    grid::Pos,
};

#[derive(Serialize)]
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
    },
    Board(Board),
    Reply {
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
    Left {
        number: u8,
        name: String,
        dropped: Option<[usize; 2]>,
    },
    Found {
        number: u8,
        x: usize,
        y: usize,
        gold: Option<&'static str>,
    },
    Stole {
        number: u8,
        from: u8,
    },
    Won {
        number: u8,
        round: u32,
        ends_match: bool,
    },
    Said {
        number: u8,
        name: String,
        text: String,
        private: bool,
    },
}

/// Everything that can change.
#[derive(Serialize)]
pub struct Board {
    gold: Vec<[usize; 2]>,
    players: Vec<PlayerEntry>,
    carrier: Option<u8>,
    round: u32,
    starts_in_ms: u128,
}

#[derive(Serialize)]
pub struct PlayerEntry {
    number: u8,
    x: usize,
    y: usize,
    name: String,
    bot: bool,
    wins: u32,
}

impl PlayerEntry {
    fn new(who: &Who, Pos { x, y }: Pos, bot: bool, wins: u32) -> Self {
        Self { number: who.seat.number(), x, y, name: who.name.to_string(), bot, wins }
    }
}

impl Board {
    fn of(snapshot: &Snapshot) -> Self {
        // A podium shows the last match's wins, but this board is the next match's.
        let is_podium = matches!(snapshot.phase, Phase::Podium(_));
        let entry = |Piece { who, kind, pos, wins, .. }: &Piece| {
            PlayerEntry::new(who, *pos, kind.is_bot(), if is_podium { 0 } else { *wins })
        };
        Self {
            gold: snapshot.gold.iter().map(|&Pos { x, y }| [x, y]).collect(),
            players: snapshot.players.iter().map(entry).collect(),
            carrier: snapshot.carrier.map(Seat::number),
            round: snapshot.round,
            starts_in_ms: snapshot.phase.time_to_start().as_millis(),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).expect("a line is plain data"))
    }
}

impl Line {
    pub fn start(snapshot: &Snapshot) -> Self {
        Self::Start {
            me: snapshot.me.map(Seat::number),
            walls: snapshot.field.map.to_string().lines().map(String::from).collect(),
            board: Board::of(snapshot),
            rounds: snapshot.format().has_rounds(),
            chase: snapshot.format() == Format::Chase,
            first_to: snapshot.settings.first_to,
        }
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
        let (number, name) = (from.seat.number(), from.name.to_string());
        Self::Said { number, name, text, private: is_private }
    }

    /// `None` for a reply.
    pub fn event(event: &Event, snapshot: &Snapshot) -> Option<Self> {
        Some(match event.clone() {
            Event::Reply(_) => return None,
            Event::Joined { who, at, is_bot } => {
                Self::Joined(PlayerEntry::new(&who, at, is_bot, 0))
            }
            Event::Left { who, dropped, .. } => Self::Left {
                number: who.seat.number(),
                name: who.name.to_string(),
                dropped: dropped.map(|Pos { x, y }| [x, y]),
            },
            Event::Found { who, at: Pos { x, y }, gold } => {
                let gold = gold.map(|gold| if gold == Gold::Real { "real" } else { "fools" });
                Self::Found { number: who.seat.number(), x, y, gold }
            }
            Event::Stole { who, from } => {
                Self::Stole { number: who.seat.number(), from: from.seat.number() }
            }
            Event::Won { who, round, ends_match } => {
                Self::Won { number: who.seat.number(), round, ends_match }
            }
            Event::Said { who, text } => {
                Self::message(Message { from: who, text, is_private: false })
            }
            Event::NewRound { .. } | Event::Missed => Self::Board(Board::of(snapshot)),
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
