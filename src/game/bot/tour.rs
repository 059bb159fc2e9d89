//! The order in which the hardest bot tries the gold.
//!
//! Any piece may be the real one, so the best order has the least sum of arrival times: the
//! minimum latency problem. For a few pieces, trying every order solves it.

use crate::{game::rules::Snapshot, grid::Pos};

/// How many of the nearest pieces are planned for.
const HORIZON: usize = 6;
/// How much more a piece counts if no rival is nearer to it, since it will probably still be there.
const UNCONTESTED_WEIGHT: u32 = 4;

struct Waypoint {
    pos: Pos,
    weight: u32,
    from_start: u32,
    /// The steps to each of the stops.
    legs: Vec<u32>,
}

/// The gold to go for first. `gold` has the nearest first.
pub fn first_stop(snapshot: &Snapshot, here: Pos, gold: impl Iterator<Item = Pos>) -> Option<Pos> {
    let gold: Vec<_> = gold.take(HORIZON).collect();
    let mut stops = Vec::new();
    for &pos in &gold {
        let mut search = snapshot.field.grid.search([pos]);
        let from_start = search.steps_to(here)?;
        let is_contested =
            snapshot.rivals().any(|rival| search.steps_within(rival.pos, from_start - 1).is_some());
        let weight = if is_contested { 1 } else { UNCONTESTED_WEIGHT };
        let legs = gold.iter().map(|&other| search.steps_to(other)).collect::<Option<_>>()?;
        stops.push(Waypoint { pos, weight, from_start, legs });
    }
    let best = (0..stops.len()).min_by_key(|&it| cost(&stops, it, stops[it].from_start, 0))?;
    Some(stops[best].pos)
}

/// The least weighted sum of arrival times, for stop `at` and then those not in the mask `visited`.
fn cost(stops: &[Waypoint], at: usize, arrival: u32, visited: u32) -> u32 {
    let visited = visited | 1 << at;
    let onward = (0..stops.len())
        .filter(|next| visited & 1 << next == 0)
        .map(|next| cost(stops, next, arrival + stops[at].legs[next], visited));
    stops[at].weight * arrival + onward.min().unwrap_or(0)
}
