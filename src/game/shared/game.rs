//! Reading a running game, with or without a seat in it.
//!
//! Reading takes no lock, so a reader may see a change half made. The writer notifies everybody
//! when it has finished, and the reader looks again.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs::File,
    mem::offset_of,
    os::unix::fs::FileExt,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicU8, Ordering::Acquire},
    },
};

use nix::time::ClockId;

use super::{
    EventReader, GameName, OpenError,
    encoding::{NEVER, decode_place, decode_real_gold},
    errors::SystemError,
    layout::{self, Header, SeatRecord, Setup},
    locks::Lock,
    segment::{self, Mapping},
};
use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    game::rules::{
        Attendance, CarryLimit, Event, Kind, Occupant, Person, PersonId, RealGold, Round, Score,
        Seat, Settings, State, Time,
    },
    grid::{Grid, Pos},
    name::Name,
};

pub struct SharedGame {
    name: GameName,
    pub(super) file: Rc<File>,
    mapping: Mapping,
    pub(super) setup: Setup,
    /// The gold at one revision. Finding it takes a look at every cell, which a step must not cost.
    gold: RefCell<Option<(u32, Arc<[Pos]>)>>,
    /// The name last read from each slot, with the id of its person, whose name never changes.
    names: RefCell<BTreeMap<usize, (u32, Name)>>,
}

impl SharedGame {
    /// Opens a game without joining it. `None` if it is not running.
    pub fn open(name: &GameName) -> Result<Option<Self>, OpenError> {
        match segment::open(name)? {
            Some(file) if Lock::AllMembers.is_held_by_another(&file)? => {
                Self::attach(name, Rc::new(file)).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn attach(name: &GameName, file: Rc<File>) -> Result<Self, OpenError> {
        layout::check_version(&file)?;
        let setup = Mapping::new(&file, 0)?.header().read_setup().ok_or(OpenError::Corrupt)?;
        let mapping = Mapping::new(&file, setup.settings.size.area())?;
        Ok(Self::new(name, file, mapping, setup))
    }

    /// Blanks the segment and writes the header.
    pub(super) fn create(name: &GameName, file: Rc<File>, setup: Setup) -> Result<Self, OpenError> {
        let mapping = Mapping::blank(&file, setup.settings.size.area())?;
        mapping.header().write_setup(&setup);
        Ok(Self::new(name, file, mapping, setup))
    }

    fn new(name: &GameName, file: Rc<File>, mapping: Mapping, setup: Setup) -> Self {
        let (gold, names) = Default::default();
        Self { name: name.clone(), file, mapping, setup, gold, names }
    }

    pub fn game_name(&self) -> &GameName {
        &self.name
    }

    /// For the methods that every driver's game shares.
    pub fn state(&self) -> &dyn State {
        self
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
        reader.read(&self.header().events, self.settings().size)
    }

    /// The bytes that `Map` draws. They tell real gold from fool's, so all else uses a snapshot.
    pub fn cells(&self) -> &[AtomicU8] {
        self.mapping.cells()
    }

    pub fn walls(&self) -> Grid {
        Grid::from_fn(self.settings().size, |pos| self.cell(pos) & G_WALL != 0)
    }

    /// Whether another process, still alive, is this person.
    pub fn is_alive(&self, id: PersonId) -> Result<bool, SystemError> {
        Lock::Person(id).is_held_by_another(&self.file)
    }

    /// Whether another process keeps the game running.
    pub fn has_members(&self) -> Result<bool, SystemError> {
        Lock::AllMembers.is_held_by_another(&self.file)
    }

    /// Whether another process that is not a built-in bot keeps the game running.
    pub fn has_people(&self) -> Result<bool, SystemError> {
        Lock::People.is_held_by_another(&self.file)
    }

    /// False once somebody has cut the segment short. Touching the board would then be fatal.
    pub fn is_intact(&self) -> bool {
        self.mapping.is_backed_by(&self.file)
    }

    /// Whether the segment holds something else by now, as it may for a process that is no member.
    pub fn is_replaced(&self) -> bool {
        !self.is_intact() || self.header().game_id() != self.setup.id
    }

    /// Wakes every [`super::ChangeWatcher`]. Stores through the mapping raise no inotify event,
    /// but a write does.
    pub(super) fn notify(&self) {
        // A failure only delays the others' screens until the next change.
        let _ = self.file.write_at(&[0], offset_of!(Header, wake) as u64);
    }

    pub(super) fn header(&self) -> &Header {
        self.mapping.header()
    }

    pub(super) fn record(&self, seat: Seat) -> &SeatRecord {
        &self.header().seats[seat.index()]
    }

    pub(super) fn place(&self, seat: Seat) -> Option<Pos> {
        decode_place(self.record(seat).place.load(Acquire), self.settings().size)
    }
}

impl State for SharedGame {
    fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    fn cell(&self, pos: Pos) -> u8 {
        self.cells()[self.settings().size.index(pos)].load(Acquire)
    }

    fn person(&self, slot: usize) -> Option<Person> {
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

    fn name(&self, slot: usize) -> Name {
        let (record, mut names) = (&self.header().people[slot], self.names.borrow_mut());
        let id = record.id.load(Acquire);
        if let Some((_, name)) = names.get(&slot).filter(|known| known.0 == id) {
            return name.clone();
        }
        let name = Name::from_bytes(record.name.load().as_bytes())
            .unwrap_or_else(|_| Name::numbered("player", slot + 1));
        names.insert(slot, (id, name.clone()));
        name
    }

    fn occupant(&self, seat: Seat) -> Option<Occupant> {
        let (pos, record) = (self.place(seat)?, self.record(seat));
        let id = PersonId(record.occupant.load(Acquire));
        Some(Occupant { id, pos, ready_at: record.ready_at.load() })
    }

    fn carry_limit(&self) -> CarryLimit {
        let header = self.header();
        CarryLimit {
            until: header.carry_until.load(),
            nearest: header.carry_nearest.load(Acquire),
            renewals: header.carry_renewals.load(Acquire),
        }
    }

    fn unread(&self, seat: Seat) -> usize {
        let read = self.record(seat).messages_read.load(Acquire);
        self.header().inboxes[seat.index()].count().wrapping_sub(read) as usize
    }

    fn real_gold(&self) -> RealGold {
        decode_real_gold(self.header().real_gold.load(Acquire), self.settings().size)
    }

    fn protected_until(&self) -> Time {
        self.header().protected_until.load()
    }

    fn round(&self) -> Round {
        let header = self.header();
        Round {
            number: header.round_number.load(Acquire),
            match_number: header.match_number.load(Acquire),
            podium_until: header.podium_until.load(),
            starts_at: Some(header.round_starts_at.load()).filter(|&time| time != NEVER),
        }
    }

    fn gold(&self) -> Arc<[Pos]> {
        // The revision is read first, so a change during the search leads to another.
        let (revision, mut known) = (self.revision(), self.gold.borrow_mut());
        known.take_if(|(then, _)| *then != revision);
        let search = || {
            let cells = self.cells().iter().enumerate();
            let gold = cells.filter(|(_, cell)| cell.load(Acquire) & (G_GOLD | G_FOOL) != 0);
            (revision, gold.filter_map(|(index, _)| self.settings().size.pos(index)).collect())
        };
        Arc::clone(&known.get_or_insert_with(search).1)
    }
}

/// The monotonic clock, which is the same for every process. `Instant` reads it too, but cannot
/// be stored.
pub fn now() -> Time {
    ClockId::CLOCK_MONOTONIC.now().expect("Linux has a monotonic clock").into()
}
