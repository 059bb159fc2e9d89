//! Positions, directions and sizes, with the origin at the top left.

/// A cell of a map or of the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "games", derive(serde::Serialize, serde::Deserialize))]
pub struct Pos {
    pub x: usize,
    pub y: usize,
}

impl Pos {
    pub const fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }
}

/// A direction as it looks on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dir {
    Up,
    Right,
    Down,
    Left,
}

impl Dir {
    /// Clockwise, from the top.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    pub fn turned_right(self) -> Self {
        Self::ALL[(self as usize + 1) % 4]
    }

    pub fn reversed(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    pub fn turned_left(self) -> Self {
        Self::ALL[(self as usize + 3) % 4]
    }
}

/// The extent of a rectangle of cells, stored row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub const fn new(width: usize, height: usize) -> Self {
        Self { width, height }
    }

    pub const fn area(self) -> usize {
        self.width * self.height
    }

    pub fn contains(self, pos: Pos) -> bool {
        pos.x < self.width && pos.y < self.height
    }

    pub fn index(self, pos: Pos) -> usize {
        pos.y * self.width + pos.x
    }

    /// The inverse of [`Self::index`], or `None` past the last cell.
    pub fn pos(self, index: usize) -> Option<Pos> {
        (index < self.area()).then(|| Pos::new(index % self.width, index / self.width))
    }

    /// Every position, in reading order.
    pub fn positions(self) -> impl Iterator<Item = Pos> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| Pos::new(x, y)))
    }

    /// The next cell that way, or `None` off the edge.
    #[inline]
    pub fn neighbour(self, Pos { x, y }: Pos, dir: Dir) -> Option<Pos> {
        let next = match dir {
            Dir::Up => Pos::new(x, y.checked_sub(1)?),
            Dir::Right => Pos::new(x + 1, y),
            Dir::Down => Pos::new(x, y + 1),
            Dir::Left => Pos::new(x.checked_sub(1)?, y),
        };
        self.contains(next).then_some(next)
    }

    /// The direction from a cell to its neighbour, or `None` if they are not neighbours.
    pub fn direction(self, from: Pos, to: Pos) -> Option<Dir> {
        Dir::ALL.into_iter().find(|&dir| self.neighbour(from, dir) == Some(to))
    }

    /// A direction that leads off the edge from here, if there is one.
    pub fn way_off(self, pos: Pos) -> Option<Dir> {
        Dir::ALL.into_iter().find(|&dir| self.neighbour(pos, dir).is_none())
    }
}
