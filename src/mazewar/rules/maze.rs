//! The maze: a grid of 32x16 cells, the fingerprint by which players tell that they share it, and
//! places in it.

use std::{fmt, io, iter, ops::Deref, path::Path, sync::LazyLock};

use crate::grid::{self, Adjustment, Dir, Grid, Pos, Size};

/// Each with its name. The first is the default.
static BUILT_IN: LazyLock<[(&str, Maze); 3]> = LazyLock::new(|| {
    let texts = [
        ("warren", include_str!("../../../maps/warren.maze")),
        ("burrow", include_str!("../../../maps/burrow.maze")),
        ("rings", include_str!("../../../maps/rings.maze")),
    ];
    texts.map(|(name, text)| (name, Maze::parse(text).expect("a built-in maze is valid").0))
});

/// Why a file holds no maze. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum MazeError {
    #[error(transparent)]
    Grid(#[from] grid::ParseError),
    #[error("no such file, and the built-in mazes are {}", Maze::built_in_names().join(", "))]
    Missing,
    #[error("a maze is 16 lines of 32 characters, but this is {} of {}", .0.height, .0.width)]
    WrongSize(Size),
    #[error("a maze needs at least two floor cells side by side")]
    NoRoom,
}

/// A `Grid` of the right size, with room to move. Beyond its edge is wall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maze {
    grid: Grid,
    fingerprint: u32,
    /// For each cell and direction, how many cells lie before the wall. Robots and missiles ask
    /// this far more often than anything else.
    ranges: Vec<[u8; 4]>,
}

impl Maze {
    pub const SIZE: Size = Size::new(32, 16);

    /// The default maze.
    pub fn built_in() -> Self {
        BUILT_IN[0].1.clone()
    }

    /// The first is the default.
    pub fn built_in_names() -> [&'static str; 3] {
        BUILT_IN.each_ref().map(|it| it.0)
    }

    /// The name of the built-in maze that has this fingerprint.
    pub fn name_of(fingerprint: u32) -> Option<&'static str> {
        BUILT_IN.iter().find(|(_, maze)| maze.fingerprint == fingerprint).map(|&(name, _)| name)
    }

    /// Reads the file. If there is none, the path may be the name of a built-in maze.
    pub fn load(path: &Path) -> Result<(Self, Vec<Adjustment>), MazeError> {
        let built_in = BUILT_IN.iter().find(|(name, _)| path.as_os_str() == *name);
        match (grid::read_text(path), built_in) {
            (Ok(text), _) => Self::parse(&text),
            (Err(_), Some((_, maze))) if !path.is_file() => Ok((maze.clone(), Vec::new())),
            (Err(grid::ParseError::Unreadable(why)), _)
                if why.kind() == io::ErrorKind::NotFound =>
            {
                Err(MazeError::Missing)
            }
            (Err(error), _) => Err(error.into()),
        }
    }

    pub fn parse(text: &str) -> Result<(Self, Vec<Adjustment>), MazeError> {
        let lines = grid::numbered_lines(text);
        let (grid, adjustments) = Grid::parse_with_width(lines, Self::SIZE.width)?;
        Ok((Self::new(grid)?, adjustments))
    }

    pub fn new(grid: Grid) -> Result<Self, MazeError> {
        if grid.size() != Self::SIZE {
            return Err(MazeError::WrongSize(grid.size()));
        }
        let range = |pos, dir| iter::successors(Some(pos), |&at| grid.step(at, dir)).count() - 1;
        let ranges = Self::SIZE.positions().map(|pos| Dir::ALL.map(|dir| range(pos, dir) as u8));
        let maze = Self { fingerprint: fnv1a(&grid.to_string()), ranges: ranges.collect(), grid };
        if maze.spawn_cells().next().is_none() {
            return Err(MazeError::NoRoom);
        }
        Ok(maze)
    }

    /// As in a maze file.
    pub fn rows(&self) -> Vec<String> {
        self.to_string().lines().map(String::from).collect()
    }

    pub fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// How many cells lie straight ahead, up to the wall.
    #[inline]
    pub fn range(&self, Pose { pos, dir }: Pose) -> usize {
        self.ranges[Self::SIZE.index(pos)][dir as usize].into()
    }

    /// Those cells, nearest first: the line of sight and of fire.
    #[inline]
    pub fn corridor(&self, pose: Pose) -> impl Iterator<Item = Pos> + use<> {
        (0..self.range(pose)).map(move |index| pose.ahead(index + 1))
    }

    /// The directions in which a rat here does not face a wall.
    pub fn exits(&self, pos: Pos) -> impl Iterator<Item = Dir> {
        Dir::ALL.into_iter().filter(move |&dir| self.range(Pose { pos, dir }) > 0)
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

/// Where something is, and which way it faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pose {
    pub pos: Pos,
    pub dir: Dir,
}

