//! One guest's entry in the room, and what they ask for.

use std::iter;

use tokio::{
    select,
    sync::{Mutex, broadcast},
    time::Instant,
};
use tokio_util::sync::CancellationToken;

use super::{
    ChatLine, MAX_CHAT_BYTES, Person, Request, Room, TIME_TO_READ, Table, TableSettings,
    Whereabouts, results::SCORES_SHOWN, tables,
};
use crate::{mazehost::ServerState, name::Name, plain_text::printable};

/// Dropping it makes room for another.
pub struct Guest {
    pub state: &'static ServerState,
    pub name: Name,
    /// As they gave it, with no number added.
    pub login: Name,
    /// Cancelled when the visit must end: the server ends, the host removes them, or they stay away.
    pub stop: CancellationToken,
    announcements: Mutex<broadcast::Receiver<(Instant, String)>>,
}

impl Guest {
    /// Puts a newcomer in the lobby. Those who are away count against the cap.
    pub fn admit(state: &'static ServerState, login: Name) -> Result<Self, String> {
        let max = state.capacity.guests;
        let name = match &*state.room.borrow() {
            room if room.is_last_call => return Err("the evening is ending".into()),
            room if room.people.len() >= max => {
                return Err(format!("the server is full, with {max} guests"));
            }
            room => unused_name(room, &login),
        };
        let stop = state.shutdown.child_token();
        let announcements = Mutex::new(state.announcements.subscribe());
        state.room.send_modify(|room| {
            room.add_line(ChatLine::News(format!("{name} arrived")));
            room.people.push(Person {
                name: name.clone(),
                whereabouts: Whereabouts::Lobby,
                is_away: false,
                last_match: None,
                stop: stop.clone(),
            });
        });
        Ok(Self { state, name, login, stop, announcements })
    }

    pub fn whereabouts(&self) -> Whereabouts {
        self.entry(&self.state.room.borrow()).whereabouts
    }

    pub fn is_in_lobby(&self) -> bool {
        self.whereabouts() == Whereabouts::Lobby
    }

    pub fn table(&self) -> Option<Table> {
        let id = self.whereabouts().table()?;
        self.state.room.borrow().table(id).cloned()
    }

    pub fn is_away(&self) -> bool {
        self.entry(&self.state.room.borrow()).is_away
    }

    pub fn set_away(&self, is_away: bool) {
        self.update(|me| me.is_away = is_away);
    }

    /// Resolves once they have been moved, as when their table closes, or their visit must end.
    pub async fn until_gone_from(&self, place: Whereabouts) {
        select! {
            () = self.state.until(|room| self.entry(room).whereabouts != place) => {}
            () = self.stop.cancelled() => {}
        }
    }

    /// The next announcement for a game that started at this time. One that was made just before
    /// counts too, since the guest had no time to read it in the lobby.
    pub async fn next_announcement(&self, started: Instant) -> String {
        loop {
            if let Ok((made, text)) = self.announcements.lock().await.recv().await
                && started < made + TIME_TO_READ
            {
                return text + "\n";
            }
        }
    }

    /// An error is a message for the guest.
    pub fn handle(&self, request: Request) -> Result<(), String> {
        let ServerState { room, launcher, .. } = self.state;
        let table = match request {
            Request::Say(text) if text.len() > MAX_CHAT_BYTES => return Ok(()),
            Request::Say(text) => {
                let line = ChatLine::Said(self.name.clone(), printable(&text));
                room.send_modify(|room| room.add_line(line));
                return Ok(());
            }
            Request::Go(place @ (Whereabouts::Lobby | Whereabouts::Watching(_))) => {
                return self.go(place);
            }
            _ if room.borrow().is_last_call => return Err("the evening is ending".into()),
            Request::Go(Whereabouts::Playing(table)) => table,
            Request::Open(settings) if !settings.is_offered(&launcher.boards) => {
                return Err("no such table is offered".into());
            }
            Request::Open(settings) => tables::open(self.state, settings)?,
            Request::Play(game) => {
                let free = match launcher.only_game {
                    Some(_) => room.borrow().tables_of(game).next(),
                    None => room.borrow().free_table(game),
                };
                let usual = TableSettings::usual(game, &launcher.boards);
                free.map_or_else(|| tables::open(self.state, usual), Ok)?
            }
        };
        self.go(Whereabouts::Playing(table))
    }

    fn go(&self, place: Whereabouts) -> Result<(), String> {
        if let Some(table) = place.table()
            && self.state.room.borrow().table(table).is_none()
        {
            return Err(format!("{table} has closed"));
        }
        let unfinished = self.table().and_then(|left| {
            let scores = left.scores.filter(|it| it.has_begun())?;
            Some(format!("{}, when you left: {}", left.id, scores.list(SCORES_SHOWN, false)))
        });
        self.update(|me| {
            me.whereabouts = place;
            me.last_match = unfinished.or(me.last_match.take()).filter(|_| place.table().is_none());
        });
        Ok(())
    }

    fn entry<'room>(&self, room: &'room Room) -> &'room Person {
        room.people.iter().find(|it| it.name == self.name).expect("a guest is listed until dropped")
    }

    fn update(&self, change: impl FnOnce(&mut Person)) {
        self.state.room.send_if_modified(|room| {
            room.people.iter_mut().find(|person| person.name == self.name).map(change).is_some()
        });
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.state.room.send_modify(|room| {
            room.people.retain(|person| person.name != self.name);
            room.add_line(ChatLine::News(format!("{} left", self.name)));
        });
    }
}

/// A second `ann` becomes `ann 2`, so that the standings and the host can tell them apart.
fn unused_name(room: &Room, login: &Name) -> Name {
    let numbered = (2..).filter_map(|number| {
        let (mut stem, suffix) = (login.to_string(), format!(" {number}"));
        while stem.len() + suffix.len() > Name::MAX_BYTES {
            stem.pop();
        }
        (stem + &suffix).parse().ok()
    });
    let mut names = iter::once(login.clone()).chain(numbered);
    names.find(|name| room.person(name).is_none()).expect("there are more numbers than guests")
}
