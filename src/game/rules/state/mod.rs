//! A game's state, laid out so that processes can share it: a header, then the cells row by row.
//!
//! A live game keeps it in the segment, and a simulated one in ordinary memory. Reading takes no
//! lock, so a reader may see a change half made. The writer notifies everybody when it has
//! finished, and the reader looks again.

mod encoding;
mod layout;
mod memory;
mod ring;
#[cfg(test)]
mod tests;
mod values;
mod writer;

use std::{
    cell::RefCell,
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU8, Ordering::Acquire},
    },
    time::Duration,
};

use encoding::{NEVER, decode_place, decode_real_gold};
use layout::SeatRecord;
pub use layout::{Header, MAGIC, Setup, VERSION};
pub use memory::Memory;
pub use ring::EventReader;
pub(super) use values::time_left;
pub use values::{
    CarryLimit, Format, INBOX_CAPACITY, Occupant, Player, Protection, RealGold, Round, Settings,
    Time,
};
pub use writer::Writer;

use super::{Attendance, Event, Kind, MAX_PEOPLE, Person, PersonId, Score, Seat, Who};
use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    game::maps::field::Field,
    grid::{Grid, Pos},
    name::Name,
};

/// Every position that it gives is on the map, whatever the memory holds.
pub struct State {
    memory: Memory,
    setup: Setup,
    field: Arc<Field>,
    /// The gold at one revision. Finding it takes a look at every cell, which a step must not cost.
    gold: RefCell<Option<(u32, Arc<[Pos]>)>>,
    /// The name last read from each slot, with the id of its person, whose name never changes.
    names: RefCell<BTreeMap<usize, (u32, Name)>>,
}

impl State {
    /// Lays out a new game in memory that is all zeroes, and that nobody else uses yet.
    pub fn create(memory: Memory, setup: Setup, field: &Arc<Field>) -> Self {
        memory.header().write_setup(&setup);
        let state = Self::new(memory, setup, Arc::clone(field));
        state.writer(Time::ZERO).init_board();
        state
    }

    /// A game that is laid out already. `None` if its map has no floor.
    pub fn open(memory: Memory, setup: Setup) -> Option<Self> {
        let size = setup.settings.size;
        let is_wall = |pos| memory.cells()[size.index(pos)].load(Acquire) & G_WALL != 0;
        let field = Field::of(Grid::from_fn(size, is_wall))?;
        Some(Self::new(memory, setup, field))
    }

    fn new(memory: Memory, setup: Setup, field: Arc<Field>) -> Self {
        Self { memory, setup, field, gold: RefCell::default(), names: RefCell::default() }
    }

    pub fn field(&self) -> &Arc<Field> {
        &self.field
    }

    /// The bytes that `Map` draws. They tell real gold from fool's, so all else uses a snapshot.
    pub fn cells(&self) -> &[AtomicU8] {
        self.memory.cells()
    }

    /// Whether a later game has been laid out in the same memory.
    pub fn is_overwritten(&self) -> bool {
        self.header().game_id() != self.setup.id
    }

    /// Changes with every event, and so with anything on the board but a plain step.
    pub fn revision(&self) -> u32 {
        self.header().events.revision()
    }

    /// A reader of the events from now on.
    pub fn event_reader(&self) -> EventReader {
        EventReader::new(&self.header().events)
    }

