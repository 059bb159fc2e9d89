//! Random maps: a maze of small rooms, with loops and exits.

use std::ops::Range;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use crate::grid::{Dir, Grid, Pos, Size};

/// The smallest map with room for the gold and five players.
pub const MIN_SIDE: usize = 5;

/// From one wall to the next. Terminal cells are twice as tall as wide, so rooms look square.
const PITCH: Size = Size::new(4, 2);
/// The share of rooms given an extra door, so that there is more than one way round.
const LOOPS: f64 = 0.2;
const CELLS_PER_GOLD: usize = 250;
const MOST_GOLD: usize = 30;

/// The text of a map file.
pub fn generate(size: Size, seed: u64) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut plan = Plan::new(size);
    plan.carve_maze(&mut rng);
    plan.add_loops(&mut rng);
    plan.add_exits(&mut rng);
    let gold = (size.area() / CELLS_PER_GOLD + 1).min(MOST_GOLD);
    format!("{gold}\n{}", Grid::from_fn(size, |pos| plan.walls[size.index(pos)]))
}

struct Plan {
    size: Size,
    rooms: Size,
    walls: Vec<bool>,
}

impl Plan {
    /// Every room closed.
    fn new(size: Size) -> Self {
        let rooms = Size::new((size.width - 1) / PITCH.width, (size.height - 1) / PITCH.height);
        let mut plan = Self { size, rooms, walls: vec![true; size.area()] };
        for room in rooms.positions() {
            let (columns, rows) = plan.inside(room);
            plan.clear(columns, rows);
        }
        plan
    }

    /// A depth-first walk opens a door into each room, so all are connected.
    fn carve_maze(&mut self, rng: &mut impl RngExt) {
        let rooms = self.rooms;
        let mut visited = vec![false; rooms.area()];
        let mut trail = vec![Pos::default()];
        while let Some(&room) = trail.last() {
            visited[rooms.index(room)] = true;
            let unvisited: Vec<_> = Dir::ALL
                .into_iter()
                .filter_map(|dir| Some((dir, rooms.neighbour(room, dir)?)))
                .filter(|&(_, next)| !visited[rooms.index(next)])
                .collect();
            if let Some(&(dir, next)) = unvisited.choose(rng) {
                self.open(room, dir);
                trail.push(next);
            } else {
                trail.pop();
            }
        }
    }

    fn add_loops(&mut self, rng: &mut impl RngExt) {
        for room in self.rooms.positions() {
            let dir = Dir::ALL[rng.random_range(0..Dir::ALL.len())];
            if rng.random_bool(LOOPS) && self.rooms.neighbour(room, dir).is_some() {
                self.open(room, dir);
            }
        }
    }

    /// At the top and the bottom, where no editor strips them.
    fn add_exits(&mut self, rng: &mut impl RngExt) {
        for (y, dir) in [(0, Dir::Up), (self.rooms.height - 1, Dir::Down)] {
            self.open(Pos::new(rng.random_range(0..self.rooms.width), y), dir);
        }
    }

    fn open(&mut self, room: Pos, side: Dir) {
        let (columns, rows) = self.inside(room);
        match side {
            Dir::Up => self.clear(columns, rows.start - 1..rows.start),
            Dir::Down => self.clear(columns, rows.end..rows.end + 1),
            Dir::Left => self.clear(columns.start - 1..columns.start, rows),
            Dir::Right => self.clear(columns.end..columns.end + 1, rows),
        }
    }

    /// Rooms share out the spare cells, so that any size is filled exactly.
    fn inside(&self, room: Pos) -> (Range<usize>, Range<usize>) {
        let span = |index: usize, rooms: usize, cells: usize| {
            index * (cells - 1) / rooms + 1..(index + 1) * (cells - 1) / rooms
        };
        (
            span(room.x, self.rooms.width, self.size.width),
            span(room.y, self.rooms.height, self.size.height),
        )
    }

    fn clear(&mut self, columns: Range<usize>, rows: Range<usize>) {
        for y in rows {
            self.walls[y * self.size.width..][columns.clone()].fill(false);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::game::maps::level::Level;

    #[test]
    fn a_seed_always_gives_the_same_map() {
        let expected = [
            "1",
            "*   *********",
            "*   *       *",
            "*   *   *****",
            "*   *       *",
            "*   *****   *",
            "*           *",
            "*********   *",
        ];
        assert_eq!(generate(Size::new(13, 7), 1).lines().collect::<Vec<_>>(), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_map_is_connected_and_winnable(width in MIN_SIDE..50, height in MIN_SIDE..30, seed: u64) {
            let level = Level::parse(&generate(Size::new(width, height), seed)).unwrap();
            prop_assert_eq!(level.field.map.size(), Size::new(width, height));
            prop_assert_eq!(level.warnings(), [""; 0]);
        }
    }
}
