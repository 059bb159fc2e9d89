//! The maze: a grid of 32x16 cells, and the fingerprint by which players tell that they share it.

use std::{iter, ops::Deref, path::Path};

use super::rules::Pose;
use crate::grid::{self, Adjustment, Dir, Grid, Pos, Size};

/// Why a file holds no maze. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error(transparent)]
    Grid(#[from] grid::ParseError),
    #[error("a maze is 16 lines of 32 characters, but this is {} of {}", .0.height, .0.width)]
    WrongSize(Size),
    #[error("a maze needs at least two floor cells side by side")]
    NoRoom,
}

/// A [`Grid`] of the right size, with room to move. Beyond its edge is wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maze {
    grid: Grid,
    fingerprint: u32,
}

impl Maze {
    pub const SIZE: Size = Size::new(32, 16);

    pub fn built_in() -> Self {
        Self::parse(include_str!("../../maps/warren.maze")).expect("the built-in maze is valid").0
    }

    pub fn load(path: &Path) -> Result<(Self, Vec<Adjustment>), Flaw> {
        Self::parse(&grid::read_text(path)?)
    }

    pub fn parse(text: &str) -> Result<(Self, Vec<Adjustment>), Flaw> {
        let (grid, adjustments) =
            Grid::parse_with_width(grid::numbered_lines(text), Self::SIZE.width)?;
        if grid.size() != Self::SIZE {
            return Err(Flaw::WrongSize(grid.size()));
        }
        let maze = Self { fingerprint: fnv1a(&grid.to_string()), grid };
        if maze.spawn_cells().next().is_none() {
            return Err(Flaw::NoRoom);
        }
        Ok((maze, adjustments))
    }

    pub fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// The cells straight ahead, nearest first, up to the wall: the line of sight and of fire.
    pub fn corridor(&self, Pose { pos, dir }: Pose) -> impl Iterator<Item = Pos> {
        iter::successors(self.step(pos, dir), move |&pos| self.step(pos, dir))
    }

    /// The directions in which a rat here does not face a wall.
    pub fn exits(&self, pos: Pos) -> impl Iterator<Item = Dir> {
        Dir::ALL.into_iter().filter(move |&dir| self.step(pos, dir).is_some())
    }

    /// The floor, without any cell that is walled in on all four sides.
    pub fn spawn_cells(&self) -> impl Iterator<Item = Pos> {
        self.floor().filter(|&pos| self.exits(pos).next().is_some())
    }
}

impl Deref for Maze {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.grid
    }
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_maze_is_connected_with_loops_and_long_corridors() {
        let maze = Maze::built_in();
        assert_eq!(maze.regions().count(), 1);

        let passages = maze.floor().flat_map(|pos| maze.exits(pos)).count() / 2;
        let loops = passages + 1 - maze.floor().count();
        assert!(loops >= 15, "{loops} loops");
        assert!(maze.floor().all(|pos| maze.exits(pos).count() >= 2), "a dead end is a trap");
        assert_eq!(maze.corridor(Pose::new(1, 6, Dir::Right)).count(), 29);
    }

    #[test]
    fn the_built_in_maze_has_only_corridors_one_cell_wide() {
        let maze = Maze::built_in();
        for Pos { x, y } in maze.floor() {
            let square = [Pos::new(x + 1, y), Pos::new(x, y + 1), Pos::new(x + 1, y + 1)];
            assert!(!square.into_iter().all(|pos| maze.is_floor(pos)), "a room at {x},{y}");
        }
    }

    #[test]
    fn the_fingerprint_follows_the_walls_and_not_the_line_ends() {
        let text = Maze::built_in().to_string();
        let fingerprint = |text: &str| Maze::parse(text).unwrap().0.fingerprint();
        assert_eq!(fingerprint(&text.replace('\n', "\r\n")), fingerprint(&text));
        assert_ne!(fingerprint(&text.replacen(' ', "*", 1)), fingerprint(&text));
        assert_eq!(fnv1a("foobar"), 0xbf9c_f968);
    }

    #[test]
    fn a_maze_of_the_wrong_size_or_with_no_room_is_refused() {
        let flaw = |text: &str| Maze::parse(text).unwrap_err().to_string();
        assert!(flaw("***\n* *\n").ends_with("but this is 2 of 3"));
        let solid = format!("{}\n", "*".repeat(32)).repeat(16);
        assert_eq!(flaw(&solid.replacen("***", "* *", 1)), Flaw::NoRoom.to_string());
    }
}