impl Pose {
    pub const fn new(x: usize, y: usize, dir: Dir) -> Self {
        Self { pos: Pos::new(x, y), dir }
    }

    /// The cell so many steps straight ahead, whatever walls are in the way.
    #[inline]
    pub fn ahead(self, steps: usize) -> Pos {
        let (across, down) = [(0, -1), (1, 0), (0, 1), (-1, 0)][self.dir as usize];
        let moved = |from: usize, way: isize| from.wrapping_add_signed(way * steps as isize);
        Pos::new(moved(self.pos.x, across), moved(self.pos.y, down))
    }
}

/// As on the command line: `12 6 n`.
impl fmt::Display for Pose {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} {}", self.pos.x, self.pos.y, compass(self.dir))
    }
}

/// The course framework's compass, which lies on its side: north is to the right of the map.
pub fn compass(dir: Dir) -> char {
    ['w', 'n', 'e', 's'][dir as usize]
}

pub fn from_compass(letter: char) -> Option<Dir> {
    Dir::ALL.into_iter().find(|&dir| compass(dir) == letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_maze_is_connected_with_loops_and_no_dead_end() {
        for (name, maze) in &*BUILT_IN {
            assert_eq!(maze.regions().count(), 1, "{name}");
            let passages = maze.floor().flat_map(|pos| maze.exits(pos)).count() / 2;
            let loops = passages + 1 - maze.floor().count();
            assert!(loops >= 15, "{name} has {loops} loops");
            assert!(maze.floor().all(|pos| maze.exits(pos).count() >= 2), "{name} has a dead end");
        }
    }

    /// The rat's eye shows only the rats straight ahead, so a room would look emptier than it is.
    #[test]
    fn every_built_in_maze_has_only_corridors_one_cell_wide() {
        for (name, maze) in &*BUILT_IN {
            for Pos { x, y } in maze.floor() {
                let square = [Pos::new(x + 1, y), Pos::new(x, y + 1), Pos::new(x + 1, y + 1)];
                assert!(!square.into_iter().all(|pos| maze.is_floor(pos)), "{name} at {x},{y}");
            }
        }
    }

    #[test]
    fn the_built_in_mazes_go_by_name_and_the_burrow_has_no_long_shots() {
        for (name, longest) in [("warren", 29), ("burrow", 8), ("rings", 29)] {
            let (maze, _) = Maze::load(Path::new(name)).unwrap();
            assert_eq!(Maze::name_of(maze.fingerprint()), Some(name));
            let poses = maze.floor().flat_map(|pos| Dir::ALL.map(|dir| Pose { pos, dir }));
            assert_eq!(poses.map(|pose| maze.corridor(pose).count()).max(), Some(longest));
        }
        assert_eq!(Maze::name_of(0), None);
        let missing = Maze::load(Path::new("ring")).unwrap_err().to_string();
        assert_eq!(missing, "no such file, and the built-in mazes are warren, burrow, rings");
    }

    #[test]
    fn stray_spaces_may_end_every_line_even_if_the_last_column_is_floor() {
        let open_sided = Grid::from_fn(Maze::SIZE, |pos| pos.x == 0).to_string();
        for text in [Maze::built_in().to_string(), open_sided] {
            let even = text.replace('\n', " \n");
            let ragged = even.replacen('\n', "  \n", 3);
            for spaced in [even, ragged] {
                assert_eq!(Maze::parse(&spaced).unwrap().0.to_string(), text);
            }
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
        let error = |text: &str| Maze::parse(text).unwrap_err().to_string();
        assert!(error("***\n* *\n").ends_with("but this is 2 of 3"));
        let solid = format!("{}\n", "*".repeat(32)).repeat(16);
        assert_eq!(error(&solid.replacen("***", "* *", 1)), MazeError::NoRoom.to_string());
    }
}
