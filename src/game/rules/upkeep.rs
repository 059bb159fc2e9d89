//! What happens without anybody's asking: a round starts, the queue moves up, a stall ends.
//!
//! No process is in charge. What is due follows from the state alone, so whoever writes next does
//! it, and nothing is lost if they die first.

use std::time::Duration;

use super::{
    COUNTDOWN, Effect, Event, Kind, PODIUM, Person, Player, RealGold, Refusal, Round, Rules, Seat,
    State, Time, Who, seating::seat_for, state::time_left, stealing::thief_at,
};

/// The longest that those who are not ready can keep the others from moving.
pub const READY_LIMIT: Duration = Duration::from_secs(30);
/// A human who has not moved for so long makes way, if somebody waits.
pub(super) const IDLE_LIMIT: Duration = Duration::from_secs(60);
/// They get this much of a later round to move in.
pub(super) const IDLE_GRACE: Duration = Duration::from_secs(5);

enum Task {
    NextRound,
    Steal(Player, Player),
    Seat(Person, Seat),
    Schedule(Time),
    HideGoldAgain(Player),
    MakeWay(Player),
}

/// When [`Action::Upkeep`](super::Action::Upkeep) next has something to do, unless the game changes.
pub fn upkeep_due(state: &State, now: Time) -> Option<Time> {
    next_task(state, now).map(|(due, _)| due)
}

fn next_task(state: &State, now: Time) -> Option<(Time, Task)> {
    let has_rounds = state.settings().format.has_rounds();
    if has_rounds && state.real_gold() == RealGold::Gone {
        return Some((now, Task::NextRound));
    }
    // People by their place in the queue, and then any bot that waits.
    let waiting = state.unseated().filter(|it| it.wants_seat);
    let next = waiting.min_by_key(|it| if it.kind.is_bot() { Time::MAX } else { it.since });
    let has_queue = next.is_some_and(|it| !it.kind.is_bot());
    if let Some((person, seat)) = next.and_then(|it| Some((it, seat_for(state, it.kind)?))) {
        return Some((now, Task::Seat(person, seat)));
    }
    if !has_rounds {
        return None;
    }
    if let Some(start) = earlier_start(state, has_queue, now) {
        return Some((now, Task::Schedule(start)));
    }
    let start = state.round().starts_at?;
    let carrier = state.carrier().and_then(|it| state.player(it));
    // A rival who met a protected carrier gets the gold if they still share a cell afterwards.
    let protection = state.protection();
    let steal = carrier.filter(|_| protection.is_challenged).and_then(|carrier| {
        let thief = thief_at(state, carrier.pos)?;
        Some((now + time_left(protection.until, now), Task::Steal(thief, carrier)))
    });
    let stall = carrier.filter(|_| state.field().has_exit()).map(|carrier| {
        (now + time_left(state.carry_limit().until, now), Task::HideGoldAgain(carrier))
    });
    let players = has_queue.then(|| state.players()).into_iter().flatten();
    let humans = players.filter(|it| it.person.kind == Kind::Human);
    let grace = if state.round().number == 1 { IDLE_LIMIT } else { IDLE_GRACE };
    let limit =
        |it: Player| it.ready_at.saturating_add(IDLE_LIMIT).max(start.saturating_add(grace));
    let idle = humans.map(|it| (limit(it), Task::MakeWay(it)));
    steal.into_iter().chain(stall).chain(idle).min_by_key(|(due, _)| *due)
}

/// A match starts when all its players are ready. Once somebody is kept waiting, it starts within
/// [`READY_LIMIT`] regardless. Opponents never count as kept waiting, so somebody who plays only
/// against them can take a break, even if their link is lost meanwhile.
fn earlier_start(state: &State, has_queue: bool, now: Time) -> Option<Time> {
    let (Round { match_number, podium_until, .. }, left) =
        (state.round(), state.time_to_start(now));
    if left.is_some_and(|left| left <= COUNTDOWN) {
        return None;
    }
    let present: Vec<_> =
        state.players().map(|it| it.person).filter(|it| it.is_present()).collect();
    let is_ready = |person: &Person| person.is_ready_for(match_number);
    let are_opponents_alone = present.iter().all(|it| it.kind == Kind::Opponent);
    let has_break = are_opponents_alone && state.players().count() > present.len();
    let wait = if !present.is_empty() && present.iter().all(is_ready) && !has_break {
        COUNTDOWN
    } else if has_queue || present.iter().any(|it| it.kind != Kind::Opponent && is_ready(it)) {
        READY_LIMIT
    } else {
        return None;
    };
    let wait = time_left(podium_until, now).min(PODIUM) + wait;
    left.is_none_or(|left| wait < left).then_some(now + wait)
}

impl Rules<'_> {
    pub(super) fn upkeep(&mut self) -> Result<(), Refusal> {
        let (state, now) = (self.state, self.now);
        let task = next_task(state, now).filter(|(due, _)| *due <= now);
        match task.ok_or(Refusal::NothingDue)?.1 {
            Task::NextRound => self.start_next_round(),
            Task::Steal(thief, victim) => self.steal(thief, victim),
            Task::Seat(person, seat) => {
                // If no cell is free, they share one.
                let pos = self.empty_cell().or_else(|| self.field.grid.floor().next());
                let who = Who { seat, name: state.name(person.slot) };
                self.sit(person, who, pos.ok_or(Refusal::NoRoom)?);
            }
            Task::Schedule(start) => {
                self.effect(Effect::Round(Round { starts_at: Some(start), ..state.round() }));
            }
            Task::HideGoldAgain(carrier) => {
                // Gone first, so that a death here leads to a new round.
                self.effect(Effect::RealGold(RealGold::Gone));
                self.hide_gold(&Vec::from_iter(state.players().map(|player| player.pos)));
                self.event(Event::Dropped { number: carrier.seat, dropped: None });
            }
            Task::MakeWay(player) => self.rotate(vec![player]),
        }
        Ok(())
    }
}
