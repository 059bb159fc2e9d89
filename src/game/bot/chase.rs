//! A bot's tactics while somebody carries the real gold in a chase.
//!
//! They reckon with everybody at top speed. Only the ratio of the speeds matters much, and that is
//! the same at any pace.

use std::time::Duration;

use super::plan::Plan;
use crate::{
    game::rules::{Format, STEP, Snapshot},
    grid::Pos,
};

/// Steps onto the carrier if that would steal, and otherwise goes after them. With `cuts_off` it
/// heads for the first point of their way out that it can reach in time.
pub fn pursue(snapshot: &Snapshot, here: Pos, cuts_off: bool) -> Option<Plan> {
    let (field, carrier) = (&snapshot.field, snapshot.position(snapshot.carrier?)?);
    let protection = snapshot.protection.unwrap_or_default();
    let mut way_out = cuts_off.then(|| field.to_exit().path(carrier)).into_iter().flatten();
    if field.grid.size().direction(here, carrier).is_some() && protection.is_zero() {
        return Some(Plan::along(vec![carrier, here]));
    }
    if here == carrier {
        // Only a step onto the carrier steals, so it must first step aside.
        let aside = way_out.nth(1).or_else(|| field.grid.reachable(here).nth(1))?;
        return Some(Plan::along(vec![aside, here]));
    }
    let mut from_here = field.grid.search([here]);
    let ambush = (0..).zip(way_out).find(|&(steps, pos)| {
        let time = carrying_time(steps);
        time >= protection && from_here.steps_within(pos, steps_in(time)).is_some()
    });
    Plan::to(ambush.map_or(carrier, |(_, pos)| pos), &mut from_here)
}

/// Heads for the nearest exit that no rival can reach first, or else for the nearest.
///
/// Rivals are faster, so one who could cut the way anywhere could also be first at the exit.
pub fn flee(snapshot: &Snapshot, here: Pos) -> Option<Plan> {
    let grid = &snapshot.field.grid;
    let mut from_rivals = grid.search(snapshot.rivals().map(|rival| rival.pos));
    let (mut from_here, mut chosen) = (grid.search([here]), None);
    while let Some(exit) = from_here.find(|&pos| grid.size().way_off(pos).is_some()) {
        let time = carrying_time(from_here.steps_to(exit)?);
        if from_rivals.steps_within(exit, steps_in(time)).is_none() {
            chosen = Some(exit);
            break;
        }
        chosen.get_or_insert(exit);
    }
    Some(Plan::to(chosen?, &mut from_here)?.costing(from_rivals.visited()))
}

fn carrying_time(steps: u32) -> Duration {
    Format::Chase.step(true) * steps
}

/// How far somebody with no gold gets.
fn steps_in(time: Duration) -> u32 {
    (time.as_millis() / STEP.as_millis()) as u32
}
