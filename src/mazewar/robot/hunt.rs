//! Where a robot goes, and when a shot is worth its point.

use std::time::{Duration, Instant};

use super::{
    dodge::Threat,
    memory::{Memory, Sighting},
};
use crate::{
    grid::{Dir, Grid, Pos, Search},
    mazewar::rules::{Maze, Pose, STEP_TIME, distance_in_view},
};

/// A missile fired from this near arrives before its target can see it, turn and step aside.
pub const POINT_BLANK: usize = 2;
/// For this long after a sighting, a rat is taken to go on as it did.
pub const PREDICTABLE_FOR: Duration = Duration::from_millis(1200);

/// Added to the length of each walk, or the nearest view would beat a far better one.
const OVERHEAD_STEPS: u32 = 6;

/// A walk, and the way to face at its end.
#[derive(Debug)]
pub struct Plan {
    /// The cells still to go, the next one last.
    pub route: Vec<Pos>,
    pub goal: Pose,
}

impl Plan {
    fn new(search: &mut Search, goal: Pose) -> Option<Self> {
        let mut route = search.path(goal.pos)?;
        route.pop();
        Some(Self { route, goal })
    }
}

/// Whether a missile fired now from this pose would meet a rat that goes on as it was seen to.
pub fn would_hit(maze: &Maze, now: Instant, shooter: Pose, rat: &Sighting) -> bool {
    if rat.seen + if rat.is_guess { STEP_TIME } else { PREDICTABLE_FOR } < now {
        return false;
    }
    let Some(missile) = Threat::fired(maze, shooter, now).filter(|_| rat.is_running()) else {
        return distance_in_view(maze, shooter, rat.pose.pos).is_some();
    };
    let range = maze.range(rat.pose);
    (0..=range).any(|steps| {
        let (pos, from) = (rat.pose.ahead(steps), rat.arrived + STEP_TIME * steps as u32);
        let stay = if steps == range { 3 * STEP_TIME } else { STEP_TIME / 2 };
        missile.hits(maze, pos, from, from + stay)
    })
}

/// Goes after a rat that was seen, or else to look down the corridors that may hide one.
pub fn plan(maze: &Maze, now: Instant, me: Pos, memory: &Memory, is_wary: bool) -> Option<Plan> {
    // It keeps out of point-blank range if it can, or at least on the side that a rat faces.
    let is_faced = |rat: &Sighting, dir| is_wary && rat.spin.is_none() && dir == rat.pose.dir;
    let at_a_distance = || attack(&open_cells(maze, me, memory, |_, _| true), maze, me, memory);
    is_wary.then(at_a_distance).flatten().or_else(|| {
        let open = open_cells(maze, me, memory, is_faced);
        attack(&open, maze, me, memory).or_else(|| explore(&open, maze, now, me, memory))
    })
}

/// The floor, less the cells of other rats, and those at point-blank range from an enemy in the
/// directions that are feared.
fn open_cells(
    maze: &Maze,
    me: Pos,
    memory: &Memory,
    is_feared: impl Fn(&Sighting, Dir) -> bool,
) -> Grid {
    let mut open = Grid::clone(maze);
    for rat in &memory.rats {
        let feared = Dir::ALL.into_iter().filter(|&dir| rat.is_enemy && is_feared(rat, dir));
        let near = feared.flat_map(|dir| maze.corridor(Pose { dir, ..rat.pose }).take(POINT_BLANK));
        near.chain([rat.pose.pos]).filter(|&pos| pos != me).for_each(|pos| open.add_wall(pos));
    }
    open
}

/// The cheapest way to get an enemy in its sights.
fn attack(open: &Grid, maze: &Maze, me: Pos, memory: &Memory) -> Option<Plan> {
    let mut search = open.search([me]);
    let mut best: Option<(u32, Pose)> = None;
    for (rat, dir) in memory.enemies().flat_map(|rat| Dir::ALL.map(|dir| (rat, dir))) {
        // A rat sees a missile that comes from the front, and may step aside.
        let handicap = if dir == rat.pose.dir { 6 } else { 0 };
        for (pos, range) in maze.corridor(Pose { dir, ..rat.pose }).zip(1..) {
            let (penalty, limit) = (handicap + range / 2, best.map_or(u32::MAX, |it| it.0));
            let limit = limit.checked_sub(penalty + 1).filter(|_| open.is_floor(pos));
            if let Some(steps) = limit.and_then(|limit| search.steps_within(pos, limit)) {
                best = Some((steps + penalty, Pose { pos, dir: dir.reversed() }));
            }
        }
    }
    Plan::new(&mut search, best?.1)
}

/// The view that shows the most unseen cells for the fewest steps.
fn explore(open: &Grid, maze: &Maze, now: Instant, me: Pos, memory: &Memory) -> Option<Plan> {
    let mut search = open.search([me]);
    let poses = open.floor().flat_map(|pos| maze.exits(pos).map(move |dir| Pose { pos, dir }));
    // Squared, so that no corner is left unvisited for long.
    let unseen: Vec<_> = Maze::SIZE
        .positions()
        .map(|pos| memory.unseen_for(pos, now).as_secs_f32().powi(2) as u32)
        .collect();
    let worth = |pose: Pose| {
        let shown: u32 = maze.corridor(pose).map(|pos| unseen[Maze::SIZE.index(pos)]).sum();
        Some((shown / (search.steps_to(pose.pos)? + OVERHEAD_STEPS), pose))
    };
    let (_, goal) = poses.filter_map(worth).max_by_key(|&(worth, _)| worth)?;
    Plan::new(&mut search, goal)
}
