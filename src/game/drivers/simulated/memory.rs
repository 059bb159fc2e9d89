//! A game in a plain struct, with a clock that its owner sets.

use std::sync::Arc;

use rand::SeedableRng;

use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    game::{
        maps::{field::Field, level::Level},
        rules::*,
    },
    grid::Pos,
    name::Name,
};

#[derive(Clone, Debug)]
pub struct MemoryGame {
    pub now: Time,
    pub field: Arc<Field>,
    pub people: Vec<(Person, Name)>,
    pub seats: [Option<Occupant>; Seat::COUNT],
    pub inboxes: [Vec<Message>; Seat::COUNT],
    pub real_gold: RealGold,
    pub fools_gold: Vec<Pos>,
    pub events: Vec<Event>,
    settings: Settings,
    protected_until: Time,
    carry_limit: CarryLimit,
    pub round: Round,
    dice: Dice,
    joins: u32,
}

impl MemoryGame {
    pub fn new(level: &Level, format: Format, first_to: Option<u32>, seed: u64) -> Self {
        let mut game = Self {
            now: Time::ZERO,
            field: Arc::clone(&level.field),
            people: Vec::new(),
            seats: [None; Seat::COUNT],
            inboxes: Default::default(),
            real_gold: RealGold::Gone,
            fools_gold: Vec::new(),
            events: Vec::new(),
            settings: Settings { size: level.field.map.size(), gold: level.gold, format, first_to },
            carry_limit: CarryLimit::default(),
            protected_until: Time::ZERO,
            round: Round::default(),
            dice: Dice::seed_from_u64(seed),
            joins: 0,
        };
        game.act(&Action::Start).expect("the rules never refuse to start");
        game
    }

    /// For the methods that every driver's game shares.
    pub fn state(&self) -> &dyn State {
        self
    }

    pub fn snapshot(&self, viewer: Option<PersonId>) -> Snapshot {
        Snapshot::new(self, &self.field, viewer, self.now)
    }

    /// When the countdown and the top speed allow this player's next step.
    pub fn movable_at(&self, id: PersonId) -> Option<Time> {
        Some(self.round.starts_at?.max(self.occupant(self.state().seat_of(id)?)?.ready_at))
    }

    pub fn upkeep_due(&self) -> Option<Time> {
        upkeep_due(self, &self.field, self.now)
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

    pub fn decide(&mut self, action: &Action) -> Result<Decision, Refusal> {
        let mut dice = self.dice.clone();
        let decision = decide(self, &self.field, action, self.now, &mut dice);
        self.dice = dice;
        decision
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

    fn perform(&mut self, action: &Action) -> Result<Option<Reply>, Refusal> {
        let Decision { effects, events, reply } = self.decide(action)?;
        for effect in effects {
            self.apply(effect);
        }
        self.events.extend(events);
        Ok(reply)
    }

    pub fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Register(person, name) => match self.people.get_mut(person.slot) {
                Some(slot) => *slot = (person, name),
                None => self.people.push((person, name)),
            },
            Effect::Attendance(slot, attendance) => self.people[slot].0.attendance = attendance,
            Effect::Since(slot, time) => self.people[slot].0.since = time,
            Effect::ReadyFor(slot, number) => self.people[slot].0.ready_for = number,
            Effect::Score(slot, score) => self.people[slot].0.score = score,
            Effect::Sit(seat, occupant) => {
                self.seats[seat.index()] = Some(occupant);
                self.inboxes[seat.index()].clear();
            }
            Effect::Place(seat, None) => self.seats[seat.index()] = None,
            Effect::Place(seat, Some(pos)) => self.occupant_mut(seat).pos = pos,
            Effect::ReadyAt(seat, time) => self.occupant_mut(seat).ready_at = time,
            Effect::CarryLimit(limit) => self.carry_limit = limit,
            Effect::Deliver(seat, message) => self.inboxes[seat.index()].push(message),
            Effect::RealGold(gold) => self.real_gold = gold,
            Effect::ProtectUntil(time) => self.protected_until = time,
            Effect::HideFoolsGold(spots) => self.fools_gold = spots,
            Effect::TakeFoolsGold(pos) => self.fools_gold.retain(|&spot| spot != pos),
            Effect::Round(round) => self.round = round,
        }
    }

    fn occupant_mut(&mut self, seat: Seat) -> &mut Occupant {
        self.seats[seat.index()].as_mut().expect("the rules move only those who are seated")
    }
}

impl State for MemoryGame {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn cell(&self, pos: Pos) -> u8 {
        if !self.field.map.is_floor(pos) {
            return G_WALL;
        }
        let here = Seat::all().filter(|&seat| self.occupant(seat).is_some_and(|it| it.pos == pos));
        let real = if self.real_gold == RealGold::Lying(pos) { G_GOLD } else { 0 };
        let fools = if self.fools_gold.contains(&pos) { G_FOOL } else { 0 };
        Seat::mask(here) | real | fools
    }

    fn person(&self, slot: usize) -> Option<Person> {
        Some(self.people.get(slot)?.0)
    }

    fn name(&self, slot: usize) -> Name {
        self.people[slot].1.clone()
    }

    fn occupant(&self, seat: Seat) -> Option<Occupant> {
        self.seats[seat.index()]
    }

    fn carry_limit(&self) -> CarryLimit {
        self.carry_limit
    }

    fn unread(&self, seat: Seat) -> usize {
        self.inboxes[seat.index()].len()
    }

    fn real_gold(&self) -> RealGold {
        self.real_gold
    }

    fn protected_until(&self) -> Time {
        self.protected_until
    }

    fn round(&self) -> Round {
        self.round
    }

    fn gold(&self) -> Arc<[Pos]> {
        let mut gold = self.fools_gold.clone();
        if let RealGold::Lying(pos) = self.real_gold {
            gold.push(pos);
        }
        gold.sort_by_key(|pos| (pos.y, pos.x));
        gold.into()
    }
}
