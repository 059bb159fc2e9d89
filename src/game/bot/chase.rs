//! A bot's tactics while somebody carries the real gold in a chase.
//!
//! They reckon with everybody at top speed. Only the ratio of the speeds matters much, and that is
//! the same at any pace.

use std::time::Duration;

use super::{plan::Plan, skill::Skill};
use crate::{
    game::rules::{CARRY_LIMIT, Format, PROTECTED_STEPS, STEP, Snapshot},
    grid::Pos,
};

/// From this many steps off an exit, a thief is out of the map before the protection ends.
const WINNING_RUN: u32 = PROTECTED_STEPS - 2;
/// A thief who starts this far from an exit can be robbed again, within a winning run of it.
const LOSING_RUN: u32 = PROTECTED_STEPS + 3;
/// How long an expert with the gold waits to be robbed.
const PATIENCE: Duration = Duration::from_secs(3);

/// Goes after the carrier. A bot that cuts off makes for the first point of their way out that it
/// can reach in time.
///
/// A victim is faster than the thief, and can take the gold back. So the steal that wins is the one
/// within a winning run of an exit, and an expert follows the carrier until then.
pub fn pursue(snapshot: &Snapshot, here: Pos, skill: Skill) -> Option<Plan> {
    let (field, carrier) = (&snapshot.field, snapshot.position(snapshot.carrier?)?);
    let protection = snapshot.protection.unwrap_or_default();
    let is_worth_it = |pos| !skill.is_expert || field.to_exit().get(pos) <= Some(WINNING_RUN);
    let is_adjacent = field.grid.size().direction(here, carrier).is_some();
    if is_adjacent && protection.is_zero() && is_worth_it(carrier) {
        return Some(Plan::along(vec![carrier, here]));
    }
    let mut from_here = field.grid.search([here]);
    let way_out = skill.cuts_off.then(|| field.to_exit().path(carrier)).into_iter().flatten();
    let ambush = (0..).zip(way_out).find(|&(steps, pos)| {
        // The cell on which the protection ends is good too, since the first to be there steals.
        let is_open = carrying_time(steps + 1) >= protection && is_worth_it(pos);
        is_open && from_here.steps_within(pos, steps_in(carrying_time(steps))).is_some()
    });
    let path = from_here.path(ambush.map_or(carrier, |(_, pos)| pos))?;
    let would_steal = protection < STEP && matches!(path[..], [.., next, _] if next == carrier);
    if here == carrier && protection.is_zero() {
        // The victim of a steal has to step aside, and meet the thief again.
        return Some(Plan::along(vec![field.grid.reachable(here).nth(1)?, here]));
    }
    (!would_steal || is_worth_it(carrier)).then(|| Plan::along(path).costing(from_here.visited()))
}

/// An expert's way out: the nearest exit that no rival can reach first, or else the nearest. Rivals
/// are faster, so one who could cut the way anywhere could also be first at the exit.
///
/// If it will be caught anyway, it waits for that a losing run from the exit, to steal last.
pub fn flee(snapshot: &Snapshot, here: Pos) -> Option<Plan> {
    let (grid, protection) = (&snapshot.field.grid, snapshot.protection.unwrap_or_default());
    let mut from_rivals = grid.search(snapshot.threats().map(|rival| rival.pos));
    let (mut from_here, mut nearest, mut safe) = (grid.search([here]), None, None);
    while safe.is_none()
        && let Some(exit) = from_here.find(|&pos| snapshot.field.to_exit().get(pos) == Some(0))
    {
        let time = carrying_time(from_here.steps_to(exit)?);
        let is_safe = time < protection || from_rivals.steps_within(exit, steps_in(time)).is_none();
        (nearest, safe) = (nearest.or(Some(exit)), is_safe.then_some(exit));
    }
    let is_patient = snapshot.carry_limit.is_some_and(|left| left + PATIENCE > CARRY_LIMIT);
    let is_bait = safe.is_none() && snapshot.field.to_exit().get(here) == Some(LOSING_RUN);
    if is_bait && is_patient {
        return None;
    }
    Some(Plan::to(safe.or(nearest)?, &mut from_here)?.costing(from_rivals.visited()))
}

fn carrying_time(steps: u32) -> Duration {
    Format::Chase.step(true) * steps
}

/// How far somebody with no gold gets.
fn steps_in(time: Duration) -> u32 {
    (time.as_millis() / STEP.as_millis()) as u32
}
