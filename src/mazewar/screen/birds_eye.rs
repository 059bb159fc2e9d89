//! The bird's eye view: the maze, the player's own rat and its missile, and nobody else.

use std::iter;

use super::{
    frame::{Cell, Frame},
    picture::{Material, Palette},
    scene::Scene,
};
use crate::{
    grid::{Pos, Size},
    mazewar::maze::Maze,
    term::{Colour, Style},
};

const MINE: Style = Style::new(Colour::YELLOW, Colour::BLACK);

/// The symbols for one kind of terminal.
struct Legend {
    wall: Cell,
    /// In the order of `Dir::ALL`.
    arrows: [char; 4],
    missile: char,
    /// It has to catch the eye among the walls.
    arrow_style: Style,
}

impl Legend {
    fn new(palette: Palette) -> Self {
        let stone = Material::LeftWall.shaded(2);
        match palette {
            Palette::Rich | Palette::Basic => Self {
                wall: palette.cell(stone, stone),
                arrows: ['▲', '►', '▼', '◄'],
                missile: '•',
                arrow_style: MINE.bold(),
            },
            Palette::Plain => Self {
                wall: Cell::new('#', Style::PLAIN),
                arrows: ['^', '>', 'v', '<'],
                missile: '*',
                arrow_style: MINE.standout(),
            },
        }
    }
}

pub fn view(scene: &Scene, maze: &Maze, size: Size, palette: Palette) -> Frame {
    let legend = Legend::new(palette);
    let (me, missile) = (scene.me.pose, scene.my_missile);
    let symbol = |pos| match pos {
        _ if pos == me.pos => Cell::new(legend.arrows[me.dir as usize], legend.arrow_style),
        _ if Some(pos) == missile => Cell::new(legend.missile, MINE.bold()),
        _ if maze.is_floor(pos) => Cell::new(' ', Style::PLAIN),
        _ => legend.wall,
    };
    // Where a cell is wider than one column, a wall fills it but a symbol is not repeated.
    let widened = |cell: Cell| {
        let filler = if cell == legend.wall { cell } else { Cell::new(' ', cell.style) };
        iter::once(cell).chain(iter::repeat(filler)).take(size.width / Maze::SIZE.width)
    };
    let row = |y| (0..Maze::SIZE.width).map(|x| symbol(Pos::new(x, y))).flat_map(widened).collect();
    (0..Maze::SIZE.height).map(row).collect()
}
