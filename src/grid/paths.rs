//! Breadth-first walks over the floor.

use std::{collections::VecDeque, iter};

use super::{Dir, Grid, Pos, Size};

impl Grid {
    /// A shortest walk to the nearest goal. It is empty if `from` is one.
    pub fn route(&self, from: Pos, is_goal: impl Fn(Pos) -> bool) -> Option<Vec<Dir>> {
        let mut search = Search::new(self);
        search.start(from);
        let mut at = search.find(|&pos| is_goal(pos))?;
        let mut route = Vec::new();
        while let Visit::Entered(dir) = search.visits[self.size.index(at)] {
            route.push(dir);
            at = self.size.neighbour(at, dir.reversed())?;
        }
        route.reverse();
        Some(route)
    }

    /// The floor cells that can be walked to, nearest first, starting with `from`.
    pub fn reachable(&self, from: Pos) -> impl Iterator<Item = Pos> {
        let mut search = Search::new(self);
        search.start(from);
        search
    }

    /// How far every cell is from the nearest of `sources`.
    pub fn distances(&self, sources: impl IntoIterator<Item = Pos>) -> Distances {
        let size = self.size;
        let mut steps = vec![UNREACHED; size.area()];
        let mut frontier: VecDeque<_> =
            sources.into_iter().filter(|&it| self.is_floor(it)).collect();
        for &source in &frontier {
            steps[size.index(source)] = 0;
        }
        while let Some(at) = frontier.pop_front() {
            for dir in Dir::ALL {
                if let Some(to) = self.step(at, dir)
                    && steps[size.index(to)] == UNREACHED
                {
                    steps[size.index(to)] = steps[size.index(at)] + 1;
                    frontier.push_back(to);
                }
            }
        }
        Distances { size, steps }
    }

    /// Each connected stretch of floor.
    pub fn regions(&self) -> impl Iterator<Item = Vec<Pos>> {
        let mut search = Search::new(self);
        let mut floor = self.floor();
        iter::from_fn(move || {
            floor.find(|&pos| search.start(pos))?;
            Some(search.by_ref().collect())
        })
    }
}

const UNREACHED: u32 = u32::MAX;

/// The number of steps from each cell to the nearest source.
#[derive(Clone, Debug)]
pub struct Distances {
    size: Size,
    steps: Vec<u32>,
}

impl Distances {
    /// `None` in a wall, or where no source can be reached.
    pub fn get(&self, pos: Pos) -> Option<u32> {
        Some(self.steps[self.size.index(pos)]).filter(|&steps| steps != UNREACHED)
    }

    /// The cells of a shortest walk to the nearest source, including both ends.
    pub fn path(&self, from: Pos) -> impl Iterator<Item = Pos> {
        iter::successors(Some(from), |&at| {
            let nearer = self.get(at)?.checked_sub(1)?;
            let mut neighbours =
                Dir::ALL.into_iter().filter_map(|dir| self.size.neighbour(at, dir));
            neighbours.find(|&next| self.get(next) == Some(nearer))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Start,
    Entered(Dir),
}

struct Search<'grid> {
    grid: &'grid Grid,
    visits: Vec<Visit>,
    frontier: VecDeque<Pos>,
}

impl<'grid> Search<'grid> {
    fn new(grid: &'grid Grid) -> Self {
        let visits = vec![Visit::Unseen; grid.size.area()];
        Self { grid, visits, frontier: VecDeque::new() }
    }

    /// False if the cell is not floor, or was reached before.
    fn start(&mut self, pos: Pos) -> bool {
        self.grid.is_floor(pos) && self.visit(pos, Visit::Start)
    }

    fn visit(&mut self, pos: Pos, how: Visit) -> bool {
        let visit = &mut self.visits[self.grid.size.index(pos)];
        let is_new = *visit == Visit::Unseen;
        if is_new {
            *visit = how;
            self.frontier.push_back(pos);
        }
        is_new
    }
}

impl Iterator for Search<'_> {
    type Item = Pos;

    fn next(&mut self) -> Option<Pos> {
        let at = self.frontier.pop_front()?;
        for dir in Dir::ALL {
            if let Some(to) = self.grid.step(at, dir) {
                self.visit(to, Visit::Entered(dir));
            }
        }
        Some(at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::numbered_lines;

    fn two_rooms() -> Grid {
        Grid::parse(numbered_lines("   * \n * * \n * * \n")).unwrap().0
    }

    #[test]
    fn a_route_goes_round_walls_to_the_nearest_goal() {
        let route = two_rooms().route(Pos::new(0, 1), |pos| pos.x == 2 && pos.y > 0);
        assert_eq!(route.unwrap(), [Dir::Up, Dir::Right, Dir::Right, Dir::Down]);
    }

    #[test]
    fn no_route_crosses_a_wall_or_starts_in_one() {
        assert_eq!(two_rooms().route(Pos::new(0, 0), |pos| pos.x == 4), None);
        assert_eq!(two_rooms().route(Pos::new(3, 0), |_| true), None);
    }

    #[test]
    fn distances_lead_round_walls_to_the_nearest_source() {
        let distances = two_rooms().distances([Pos::new(0, 2), Pos::new(2, 1)]);
        let row: Vec<_> = (0..5).map(|x| distances.get(Pos::new(x, 0))).collect();
        assert_eq!(row, [Some(2), Some(2), Some(1), None, None]);
        let path = [(1, 0), (2, 0), (2, 1)].map(|(x, y)| Pos::new(x, y));
        assert_eq!(distances.path(path[0]).collect::<Vec<_>>(), path);
    }

    #[test]
    fn regions_divide_the_floor() {
        let sizes: Vec<_> = two_rooms().regions().map(|region| region.len()).collect();
        assert_eq!(sizes, [7, 3]);
    }
}
