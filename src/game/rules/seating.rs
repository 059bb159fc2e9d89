//! Joining, sitting down, making way and leaving.

use std::{cmp::Reverse, time::Duration};

use rand::seq::IteratorRandom;

use super::{
    Attendance, Effect, Event, Kind, MAX_PEOPLE, Occupant, Person, PersonId, Player, RealGold,
    Refusal, Rules, Score, Seat, State, Who,
};
use crate::{grid::Pos, name::Name};

/// Somebody who asks to come in.
#[derive(Clone, Debug)]
pub struct Newcomer {
    pub id: PersonId,
    pub kind: Kind,
    /// With `None` they are named after their seat.
    pub name: Option<Name>,
    pub wish: Wish,
    pub has_own_pace: bool,
    /// They are refused if so many of their kind are in the game already.
    pub quota: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    /// If a plain game is full they are refused, as the handout says. With rounds a human queues.
    Play,
    /// A human queues in any game.
    PlayOrQueue,
    Watch,
}

/// The lowest free seat. If there is none, then in a game with rounds a person may take the seat of
/// a bot, or else of somebody who is away. Of those, it chooses the one who has least at stake.
pub(super) fn seat_for(state: &State, kind: Kind) -> Option<Seat> {
    let free = Seat::all().find(|&seat| state.player(seat).is_none());
    if free.is_some() || kind.is_bot() || !state.settings().format.has_rounds() {
        return free;
    }
    let (carrier, match_number) = (state.carrier(), state.round().match_number);
    let candidates =
        state.players().filter(|it| it.person.kind.is_bot() || !it.person.is_present());
    let least_missed = candidates.min_by_key(|&Player { seat, person, .. }| {
        let (is_person, wins) = (!person.kind.is_bot(), person.score.wins_in(match_number));
        (is_person, person.kind == Kind::Bot, carrier == Some(seat), wins, Reverse(seat))
    });
    least_missed.map(|player| player.seat)
}

impl Rules<'_> {
    pub(super) fn join(&mut self, newcomer: &Newcomer) -> Result<(), Refusal> {
        let (Newcomer { id, kind, wish, has_own_pace, quota, .. }, state) = (newcomer, self.state);
        let alike = state.people().filter(|it| it.kind == *kind && it.is_present()).count();
        let wants_seat = *wish != Wish::Watch;
        let seat = seat_for(state, *kind).filter(|_| wants_seat);
        let may_wait = *kind == Kind::Human && (*wish != Wish::Play || self.format().has_rounds());
        if alike >= *quota || seat.is_none() && !may_wait {
            return Err(Refusal::Full);
        }
        let stem = if kind.is_bot() { "bot" } else { "player" };
        let number = seat.map_or(0, |seat| seat.number().into());
        let name = newcomer.name.clone().unwrap_or_else(|| Name::numbered(stem, number));
        let person = Person {
            slot: self.free_slot(&name).ok_or(Refusal::Full)?,
            id: *id,
            kind: *kind,
            attendance: Attendance::Present,
            wants_seat,
            has_own_pace: *has_own_pace,
            since: self.now,
            ready_for: 0,
            score: Score::default(),
        };
        self.effect(Effect::Register(person, name.clone()));
        match seat {
            Some(seat) => {
                let pos = self.empty_cell().ok_or(Refusal::NoRoom)?;
                self.sit(person, Who { seat, name }, pos);
            }
            None => self.event(Event::Arrived { name, wants_seat }),
        }
        Ok(())
    }

    /// Those who have left keep their slots for the standings, until the table is full.
    fn free_slot(&self, name: &Name) -> Option<usize> {
        let state = self.state;
        let gone = || state.people().filter(|it| it.attendance == Attendance::Left);
        // Somebody who never played, or who won nothing and has come back, is not missed there.
        let needless = gone().find(|Person { slot, score, .. }| {
            score.match_number == 0 || score.rounds_won == 0 && state.name(*slot) == *name
        });
        let unused = Some(state.people().count()).filter(|&slot| slot < MAX_PEOPLE);
        let lowest = || gone().min_by_key(|it| it.score.rounds_won).map(|it| it.slot);
        needless.map(|it| it.slot).or(unused).or_else(lowest)
    }

    pub(super) fn empty_cell(&mut self) -> Option<Pos> {
        self.field.grid.floor().filter(|&pos| self.state.cell(pos) == 0).choose(self.dice)
    }

    /// Whoever has the seat makes way, and keeps their place in the queue.
    pub(super) fn sit(&mut self, person: Person, who: Who, pos: Pos) {
        match self.state.player(who.seat) {
            Some(player) if player.person.kind == Kind::Bot => self.leave(player.person, true),
            Some(player) => self.stand_up(player, true),
            None => {}
        }
        self.effect(Effect::Sit(who.seat, Occupant { id: person.id, pos, ready_at: self.now }));
        // Only now, so that a death cannot send somebody who has no seat to the back of the queue.
        self.effect(Effect::Since(person.slot, self.now));
        self.event(Event::Joined { who, at: pos, is_bot: person.kind.is_bot() });
    }

    /// Unseats one of these humans for each person in the queue. Those who are unseated join the back
    /// of the queue.
    pub(super) fn rotate(&mut self, in_order_of_going: Vec<Player>) {
        let humans = in_order_of_going.into_iter().filter(|it| it.person.kind == Kind::Human);
        // A little later than now, to be behind somebody who joined the queue at this very moment.
        let since = self.now + Duration::from_micros(1);
        for player in humans.take(self.state.queue().len()) {
            self.effect(Effect::Since(player.person.slot, since));
            self.stand_up(player, true);
        }
    }

    pub(super) fn leave(&mut self, person: Person, makes_way: bool) {
        if let Some(player) = self.seated(person) {
            // So that a death here leaves nobody in the queue, and nobody seated who has left.
            self.effect(Effect::Attendance(person.slot, Attendance::Away));
            self.stand_up(player, makes_way);
        }
        self.effect(Effect::Attendance(person.slot, Attendance::Left));
    }

    pub(super) fn set_away(&mut self, person: Person, is_away: bool) {
        if person.is_present() != is_away {
            return;
        }
        let attendance = if is_away { Attendance::Away } else { Attendance::Present };
        self.effect(Effect::Attendance(person.slot, attendance));
        let Some(player) = self.seated(person) else { return };
        self.event(Event::Away { number: player.seat, away: is_away });
        if !is_away {
            // Being away does not count as standing idle.
            self.effect(Effect::ReadyAt(player.seat, self.now));
        } else if let dropped @ Some(_) = self.drop_gold(player) {
            self.event(Event::Dropped { number: player.seat, dropped });
        }
    }

    fn stand_up(&mut self, player: Player, makes_way: bool) {
        // Before the seat is freed, so that the gold is never carried by nobody.
        let dropped = self.drop_gold(player);
        self.effect(Effect::Place(player.seat, None));
        self.event(Event::Left { who: self.state.who(player), dropped, makes_way });
    }

    /// If they carry the real gold, it stays where they stand.
    fn drop_gold(&mut self, player: Player) -> Option<Pos> {
        (self.state.carrier() == Some(player.seat)).then(|| {
            self.effect(Effect::RealGold(RealGold::Lying(player.pos)));
            player.pos
        })
    }
}
