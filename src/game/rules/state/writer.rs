//! Applying the rules' decisions to the state.
//!
//! A writer can be killed between any two stores. Where each player and the real gold are is
//! therefore kept in one word each, and the bits in the cells are derived from those words.
//! [`Writer::repair`] derives them again.

use std::sync::atomic::{
    AtomicU8,
    Ordering::{Acquire, Release},
};

use rand::SeedableRng;

use super::{
    State,
    encoding::{NEVER, encode_place, encode_real_gold},
};
use crate::{
    cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL},
    game::rules::{
        self, Action, Decision, Dice, Effect, Event, INBOX_CAPACITY, MAX_PEOPLE, Message, Occupant,
        Person, RealGold, Refusal, Reply, Score, Seat, Time,
    },
    grid::Pos,
    name::Name,
};

pub struct Writer<'a> {
    game: &'a State,
    now: Time,
}

impl State {
    /// There must be only one at a time. In a live game, that is the semaphore's job.
    pub fn writer(&self, now: Time) -> Writer<'_> {
        Writer { game: self, now }
    }
}

impl Writer<'_> {
    /// Asks the rules, applies their effects in order, and then publishes their events.
    pub fn perform(&self, action: &Action) -> Result<Option<Reply>, Refusal> {
        let Decision { effects, events, reply } = self.decide(action)?;
        for effect in &effects {
            self.apply(effect);
        }
        for event in &events {
            self.game.header().events.push(event);
        }
        Ok(reply)
    }

    pub fn decide(&self, action: &Action) -> Result<Decision, Refusal> {
        let draws = &self.game.header().draws;
        // Every process seeds its dice in the same way, so one seed repeats the whole game.
        let unused =
            Dice::seed_from_u64(self.game.setup.seed ^ u64::from(draws.load(Acquire)) << 32);
        let mut dice = unused.clone();
        let decision = rules::decide(self.game, action, self.now, &mut dice)?;
        if dice != unused {
            draws.fetch_add(1, Release);
        }
        Ok(decision)
    }

    /// Does whatever upkeep is due. The bound is for a segment that somebody keeps scribbling on.
    pub fn keep_up(&self) {
        for _ in 0..MAX_PEOPLE {
            if self.perform(&Action::Upkeep).is_err() {
                break;
            }
        }
    }

    /// The oldest unread message in the seat's inbox.
    pub fn take_message(&self, seat: Seat) -> Option<Message> {
        if !(1..=INBOX_CAPACITY).contains(&self.game.unread(seat)) {
            self.clear_inbox(seat);
            return None;
        }
        let number = self.game.record(seat).messages_read.fetch_add(1, Release);
        self.game.header().inboxes[seat.index()].get(number)
    }

    /// Lays out a new game on blank cells.
    pub(super) fn init_board(&self) {
        let map = &self.game.field.map;
        for pos in map.size().positions().filter(|&pos| !map.is_floor(pos)) {
            self.cell(pos).store(G_WALL, Release);
        }
        self.perform(&Action::Start).expect("the rules never refuse to start");
    }

    /// Mends whatever a dead writer left half done. It may itself be cut short and run again.
    pub fn repair(&self) {
        let game = self.game;
        let players = Seat::all().filter_map(|seat| Some((game.place(seat)?, seat.bit())));
        let mut marks: Vec<_> = players.collect();
        if let RealGold::Lying(pos) = game.real_gold() {
            marks.push((pos, G_GOLD));
        }
        for pos in game.settings().size.positions() {
            let here = marks.iter().filter(|mark| mark.0 == pos).fold(0, |all, mark| all | mark.1);
            self.cell(pos).store(game.cell(pos) & !(G_ANYP | G_GOLD) | here, Release);
        }
        self.raise_gold_revision();
        // The dead writer's events may be lost.
        game.header().events.push(&Event::Missed);
        self.keep_up();
    }

    pub fn apply(&self, effect: &Effect) {
        let (game, header) = (self.game, self.game.header());
        match *effect {
            Effect::Register(person, ref name) => self.register(person, name),
            Effect::Attendance(slot, it) => {
                header.people[slot].attendance.store(it as u32, Release)
            }
            Effect::Since(slot, time) => header.people[slot].since.store(time),
            Effect::ReadyFor(slot, number) => header.people[slot].ready_for.store(number, Release),
            Effect::Score(slot, score) => self.set_score(slot, score),
            Effect::Sit(seat, occupant) => self.sit(seat, occupant),
            Effect::Place(seat, to) => self.place(seat, to),
            Effect::ReadyAt(seat, time) => game.record(seat).ready_at.store(time),
            Effect::Offside(seat, it) => game.record(seat).is_offside.store(it.into(), Release),
            Effect::Deliver(seat, ref message) => header.inboxes[seat.index()].push(message, 0),
            Effect::RealGold(gold) => self.set_real_gold(gold),
            Effect::Protection(protection) => {
                header.protected_until.store(protection.until);
                header.is_challenged.store(protection.is_challenged.into(), Release);
            }
            Effect::CarryLimit(limit) => {
                header.carry_until.store(limit.until);
                header.carry_nearest.store(limit.nearest, Release);
                header.carry_renewals.store(limit.renewals, Release);
            }
            Effect::HideFoolsGold(ref spots) => {
                for pos in game.field.grid.floor().filter(|&pos| game.cell(pos) & G_FOOL != 0) {
                    self.clear_bits(pos, G_FOOL);
                }
                for &pos in spots {
                    self.set_bits(pos, G_FOOL);
                }
            }
            Effect::TakeFoolsGold(pos) => self.clear_bits(pos, G_FOOL),
            Effect::Round(round) => {
                header.podium_until.store(round.podium_until);
                header.round_starts_at.store(round.starts_at.unwrap_or(NEVER));
                header.match_number.store(round.match_number, Release);
                header.round_number.store(round.number, Release);
            }
        }
        if matches!(
            effect,
            Effect::RealGold(_) | Effect::HideFoolsGold(_) | Effect::TakeFoolsGold(_)
        ) {
            self.raise_gold_revision();
        }
    }

    fn raise_gold_revision(&self) {
        self.game.header().gold_revision.fetch_add(1, Release);
    }

    fn register(&self, person: Person, name: &Name) {
        let record = &self.game.header().people[person.slot];
        record.kind.store(person.kind as u32, Release);
        record.wants_seat.store(person.wants_seat.into(), Release);
        record.has_own_pace.store(person.has_own_pace.into(), Release);
        record.ready_for.store(person.ready_for, Release);
        record.since.store(person.since);
        self.set_score(person.slot, person.score);
        record.name.store(name.as_str().as_bytes());
        record.id.store(person.id.0, Release);
        // Last, because until then the slot is that of somebody who has left.
        record.attendance.store(person.attendance as u32, Release);
    }

    fn sit(&self, seat: Seat, occupant: Occupant) {
        let record = self.game.record(seat);
        record.occupant.store(occupant.id.0, Release);
        record.ready_at.store(occupant.ready_at);
        record.is_offside.store(0, Release);
        self.clear_inbox(seat);
        // Last, because the seat counts as free until it has a place.
        self.place(seat, Some(occupant.pos));
    }

    fn place(&self, seat: Seat, to: Option<Pos>) {
        if let Some(from) = self.game.place(seat) {
            self.clear_bits(from, seat.bit());
        }
        if let Some(to) = to {
            self.set_bits(to, seat.bit());
        }
        self.game.record(seat).place.store(encode_place(to, self.game.settings().size), Release);
    }

    fn set_real_gold(&self, gold: RealGold) {
        let before = self.game.real_gold();
        let word = encode_real_gold(gold, self.game.settings().size);
        self.game.header().real_gold.store(word, Release);
        if let RealGold::Lying(pos) = before {
            self.clear_bits(pos, G_GOLD);
        }
        if let RealGold::Lying(pos) = gold {
            self.set_bits(pos, G_GOLD);
        }
    }

    fn set_score(&self, slot: usize, score: Score) {
        let words = [score.wins, score.match_number, score.rounds_won, score.matches_won];
        for (field, word) in self.game.header().people[slot].score.iter().zip(words) {
            field.store(word, Release);
        }
    }

    fn clear_inbox(&self, seat: Seat) {
        let count = self.game.header().inboxes[seat.index()].count();
        self.game.record(seat).messages_read.store(count, Release);
    }

    fn set_bits(&self, pos: Pos, bits: u8) {
        self.cell(pos).fetch_or(bits, Release);
    }

    fn clear_bits(&self, pos: Pos, bits: u8) {
        self.cell(pos).fetch_and(!bits, Release);
    }

    fn cell(&self, pos: Pos) -> &AtomicU8 {
        &self.game.cells()[self.game.settings().size.index(pos)]
    }
}
