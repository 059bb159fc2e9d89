//! What `--inspect` shows beyond the rules' state: the semaphore and the locks. It takes neither.

use super::{EventReader, OpenError, SharedGame, locks::Lock, semaphore::Semaphore};
use crate::game::rules::{Attendance, Seat};

pub struct Inspector {
    semaphore: Semaphore,
}

/// The kernel's side of a game at one moment.
pub struct Inspection {
    pub semaphore: i32,
    /// The writer locks that are held. `None` is that of those who have no seat.
    pub writers: Vec<Option<Seat>>,
    /// The name of each other lock that all share, and whether it is held.
    pub locks: [(&'static str, bool); 3],
    /// The slots of the people whose own lock is held.
    pub alive: Vec<usize>,
}

impl Inspector {
    pub fn new(game: &SharedGame) -> Result<Self, OpenError> {
        Ok(Self { semaphore: Semaphore::open(game.game_name())? })
    }

    /// A reader that begins so many events ago.
    pub fn recent_events(game: &SharedGame, count: u32) -> EventReader {
        let mut reader = game.event_reader();
        reader.rewind(count);
        reader
    }

    pub fn inspect(&self, game: &SharedGame) -> Result<Inspection, OpenError> {
        let is_held = |lock: Lock| lock.is_held_by_another(&game.file);
        let (mut writers, mut alive) = (Vec::new(), Vec::new());
        for seat in Seat::all().map(Some).chain([None]) {
            writers.extend(is_held(Lock::Writer(seat))?.then_some(seat));
        }
        for person in game.people().filter(|it| it.attendance != Attendance::Left) {
            alive.extend(game.is_alive(person.id)?.then_some(person.slot));
        }
        let locks = [
            ("lifecycle", is_held(Lock::Lifecycle)?),
            ("bots", is_held(Lock::Bots)?),
            ("people", is_held(Lock::People)?),
        ];
        Ok(Inspection { semaphore: self.semaphore.value(), writers, locks, alive })
    }
}
