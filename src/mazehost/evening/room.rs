//! Who is where and what was said, and the lines of JSON in which the server and a lobby talk.

use std::{
    collections::{BTreeSet, VecDeque},
    fmt,
    os::fd::RawFd,
};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::game::rules::Seat;

/// Where a lobby finds its socket to the server.
pub const SERVER_FD: RawFd = 3;
pub const GOLD_CHASE_SEATS: usize = Seat::COUNT;
pub const MAX_CHAT_BYTES: usize = 200;
const MAX_CHAT_LINES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Game {
    Goldchase,
    Mazewar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Table {
    /// Numbered from 1.
    GoldChase(u8),
    Mazewar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Whereabouts {
    Lobby,
    /// Seated, or in the queue. The game itself decides which.
    Playing(Table),
    Watching(Table),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Person {
    pub id: u64,
    pub name: String,
    pub whereabouts: Whereabouts,
    pub is_away: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChatLine {
    /// `None` for news of an arrival or a departure.
    pub speaker: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Room {
    /// In the order in which they came.
    pub people: Vec<Person>,
    /// Oldest first.
    pub chat: VecDeque<ChatLine>,
}

/// The server's first line to a lobby. Each later one is the whole [`Room`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Greeting {
    /// The guest's own [`Person::id`].
    pub id: u64,
    /// Why the game that they come from failed.
    pub complaint: Option<String>,
}

/// From a lobby. After any but `Say` it exits, and the server starts the game on its terminal.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Say(String),
    Go(Whereabouts),
    /// Wherever there is a seat, which only the server can tell when a class all ask at once.
    Play(Game),
}

impl Game {
    pub fn program(self) -> &'static str {
        match self {
            Self::Goldchase => "goldchase",
            Self::Mazewar => "mazewar",
        }
    }

    pub fn first_table(self) -> Table {
        match self {
            Self::Goldchase => Table::GoldChase(1),
            Self::Mazewar => Table::Mazewar,
        }
    }
}

impl Table {
    pub fn game(self) -> Game {
        match self {
            Self::GoldChase(_) => Game::Goldchase,
            Self::Mazewar => Game::Mazewar,
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::GoldChase(number) => write!(out, "Gold Chase {number}"),
            Self::Mazewar => write!(out, "Mazewar"),
        }
    }
}

impl Whereabouts {
    pub fn table(self) -> Option<Table> {
        match self {
            Self::Lobby => None,
            Self::Playing(table) | Self::Watching(table) => Some(table),
        }
    }
}

impl Room {
    pub fn at(&self, whereabouts: Whereabouts) -> impl Iterator<Item = &Person> {
        self.people.iter().filter(move |person| person.whereabouts == whereabouts)
    }

    pub fn players(&self, table: Table) -> usize {
        self.at(Whereabouts::Playing(table)).count()
    }

    pub fn is_full(&self, table: Table) -> bool {
        table != Table::Mazewar && self.players(table) >= GOLD_CHASE_SEATS
    }

    pub fn is_in_use(&self, table: Table) -> bool {
        self.people.iter().any(|person| person.whereabouts.table() == Some(table))
    }

    /// The first table in use that has a seat, or else a new one.
    pub fn free_table(&self, game: Game) -> Table {
        let with_seats = (1..=u8::MAX).map(Table::GoldChase).filter(|&table| !self.is_full(table));
        match game {
            Game::Goldchase => with_seats.min_by_key(|&table| !self.is_in_use(table)),
            Game::Mazewar => None,
        }
        .unwrap_or(game.first_table())
    }

    /// Those in use, and always one of each game that has a seat.
    pub fn tables(&self) -> Vec<Table> {
        let in_use = self.people.iter().filter_map(|person| person.whereabouts.table());
        let free = Game::value_variants().iter().map(|&game| self.free_table(game));
        BTreeSet::from_iter(in_use.chain(free)).into_iter().collect()
    }

    pub fn add_line(&mut self, speaker: Option<String>, text: String) {
        if self.chat.len() == MAX_CHAT_LINES {
            self.chat.pop_front();
        }
        self.chat.push_back(ChatLine { speaker, text });
    }
}

pub fn to_line(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("these types are plain data") + "\n"
}
