//! The part of a map where the game is played.

use crate::grid::{Grid, Pos};

/// The region where gold and players land: the largest with an exit, or else the largest.
/// Everything in one region can reach everything else, so anybody can win.
#[derive(Clone, Debug)]
pub struct Field {
    /// The map, with every other region walled up.
    pub grid: Grid,
    pub cells: usize,
    pub has_exit: bool,
}

impl Field {
    /// `None` if the map has no floor.
    pub fn of(map: &Grid) -> Option<Self> {
        let size = map.size();
        let is_exit = |&pos: &Pos| size.way_off(pos).is_some();
        let ranked = map.regions().map(|it| (it.iter().any(is_exit), it.len(), it));
        let (has_exit, cells, region) = ranked.max()?;

        let mut inside = vec![false; size.area()];
        for pos in region {
            inside[size.index(pos)] = true;
        }
        Some(Self { grid: Grid::from_fn(size, |pos| !inside[size.index(pos)]), cells, has_exit })
    }

    /// The floor cells on the edge of the map.
    pub fn exits(&self) -> impl Iterator<Item = Pos> {
        self.grid.floor().filter(|&pos| self.grid.size().way_off(pos).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::numbered_lines;

    fn field(text: &str) -> Option<(usize, bool)> {
        let field = Field::of(&Grid::parse(numbered_lines(text)).unwrap().0)?;
        assert_eq!(field.grid.floor().count(), field.cells);
        Some((field.cells, field.has_exit))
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
