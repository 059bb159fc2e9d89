//! Who is where, and what was said.

use std::{collections::VecDeque, fmt, net::UdpSocket, sync::Arc};

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::{Game, MatchResult, Standings, TableSettings};
use crate::{game::rules::Seat, name::Name};

pub const MAX_CHAT_BYTES: usize = 200;
const MAX_CHAT_LINES: usize = 50;

/// Each game's tables are numbered from 1, and no number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TableId {
    pub game: Game,
    pub number: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Table {
    pub id: TableId,
    pub settings: TableSettings,
    /// For a Mazewar with a port of its own: its number, and the socket that reserves it.
    #[serde(skip)]
    pub port: Option<(u16, Arc<UdpSocket>)>,
    /// The scores so far, while a match is on.
    #[serde(skip)]
    pub scores: Option<MatchResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Whereabouts {
    Lobby,
    /// Seated, or in the queue. The game itself decides which.
    Playing(TableId),
    Watching(TableId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// The login name, with a number after it if that was taken. Nobody else here has it.
    pub name: Name,
    pub whereabouts: Whereabouts,
    pub is_away: bool,
    /// How their last match ended, or how it stood when they left.
    pub last_match: Option<String>,
    /// Cancelling it ends their visit.
    #[serde(skip)]
    pub stop: CancellationToken,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ChatLine {
    Said(Name, String),
    /// An arrival, a departure or a result.
    News(String),
    Announcement(String),
}

#[derive(Clone, Debug, Default)]
pub struct Room {
    /// In the order in which they came.
    pub people: Vec<Person>,
    /// In the order in which they were opened.
    pub tables: Vec<Table>,
    /// How many tables of each game have been opened.
    pub tables_opened: [u32; 2],
    /// Oldest first.
    pub chat: VecDeque<ChatLine>,
    pub standings: Standings,
    /// Nobody may sit down any more, and each table closes after its match.
    pub is_last_call: bool,
}

impl fmt::Display for TableId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.game, self.number)
    }
}

impl Whereabouts {
    pub fn table(self) -> Option<TableId> {
        match self {
            Self::Lobby => None,
            Self::Playing(table) | Self::Watching(table) => Some(table),
        }
    }
}

impl Person {
    pub fn describe_whereabouts(&self) -> String {
        match self.whereabouts {
            _ if self.is_away => "away".into(),
            Whereabouts::Lobby => "in the lobby".into(),
            Whereabouts::Playing(table) => table.to_string(),
            Whereabouts::Watching(_) => "watching".into(),
        }
    }
}

impl Room {
    pub fn person(&self, name: &Name) -> Option<&Person> {
        self.people.iter().find(|person| person.name.matches(name))
    }

    pub fn table(&self, id: TableId) -> Option<&Table> {
        self.tables.iter().find(|table| table.id == id)
    }

    pub fn at(&self, whereabouts: Whereabouts) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(move |person| person.whereabouts == whereabouts)
    }

    pub fn players(&self, table: TableId) -> usize {
        self.at(Whereabouts::Playing(table)).count()
    }

    pub fn is_full(&self, table: TableId) -> bool {
        table.game == Game::Goldchase && self.players(table) >= Seat::COUNT
    }

    pub fn is_in_use(&self, table: TableId) -> bool {
        self.people.iter().any(|person| person.whereabouts.table() == Some(table))
    }

    pub fn has_match_on(&self, table: TableId) -> bool {
        self.table(table).is_some_and(|table| table.scores.is_some())
    }

    pub fn tables_of(&self, game: Game) -> impl Iterator<Item = TableId> {
        self.tables.iter().map(|table| table.id).filter(move |id| id.game == game)
    }

    /// The first that has a seat.
    pub fn free_table(&self, game: Game) -> Option<TableId> {
        self.tables_of(game).find(|&table| !self.is_full(table))
    }

    /// Whether the last match has been played.
    pub fn is_over(&self) -> bool {
        self.is_last_call && self.tables.is_empty()
    }

    pub fn add_line(&mut self, line: ChatLine) {
        if self.chat.len() == MAX_CHAT_LINES {
            self.chat.pop_front();
        }
        self.chat.push_back(line);
    }
}
