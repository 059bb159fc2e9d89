//! Bounded rings of records: those of events for everybody, and an inbox for each seat.
//!
//! A writer fills the next record and only then counts it, so a record that its writer died
//! filling was never added. A reader takes no lock, and checks afterwards that the record was not
//! overwritten meanwhile.

use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Release},
};

use serde::{Serialize, de::DeserializeOwned};

use super::encoding::Text;
use crate::{
    game::rules::{Event, INBOX_CAPACITY, MAX_MESSAGE_CHARS, Seat},
    name::Name,
};

/// The longest message in four-byte characters, a name that is all escapes, and the JSON around them.
const RECORD_BYTES: usize = MAX_MESSAGE_CHARS * 4 + Name::MAX_BYTES * 2 + 72;

pub const EVENT_CAPACITY: usize = 64;

/// The ring of everything but chat.
const BOARD: usize = 0;
/// The ring of what watchers say. Before it, each seat's chat has the ring of its number.
const WATCHERS: usize = Seat::COUNT + 1;
const RINGS: usize = WATCHERS + 1;

/// Never overwritten: the rules deliver nothing to a full one.
pub type Inbox = Ring<INBOX_CAPACITY>;

/// An event or a message. It is kept as JSON, so that a new kind needs no encoding of its own.
#[repr(C)]
struct Record {
    /// For an event, how many all the rings had before it.
    sequence: AtomicU32,
    json: Text<{ RECORD_BYTES.div_ceil(8) }>,
}

/// `CAPACITY` is a power of two, so that the count may wrap around.
#[repr(C, align(8))]
pub struct Ring<const CAPACITY: usize> {
    count: AtomicU32,
    records: [Record; CAPACITY],
}

impl<const CAPACITY: usize> Ring<CAPACITY> {
    /// How many records have ever been added.
    pub fn count(&self) -> u32 {
        self.count.load(Acquire)
    }

    fn record(&self, number: u32) -> &Record {
        &self.records[number as usize % CAPACITY]
    }

    pub fn push(&self, value: &impl Serialize, sequence: u32) {
        let count = self.count();
        let record = self.record(count);
        record.json.store(&serde_json::to_vec(value).expect("a record is plain data"));
        record.sequence.store(sequence, Release);
        self.count.store(count.wrapping_add(1), Release);
    }

    /// `None` if the record is corrupt.
    pub fn get<T: DeserializeOwned>(&self, number: u32) -> Option<T> {
        serde_json::from_slice(&self.record(number).json.load()).ok()
    }
}

/// Chat has rings of its own, so that however much a player says, it overwrites only what they said.
#[repr(C)]
pub struct EventRings([Ring<EVENT_CAPACITY>; RINGS]);

impl EventRings {
    /// Changes with every event but chat.
    pub fn revision(&self) -> u32 {
        self.0[BOARD].count()
    }

    pub fn push(&self, event: &Event) {
        let ring = match event {
            Event::Said { from, .. } => from.seat.map_or(WATCHERS, |seat| seat.number().into()),
            _ => BOARD,
        };
        self.0[ring].push(event, self.total());
    }

    fn total(&self) -> u32 {
        self.0.iter().map(Ring::count).fold(0, u32::wrapping_add)
    }
}

/// One process's place in each ring of events.
pub struct EventReader {
    next: [u32; RINGS],
}

impl EventReader {
    /// A reader of the events from now on.
    pub(super) fn new(rings: &EventRings) -> Self {
        Self { next: rings.0.each_ref().map(Ring::count) }
    }

    /// Goes back over the latest events, but not over chat.
    pub fn rewind(&mut self, events: u32) {
        self.next[BOARD] = self.next[BOARD].saturating_sub(events);
    }

    /// The oldest unread event. A reader who has fallen a whole ring behind gets [`Event::Missed`]
    /// and skips to its end, or in a ring of chat skips to the oldest line that is left.
    pub(super) fn read(&mut self, rings: &EventRings) -> Option<Event> {
        // Each ring may need a skip first.
        for _ in 0..=RINGS {
            let unread = (0..RINGS).filter(|&index| rings.0[index].count() != self.next[index]);
            let stamps =
                unread.map(|it| (it, rings.0[it].record(self.next[it]).sequence.load(Acquire)));
            // Compared by their difference, since they wrap around.
            let (index, _) =
                stamps.min_by(|one, other| (one.1.wrapping_sub(other.1) as i32).cmp(&0))?;
            if let Some(event) = self.read_from(index, &rings.0[index]) {
                return Some(event);
            }
        }
        None
    }

    fn read_from(&mut self, index: usize, ring: &Ring<EVENT_CAPACITY>) -> Option<Event> {
        let next = &mut self.next[index];
        let (event, count) = (ring.get(*next), ring.count());
        // With exactly `EVENT_CAPACITY` unread, a writer may be filling this record right now.
        if (count.wrapping_sub(*next) as usize) < EVENT_CAPACITY {
            *next = next.wrapping_add(1);
            Some(event.unwrap_or(Event::Missed))
        } else if index == BOARD {
            *next = count;
            Some(Event::Missed)
        } else {
            *next = count.wrapping_sub(EVENT_CAPACITY as u32 - 1);
            None
        }
    }
}
