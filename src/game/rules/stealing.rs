//! Stealing: in a chase, the carrier loses the real gold to any rival on the same cell.
//!
//! Waiting at an exit would then win without any search. So whoever is near one when the real gold
//! is found is offside, and cannot steal it.

use std::time::Duration;

use super::{
    Effect, Event, Format, Player, Protection, RealGold, Rules, Seat, State, moves::CARRIER_STEP,
    state::time_left,
};
use crate::grid::Pos;

/// How long the real gold cannot be stolen after it has changed hands.
pub const PROTECTION: Duration = Duration::from_millis(1500);
/// A steal restarts the carry limit, but only this many times. Otherwise two players could stall
/// a round by robbing each other.
pub(super) const MAX_RENEWALS: u32 = 20;

/// Who would rob a carrier on this cell. Of several rivals, it is the one who has waited longest.
pub(super) fn thief_at(state: &State, pos: Pos) -> Option<Player> {
    let rivals = state.players().filter(|&it| it.pos == pos && can_steal(state, it));
    rivals.min_by_key(|rival| rival.ready_at)
}

fn can_steal(state: &State, player: Player) -> bool {
    player.person.is_present()
        && state.carrier() != Some(player.seat)
        && !state.is_offside(player.seat)
}

/// How many steps a carrier makes while protected.
pub const PROTECTED_STEPS: u32 = (PROTECTION.as_millis() / CARRIER_STEP.as_millis()) as u32;

/// The most steps from an exit at which a player is offside. It keeps well clear of the gold, and
/// there is none on a map so small that a finder is protected for most of the way out.
pub(super) fn offside_line(state: &State) -> Option<u32> {
    let is_chase = state.settings().format == Format::Chase;
    let nearest_gold = *is_chase.then(|| state.field().fair_run())?.start();
    Some(nearest_gold.saturating_sub(PROTECTED_STEPS).min(nearest_gold / 2))
        .filter(|&steps| steps > 0)
}

impl Rules<'_> {
    /// Settles a meeting that the mover's step has led to, whichever of the two carries the gold.
    /// Returns the thief, if there is one. Steps are made one at a time, so two players cannot
    /// change places without meeting.
    pub(super) fn meet(&mut self, mover: Player) -> Option<Seat> {
        let state = self.state;
        let carrier = state.player(state.carrier().filter(|_| self.format() == Format::Chase)?)?;
        let (thief, victim) = if carrier.seat == mover.seat {
            (thief_at(state, mover.pos)?, mover)
        } else {
            (carrier.pos == mover.pos && can_steal(state, mover)).then_some((mover, carrier))?
        };
        let until = state.protection().until;
        if time_left(until, self.now).is_zero() {
            self.steal(thief, victim);
            Some(thief.seat)
        } else {
            self.effect(Effect::Protection(Protection { until, is_challenged: true }));
            None
        }
    }

    pub(super) fn steal(&mut self, thief: Player, victim: Player) {
        let renewals = self.state.carry_limit().renewals;
        if renewals < MAX_RENEWALS {
            self.start_carry_limit(thief.pos, renewals + 1);
        }
        self.give_real_gold(thief);
        self.event(Event::Stole { number: thief.seat, from: victim.seat });
    }

    /// Decides who is offside for as long as the gold that was found here is carried. Returns
    /// the events that tell of it.
    pub(super) fn call_offside(&mut self, finder: Seat, found_at: Pos) -> Vec<Event> {
        let (state, mut calls) = (self.state, Vec::new());
        let Some(line) = offside_line(state) else { return calls };
        let is_inside = |pos| state.field().to_exit().get(pos).is_some_and(|steps| steps <= line);
        for player in state.players() {
            // Everybody may go after gold that was dropped inside the line.
            let is_offside = is_inside(player.pos) && !is_inside(found_at) && player.seat != finder;
            self.effect(Effect::Offside(player.seat, is_offside));
            calls.extend(is_offside.then_some(Event::Offside { number: player.seat }));
        }
        calls
    }

    pub(super) fn give_real_gold(&mut self, player: Player) {
        self.effect(Effect::RealGold(RealGold::Carried(player.seat)));
        if self.format() == Format::Chase {
            let until = self.now + PROTECTION;
            self.effect(Effect::Protection(Protection { until, is_challenged: false }));
        }
    }
}
