//! The lines of JSON in which the server and a lobby talk.

use std::{collections::VecDeque, mem::take};

use serde::{Deserialize, Serialize};

use super::{
    Board, ChatLine, Game, Person, Room, Standings, Table, TableId, TableSettings, Whereabouts,
};
use crate::name::Name;

/// The server's first line to a lobby. Each later one is a [`RoomUpdate`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Greeting {
    /// The guest's own [`Person::name`].
    pub name: Name,
    pub boards: Vec<Board>,
    /// Why their last request was refused, or why the game that they come from failed.
    pub complaint: Option<String>,
    /// The table that they have just left.
    pub table: Option<TableId>,
}

/// The room, without those of its long lists that have not changed. Late in a full evening, every
/// lobby would otherwise parse them all for each line of chat.
#[derive(Serialize, Deserialize)]
pub struct RoomUpdate {
    people: Option<Vec<Person>>,
    chat: Option<VecDeque<ChatLine>>,
    standings: Option<Standings>,
    tables: Vec<Table>,
    is_last_call: bool,
}

/// From a lobby. After any but `Say` it exits, and the server starts the game on its terminal.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Say(String),
    Go(Whereabouts),
    /// Sit at any table with a free seat. The server chooses, since many may ask at once.
    Play(Game),
    /// Open a table, and sit down there.
    Open(TableSettings),
}

impl RoomUpdate {
    pub fn between(old: &Room, new: &Room) -> Self {
        Self {
            people: (new.people != old.people).then(|| new.people.clone()),
            chat: (new.chat != old.chat).then(|| new.chat.clone()),
            standings: (new.standings != old.standings).then(|| new.standings.clone()),
            tables: new.tables.clone(),
            is_last_call: new.is_last_call,
        }
    }

    pub fn apply(self, room: &mut Room) {
        room.people = self.people.unwrap_or(take(&mut room.people));
        room.chat = self.chat.unwrap_or(take(&mut room.chat));
        room.standings = self.standings.unwrap_or(take(&mut room.standings));
        (room.tables, room.is_last_call) = (self.tables, self.is_last_call);
    }
}

pub fn to_line(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("these types are plain data") + "\n"
}
