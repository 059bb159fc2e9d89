//! A game in ordinary memory, with a clock that its owner sets.

use std::{iter, ops::Deref};

use crate::{
    game::{
        maps::level::Level,
        rules::{
            Action, Event, Format, Kind, MAX_PEOPLE, Newcomer, PersonId, Refusal, Reply, Settings,
            Snapshot, State, Time, Wish,
            state::{EventReader, Memory, Setup},
        },
    },
    name::Name,
};

pub struct MemoryGame {
    pub now: Time,
    /// Those that have been published since the owner last took them.
    pub events: Vec<Event>,
    state: State,
    reader: EventReader,
    joins: u32,
}

impl MemoryGame {
    pub fn new(level: &Level, format: Format, first_to: Option<u32>, seed: u64) -> Self {
        let settings = Settings::new(level, format, first_to);
        let memory = Memory::private(settings.size.area());
        let state = State::create(memory, Setup { id: 0, seed, settings }, &level.field);
        Self { now: Time::ZERO, events: Vec::new(), reader: state.event_reader(), state, joins: 0 }
    }

    pub fn snapshot(&self, viewer: Option<PersonId>) -> Snapshot {
        Snapshot::new(self, viewer, self.now)
    }

    pub fn newcomer(&mut self, kind: Kind) -> Newcomer {
        self.joins += 1;
        let id = PersonId(self.joins);
        Newcomer { id, kind, name: None, wish: Wish::Play, has_own_pace: false, quota: MAX_PEOPLE }
    }

    pub fn join(&mut self, kind: Kind, name: Option<Name>) -> Result<PersonId, Refusal> {
        let newcomer = Newcomer { name, ..self.newcomer(kind) };
        let id = newcomer.id;
        self.act(&Action::Join(newcomer)).and(Ok(id))
    }

    /// Performs the action, and then whatever upkeep is due.
    pub fn act(&mut self, action: &Action) -> Result<Option<Reply>, Refusal> {
        let reply = self.perform(action)?;
        self.keep_up();
        Ok(reply)
    }

    pub fn keep_up(&mut self) {
        while self.perform(&Action::Upkeep).is_ok() {}
    }

    pub fn perform(&mut self, action: &Action) -> Result<Option<Reply>, Refusal> {
        let reply = self.state.writer(self.now).perform(action)?;
        self.events.extend(iter::from_fn(|| self.state.read_event(&mut self.reader)));
        Ok(reply)
    }
}

impl Deref for MemoryGame {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
