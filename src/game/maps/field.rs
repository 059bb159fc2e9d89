//! A map, and the part of it where the game is played.

use std::{
    ops::RangeInclusive,
    sync::{Arc, OnceLock},
};

use crate::grid::{Distances, Grid, Pos};

/// The region where gold and players land: the largest with an exit, or else the largest.
/// Everything in one region can reach everything else, so anybody can win.
#[derive(Debug)]
pub struct Field {
    /// The walls as they are shown.
    pub map: Grid,
    /// The map, with every other region walled up.
    pub grid: Grid,
    pub cells: usize,
    /// The region's cells on the edge of the map, in reading order.
    pub exits: Vec<Pos>,
    to_exit: OnceLock<Distances>,
    fair_run: OnceLock<RangeInclusive<u32>>,
}

impl Field {
    /// `None` if the map has no floor.
    pub fn of(map: Grid) -> Option<Arc<Self>> {
        let size = map.size();
        let is_exit = |&pos: &Pos| size.way_off(pos).is_some();
        let ranked = map.regions().map(|it| (it.iter().any(is_exit), it.len(), it));
        let (_, cells, region) = ranked.max()?;

        let mut inside = vec![false; size.area()];
        for pos in region {
            inside[size.index(pos)] = true;
        }
        let grid = Grid::from_fn(size, |pos| !inside[size.index(pos)]);
        let exits = grid.floor().filter(is_exit).collect();
        Some(Arc::new(Self {
            map,
            grid,
            cells,
            exits,
            to_exit: OnceLock::new(),
            fair_run: OnceLock::new(),
        }))
    }

    pub fn has_exit(&self) -> bool {
        !self.exits.is_empty()
    }

    /// Worked out when it is first needed, which in a plain game between people is never.
    pub fn to_exit(&self) -> &Distances {
        self.to_exit.get_or_init(|| self.grid.distances(self.exits.iter().copied()))
    }

    /// The distances from an exit at which a chase hides its gold: those of the third of the floor
    /// that is nearest to a fair run. From next to an exit no rival could catch the finder, and
    /// from the far end all would.
    pub fn fair_run(&self) -> &RangeInclusive<u32> {
        self.fair_run.get_or_init(|| {
            // The distance between players grows with this root. The factors were found by
            // simulation, so that the finder wins about half the chases.
            let root = self.cells.isqrt() as u32;
            let fair = (root * 13 / 8).saturating_sub(24).max(root * 9 / 10);
            let runs = self.grid.floor().map(|pos| self.to_exit().get(pos).unwrap_or(0));
            let mut errors = Vec::from_iter(runs.map(|steps| steps.abs_diff(fair)));
            let error = *errors.select_nth_unstable(self.cells / 3).1;
            fair.saturating_sub(error)..=fair + error
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::numbered_lines;

    fn field(text: &str) -> Option<(usize, bool)> {
        let field = Field::of(Grid::parse(numbered_lines(text)).unwrap().0)?;
        assert_eq!(field.grid.floor().count(), field.cells);
        Some((field.cells, field.has_exit()))
    }

    #[test]
    fn an_exit_counts_for_more_than_size() {
        assert_eq!(field("**********\n *    *   \n**********"), Some((3, true)));
    }

    #[test]
    fn without_an_exit_the_largest_region_serves() {
        assert_eq!(field("********\n* *   **\n********"), Some((3, false)));
        assert_eq!(field("**\n**"), None);
    }
}
