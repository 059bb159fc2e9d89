//! The list of guests, which every lobby shows.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::sync::watch;

use super::room::{MAX_CHAT_BYTES, Person, Request, Room, Whereabouts};
use crate::{name::Name, plain_text::printable};

pub struct Guests {
    max: usize,
    room: watch::Sender<Room>,
    next_id: AtomicU64,
}

/// One guest's entry in the list. Dropping it makes room for another.
pub struct Guest<'list> {
    room: &'list watch::Sender<Room>,
    pub id: u64,
    pub name: Name,
}

impl Guests {
    pub fn new(max: usize) -> Self {
        Self { max, room: watch::Sender::default(), next_id: AtomicU64::new(0) }
    }

    pub fn subscribe(&self) -> watch::Receiver<Room> {
        self.room.subscribe()
    }

    /// Puts a newcomer in the lobby. Those who are away count against the cap.
    pub fn admit(&self, name: Name) -> Result<Guest<'_>, String> {
        if self.room.borrow().people.len() >= self.max {
            return Err(format!("the server is full, with {} guests", self.max));
        }
        let id = self.next_id.fetch_add(1, Relaxed);
        self.room.send_modify(|room| {
            let (name, whereabouts) = (name.to_string(), Whereabouts::Lobby);
            room.add_line(None, format!("{name} arrived"));
            room.people.push(Person { id, name, whereabouts, is_away: false });
        });
        Ok(Guest { room: &self.room, id, name })
    }
}

impl Guest<'_> {
    pub fn whereabouts(&self) -> Whereabouts {
        self.read(|me| me.whereabouts)
    }

    pub fn is_away(&self) -> bool {
        self.read(|me| me.is_away)
    }

    pub fn handle(&self, request: Request) {
        match request {
            Request::Say(text) if text.len() > MAX_CHAT_BYTES => {}
            Request::Say(text) => {
                let speaker = Some(self.name.to_string());
                self.room.send_modify(|room| room.add_line(speaker, printable(&text)));
            }
            Request::Go(whereabouts) => self.update(|me| me.whereabouts = whereabouts),
            Request::Play(game) => {
                let table = self.room.borrow().free_table(game);
                self.handle(Request::Go(Whereabouts::Playing(table)));
            }
        }
    }

    pub fn set_away(&self, is_away: bool) {
        self.update(|me| me.is_away = is_away);
    }

    fn read<T>(&self, field: impl FnOnce(&Person) -> T) -> T {
        let room = self.room.borrow();
        field(room.people.iter().find(|it| it.id == self.id).expect("listed until dropped"))
    }

    fn update(&self, change: impl FnOnce(&mut Person)) {
        self.room.send_if_modified(|room| {
            room.people.iter_mut().find(|person| person.id == self.id).map(change).is_some()
        });
    }
}

impl Drop for Guest<'_> {
    fn drop(&mut self) {
        self.room.send_modify(|room| {
            room.people.retain(|person| person.id != self.id);
            room.add_line(None, format!("{} left", self.name));
        });
    }
}