    pub fn read_event(&self, reader: &mut EventReader) -> Option<Event> {
        let event = reader.read(&self.header().events)?;
        let is_on_map = event.place().is_none_or(|pos| self.settings().size.contains(pos));
        Some(if is_on_map { event } else { Event::Missed })
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    /// The cell's bits, as `goldchase.h` defines them.
    pub fn cell(&self, pos: Pos) -> u8 {
        self.cells()[self.settings().size.index(pos)].load(Acquire)
    }

    /// `None` for a slot that has never been used. Slots are used in order, below [`MAX_PEOPLE`].
    pub fn person(&self, slot: usize) -> Option<Person> {
        let record = &self.header().people[slot];
        let id = Some(record.id.load(Acquire)).filter(|&id| id != 0)?;
        let [wins, match_number, rounds_won, matches_won] =
            record.score.each_ref().map(|word| word.load(Acquire));
        Some(Person {
            slot,
            id: PersonId(id),
            kind: Kind::ALL[record.kind.load(Acquire) as usize % Kind::ALL.len()],
            attendance: Attendance::ALL
                [record.attendance.load(Acquire) as usize % Attendance::ALL.len()],
            wants_seat: record.wants_seat.load(Acquire) != 0,
            has_own_pace: record.has_own_pace.load(Acquire) != 0,
            since: record.since.load(),
            ready_for: record.ready_for.load(Acquire),
            score: Score { wins, match_number, rounds_won, matches_won },
        })
    }

    pub fn name(&self, slot: usize) -> Name {
        let (record, mut names) = (&self.header().people[slot], self.names.borrow_mut());
        let id = record.id.load(Acquire);
        if let Some((_, name)) = names.get(&slot).filter(|known| known.0 == id) {
            return name.clone();
        }
        let name = Name::from_bytes(&record.name.load())
            .unwrap_or_else(|_| Name::numbered("player", slot + 1));
        names.insert(slot, (id, name.clone()));
        name
    }

    /// `None` for a free seat. A dead player keeps theirs until somebody makes them leave.
    pub fn occupant(&self, seat: Seat) -> Option<Occupant> {
        let (pos, record) = (self.place(seat)?, self.record(seat));
        let id = PersonId(record.occupant.load(Acquire));
        Some(Occupant { id, pos, ready_at: record.ready_at.load() })
    }

    pub fn carry_limit(&self) -> CarryLimit {
        let header = self.header();
        CarryLimit {
            until: header.carry_until.load(),
            nearest: header.carry_nearest.load(Acquire),
            renewals: header.carry_renewals.load(Acquire),
        }
    }

    /// How many messages wait in the seat's inbox.
    pub fn unread(&self, seat: Seat) -> usize {
        let read = self.record(seat).messages_read.load(Acquire);
        self.header().inboxes[seat.index()].count().wrapping_sub(read) as usize
    }

    pub fn real_gold(&self) -> RealGold {
        decode_real_gold(self.header().real_gold.load(Acquire), self.settings().size)
    }

    pub fn protection(&self) -> Protection {
        let header = self.header();
        Protection {
            until: header.protected_until.load(),
            is_challenged: header.is_challenged.load(Acquire) != 0,
        }
    }

    pub fn round(&self) -> Round {
        let header = self.header();
        Round {
            number: header.round_number.load(Acquire),
            match_number: header.match_number.load(Acquire),
            podium_until: header.podium_until.load(),
            starts_at: Some(header.round_starts_at.load()).filter(|&time| time != NEVER),
        }
    }

    /// Every cell with gold of either kind, in reading order.
    pub fn gold(&self) -> Arc<[Pos]> {
        // The revision is read first, so a change during the search leads to another search.
        let revision = self.header().gold_revision.load(Acquire);
        let mut known = self.gold.borrow_mut();
        known.take_if(|(then, _)| *then != revision);
        let search = || {
            let cells = self.cells().iter().enumerate();
            let gold = cells.filter(|(_, cell)| cell.load(Acquire) & (G_GOLD | G_FOOL) != 0);
            (revision, gold.filter_map(|(index, _)| self.settings().size.pos(index)).collect())
        };
        Arc::clone(&known.get_or_insert_with(search).1)
    }

    fn header(&self) -> &Header {
        self.memory.header()
    }

    fn record(&self, seat: Seat) -> &SeatRecord {
        &self.header().seats[seat.index()]
    }

    fn place(&self, seat: Seat) -> Option<Pos> {
        decode_place(self.record(seat).place.load(Acquire), self.settings().size)
    }

    /// Including those who have left.
    pub fn people(&self) -> impl Iterator<Item = Person> {
        (0..MAX_PEOPLE).map_while(|slot| self.person(slot))
    }

    pub fn find(&self, id: PersonId) -> Option<Person> {
        let ids = self.header().people.iter().map(|record| record.id.load(Acquire));
        self.person(ids.take_while(|&it| it != 0).position(|it| it == id.0)?)
    }

    pub fn player(&self, seat: Seat) -> Option<Player> {
        let Occupant { id, pos, ready_at } = self.occupant(seat)?;
        Some(Player { seat, person: self.find(id)?, pos, ready_at })
    }

    /// Lowest seat first.
    pub fn players(&self) -> impl Iterator<Item = Player> {
        Seat::all().filter_map(|seat| self.player(seat))
    }

    pub fn seat_of(&self, id: PersonId) -> Option<Seat> {
        Seat::all().find(|&seat| {
            self.record(seat).occupant.load(Acquire) == id.0 && self.place(seat).is_some()
        })
    }

    /// Those who are present and have no seat.
    pub fn unseated(&self) -> impl Iterator<Item = Person> {
        self.people().filter(|it| it.is_present() && self.seat_of(it.id).is_none())
    }

    /// The people who wait for a seat, with the next first. Bots that wait come after them all, and
    /// are not counted.
    pub fn queue(&self) -> Vec<Person> {
        let mut queue =
            Vec::from_iter(self.unseated().filter(|it| it.wants_seat && !it.kind.is_bot()));
        queue.sort_by_key(|person| person.since);
        queue
    }

    /// Whether somebody has escaped from a plain game, which then has no real gold.
    pub fn is_won(&self) -> bool {
        !self.settings().format.has_rounds() && self.real_gold() == RealGold::Gone
    }

    pub(super) fn who(&self, player: Player) -> Who {
        Who { seat: player.seat, name: self.name(player.person.slot) }
    }

    pub(super) fn carrier(&self) -> Option<Seat> {
        match self.real_gold() {
            RealGold::Carried(seat) => Some(seat),
            RealGold::Lying(_) | RealGold::Gone => None,
        }
    }

    pub(super) fn is_offside(&self, seat: Seat) -> bool {
        self.record(seat).is_offside.load(Acquire) != 0 && self.carrier().is_some()
    }

    /// How long until the round starts. `None` while it waits for somebody to be ready.
    pub(super) fn time_to_start(&self, now: Time) -> Option<Duration> {
        self.round().starts_at.map(|start| time_left(start, now))
    }

    pub(super) fn has_started(&self, now: Time) -> bool {
        self.time_to_start(now) == Some(Duration::ZERO)
    }

    /// How long the countdown and the top speed still keep this seat's player from moving.
    pub fn delay(&self, seat: Seat, now: Time) -> Option<Duration> {
        Some(self.time_to_start(now)?.max(time_left(self.occupant(seat)?.ready_at, now)))
    }
}
