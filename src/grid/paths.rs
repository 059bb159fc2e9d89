//! Breadth-first walks over the floor.

use std::{collections::VecDeque, iter};

use super::{Dir, Grid, Pos};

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
    fn regions_divide_the_floor() {
        let sizes: Vec<_> = two_rooms().regions().map(|region| region.len()).collect();
        assert_eq!(sizes, [7, 3]);
    }
}
