//! A bot's tactics while somebody carries the real gold in a chase. Each gives the next cell.
//!
//! They reckon with everybody at top speed. Only the ratio of the speeds matters much, and that is
//! the same at any pace.

use crate::{
    game::{field::Field, rules::View},
    grid::{Distances, Pos},
};

/// Steps onto the carrier if that would steal, and otherwise goes after them. Given the distances
/// to the exits, it heads for the first point of their way out that it can reach in time.
pub fn pursue(view: View, field: &Field, here: Pos, to_exit: Option<&Distances>) -> Option<Pos> {
    let carrier = view.position(view.carrier()?)?;
    let protection = view.protection().unwrap_or_default();
    if view.size().direction(here, carrier).is_some() && protection.is_zero() {
        return Some(carrier);
    }
    if here == carrier {
        // Only a step onto the carrier steals, so it must first step aside.
        let ahead = to_exit.and_then(|distances| distances.path(here).nth(1));
        return ahead.or_else(|| field.grid.reachable(here).nth(1));
    }
    let from_here = field.grid.distances([here]);
    let (our_step, their_step) = (view.format().step(false), view.format().step(true));
    let way_out = to_exit.into_iter().flat_map(|distances| distances.path(carrier));
    let ambush = (0..).zip(way_out).find(|&(steps, pos)| {
        let they_arrive = their_step * steps;
        from_here.get(pos).is_some_and(|it| our_step * it <= they_arrive)
            && they_arrive >= protection
    });
    next_toward(&from_here, ambush.map_or(carrier, |(_, pos)| pos))
}

/// Heads for the nearest exit that no rival can reach first. `None` if there is no such exit.
///
/// Rivals are faster, so one who could cut the way anywhere could also be first at the exit.
pub fn flee(view: View, field: &Field, here: Pos) -> Option<Pos> {
    let rivals = view.players().filter(|player| Some(player.seat()) != view.me());
    let from_rivals = field.grid.distances(rivals.map(|player| player.pos));
    let from_here = field.grid.distances([here]);
    let (our_step, their_step) = (view.format().step(true), view.format().step(false));
    let exits = field.exits().filter_map(|exit| Some((from_here.get(exit)?, exit)));
    let safe = exits.filter(|&(steps, exit)| {
        from_rivals.get(exit).is_none_or(|theirs| our_step * steps < their_step * theirs)
    });
    next_toward(&from_here, safe.min()?.1)
}

/// The first step of a shortest walk to `goal`, from the source of the distances.
fn next_toward(from_here: &Distances, goal: Pos) -> Option<Pos> {
    from_here.path(goal).find(|&pos| from_here.get(pos) == Some(1))
}
