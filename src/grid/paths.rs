//! Breadth-first walks over the floor.

use std::{collections::VecDeque, iter};

use super::{Dir, Grid, Pos, Size};

impl Grid {
    /// A search outward from all the sources at once. It goes only as far as it is asked to.
    pub fn search(&self, sources: impl IntoIterator<Item = Pos>) -> Search<'_> {
        let found = Distances { size: self.size, visits: vec![UNVISITED; self.size.area()] };
        let mut search = Search { grid: self, found, frontier: VecDeque::new(), visited: 0 };
        for source in sources {
            search.add_source(source);
        }
        search
    }

    /// A shortest walk to the nearest goal. It is empty if `from` is one.
    pub fn route(&self, from: Pos, is_goal: impl Fn(Pos) -> bool) -> Option<Vec<Dir>> {
        let mut search = self.search([from]);
        let goal = search.find(|&pos| is_goal(pos))?;
        let cells: Vec<_> = search.found.path(goal).collect();
        cells.windows(2).rev().map(|pair| self.size.direction(pair[1], pair[0])).collect()
    }

    /// The floor cells that can be walked to, nearest first, starting with `from`.
    pub fn reachable(&self, from: Pos) -> impl Iterator<Item = Pos> {
        self.search([from])
    }

    /// How far every cell is from the nearest of `sources`.
    pub fn distances(&self, sources: impl IntoIterator<Item = Pos>) -> Distances {
        let mut search = self.search(sources);
        search.by_ref().for_each(drop);
        search.found
    }

    /// Each connected stretch of floor.
    pub fn regions(&self) -> impl Iterator<Item = Vec<Pos>> {
        let (mut search, mut floor) = (self.search([]), self.floor());
        iter::from_fn(move || {
            floor.find(|&pos| search.add_source(pos))?;
            Some(search.by_ref().collect())
        })
    }
}

/// Zero, so that the pages of a large map's table are not touched until the search gets there.
const UNVISITED: u32 = 0;

/// The number of steps from each cell to the nearest source.
#[derive(Clone, Debug)]
pub struct Distances {
    size: Size,
    /// `(steps + 1) * 4 + direction`, with the direction in which the cell was entered.
    visits: Vec<u32>,
}

impl Distances {
    /// `None` in a wall, or where no source can be reached.
    #[inline]
    pub fn get(&self, pos: Pos) -> Option<u32> {
        (self.visits[self.size.index(pos)] / 4).checked_sub(1)
    }

    /// The cells of a shortest walk to the nearest source, including both ends.
    pub fn path(&self, from: Pos) -> impl Iterator<Item = Pos> {
        iter::successors(Some(from), |&at| {
            self.get(at).filter(|&steps| steps > 0)?;
            let entered = Dir::ALL[self.visits[self.size.index(at)] as usize % 4];
            self.size.neighbour(at, entered.reversed())
        })
    }
}

/// As an iterator, it gives the cells nearest first.
pub struct Search<'grid> {
    grid: &'grid Grid,
    found: Distances,
    frontier: VecDeque<Pos>,
    visited: usize,
}

impl Search<'_> {
    /// The steps to a cell, unless they are more than `limit`.
    pub fn steps_within(&mut self, pos: Pos, limit: u32) -> Option<u32> {
        while self.found.get(pos).is_none() && self.found.get(*self.frontier.front()?)? < limit {
            self.next();
        }
        self.found.get(pos).filter(|&steps| steps <= limit)
    }

    pub fn steps_to(&mut self, pos: Pos) -> Option<u32> {
        self.steps_within(pos, u32::MAX)
    }

    /// The cells of a shortest walk from here back to the nearest source, including both ends.
    pub fn path(&mut self, from: Pos) -> Option<Vec<Pos>> {
        self.steps_to(from)?;
        Some(self.found.path(from).collect())
    }

    /// How many cells it has been to, which is a measure of its cost.
    pub fn visited(&self) -> usize {
        self.visited
    }

    /// False if the cell is not floor, or was reached before.
    fn add_source(&mut self, pos: Pos) -> bool {
        self.grid.size.contains(pos) && self.visit(pos, 0, Dir::Up)
    }

    /// The same for any cell of the grid.
    #[inline(always)]
    fn visit(&mut self, pos: Pos, steps: u32, entered: Dir) -> bool {
        let index = self.grid.size.index(pos);
        let is_new = self.found.visits[index] == UNVISITED && !self.grid.walls[index];
        if is_new {
            self.found.visits[index] = (steps + 1) * 4 + entered as u32;
            self.frontier.push_back(pos);
            self.visited += 1;
        }
        is_new
    }
}

impl Iterator for Search<'_> {
    type Item = Pos;

    /// Bots spend most of their time here. A loop over the directions takes 50% more instructions.
    fn next(&mut self) -> Option<Pos> {
        let at @ Pos { x, y } = self.frontier.pop_front()?;
        let (steps, Size { width, height }) = (self.found.get(at)? + 1, self.grid.size);
        if y > 0 {
            self.visit(Pos::new(x, y - 1), steps, Dir::Up);
        }
        if x + 1 < width {
            self.visit(Pos::new(x + 1, y), steps, Dir::Right);
        }
        if y + 1 < height {
            self.visit(Pos::new(x, y + 1), steps, Dir::Down);
        }
        if x > 0 {
            self.visit(Pos::new(x - 1, y), steps, Dir::Left);
        }
        Some(at)
    }
}

#[cfg(all(test, feature = "games"))]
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
    fn a_search_goes_no_further_than_its_limit() {
        let (grid, far) = (two_rooms(), Pos::new(2, 2));
        let mut search = grid.search([Pos::new(0, 2)]);
        assert_eq!((search.steps_within(far, 2), search.visited()), (None, 3));
        assert_eq!([5, 6].map(|limit| search.steps_within(far, limit)), [None, Some(6)]);
        assert_eq!(search.steps_to(Pos::new(4, 0)), None);
    }

    #[test]
    fn regions_divide_the_floor() {
        let sizes: Vec<_> = two_rooms().regions().map(|region| region.len()).collect();
        assert_eq!(sizes, [7, 3]);
    }
}
