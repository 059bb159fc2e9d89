//! The order in which the hardest bot tries the gold.
//!
//! Any piece may be the real one, so the best order has the least sum of arrival times: the
//! minimum latency problem. For a few pieces, trying every order solves it.

use crate::{
    game::rules::View,
    grid::{Grid, Pos},
};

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

/// The gold to go for first.
pub fn first_stop(view: View, grid: &Grid, here: Pos) -> Option<Pos> {
    let nearest = grid.reachable(here).filter(|&pos| view.shows_gold(pos)).take(HORIZON);
    let gold: Vec<_> = nearest.collect();
    let mut stops = Vec::new();
    for &pos in &gold {
        let distances = grid.distances([pos]);
        let from_start = distances.get(here)?;
        let mut players = view.players().filter_map(|player| distances.get(player.pos));
        let weight = if players.any(|steps| steps < from_start) { 1 } else { UNCONTESTED_WEIGHT };
        let legs = gold.iter().map(|&other| distances.get(other)).collect::<Option<_>>()?;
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
