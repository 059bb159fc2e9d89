//! The bird's eye view: the maze from above, at any scale, with marks on it.

use crate::{
    grid::{Dir, Pos, Size},
    mazewar::{
        picture::{Graphics, Material},
        rules::{Maze, Pose},
    },
    ui::{
        self, Colour, Style,
        frame::{Cell, Frame},
    },
};

/// The colour of the player's own rat and missile.
pub const MINE: Colour = Colour::YELLOW;
/// A spotlight lights the walls up to so many cells away, across and down.
const SPOTLIGHT: Size = Size::new(3, 2);

/// Something on the map. A later mark covers an earlier one in the same cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pos: Pos,
    symbol: Symbol,
    style: Style,
    /// As much of it as fits is written in the mark's cell.
    caption: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Symbol {
    Rat(Dir),
    Missile,
    Letter(char),
}

impl Mark {
    pub fn rat(Pose { pos, dir }: Pose, style: Style, caption: String) -> Self {
        Self { pos, symbol: Symbol::Rat(dir), style, caption }
    }

    pub fn missile(pos: Pos, style: Style) -> Self {
        Self { pos, symbol: Symbol::Missile, style, caption: String::new() }
    }

    pub fn letter(pos: Pos, letter: char, style: Style) -> Self {
        Self { pos, symbol: Symbol::Letter(letter), style, caption: String::new() }
    }

    /// Fills the characters that stand for its cell.
    fn draw(&self, frame: &mut Frame, scale: Size, graphics: Graphics, is_lit: bool) {
        let is_ascii = graphics == Graphics::Plain;
        let arrows = if is_ascii { ['^', '>', 'v', '<'] } else { ['▲', '►', '▼', '◄'] };
        // A bare symbol would be lost among ASCII walls or in a large cell, but not in a spotlight.
        let is_filled = !is_lit && (is_ascii || scale.height > 1 || !self.caption.is_empty());
        let (symbol, style) = match self.symbol {
            Symbol::Rat(dir) if is_filled => (arrows[dir as usize], self.style.standout()),
            Symbol::Rat(dir) => (arrows[dir as usize], self.style.bold()),
            Symbol::Missile => (if is_ascii { '*' } else { '•' }, self.style.bold()),
            Symbol::Letter(letter) => (letter, self.style.bold()),
        };
        let mut put = |Pos { x, y }, character, style| {
            let row = &mut frame.rows[self.pos.y * scale.height + y];
            row[self.pos.x * scale.width + x] = Cell::new(character, style);
        };
        for pos in scale.positions() {
            put(pos, ' ', style);
        }
        let at = self.symbol_pos(scale);
        let is_large_missile = self.symbol == Symbol::Missile && scale.height > 1;
        put(at, symbol, if is_large_missile { self.style.standout() } else { style });

        // The caption goes below the symbol, or else beside it.
        let start = if scale.height > 1 { Pos::new(0, at.y + 1) } else { Pos::new(at.x + 1, 0) };
        let columns = scale.width - start.x;
        let letters = abbreviated(&self.caption, columns);
        for (x, &letter) in (start.x + (columns - letters.len()) / 2..).zip(&letters) {
            put(Pos::new(x, start.y), letter, style);
        }
    }

    /// The middle of the cell. If that falls between characters, an arrow leans the way it points.
    fn symbol_pos(&self, Size { width, height }: Size) -> Pos {
        let (x, y) = ((width - 1) / 2, (height - 1) / 2);
        match self.symbol {
            _ if height == 1 || !self.caption.is_empty() => Pos::new(x, y),
            Symbol::Rat(Dir::Right) => Pos::new(width / 2, y),
            Symbol::Rat(Dir::Down) => Pos::new(x, height / 2),
            _ => Pos::new(x, y),
        }
    }
}

/// At most so many of a name's one-column letters. A final digit is kept, as it tells robots apart.
fn abbreviated(name: &str, columns: usize) -> Vec<char> {
    let is_narrow = |letter: &char| ui::columns(*letter) == 1;
    let mut letters: Vec<_> = name.chars().filter(is_narrow).take(columns).collect();
    let digit = name.chars().next_back().filter(char::is_ascii_digit);
    if let (Some(last), Some(digit)) = (letters.last_mut(), digit) {
        *last = digit;
    }
    letters
}

/// The maze at the largest scale that fits the size, or else a character to a cell.
/// The walls near the `spotlight` are lit, to draw the eye there.
pub fn view(
    maze: &Maze,
    marks: &[Mark],
    spotlight: Option<Pos>,
    size: Size,
    graphics: Graphics,
) -> Frame {
    let scale =
        Size::new((size.width / Maze::SIZE.width).max(1), (size.height / Maze::SIZE.height).max(1));
    let solid = |colour| Cell::new(' ', Style::new(colour, colour));
    let hash = |style| Cell::new('#', style);
    let (wall, lit_wall) = match graphics {
        Graphics::Plain => (hash(Style::PLAIN), hash(Style::new(MINE, Colour::BLACK).standout())),
        _ => (solid(graphics.colour(Material::LeftWall.shaded(2))), solid(MINE)),
    };
    let is_lit = |pos: Pos| {
        spotlight.is_some_and(|Pos { x, y }| {
            x.abs_diff(pos.x) <= SPOTLIGHT.width && y.abs_diff(pos.y) <= SPOTLIGHT.height
        })
    };
    let mut frame = Frame::default();
    for y in 0..Maze::SIZE.height {
        let mut row = Vec::with_capacity(Maze::SIZE.width * scale.width);
        for pos in (0..Maze::SIZE.width).map(|x| Pos::new(x, y)) {
            let cell = match pos {
                _ if maze.is_floor(pos) => Cell::BLANK,
                _ if is_lit(pos) => lit_wall,
                _ => wall,
            };
            row.resize(row.len() + scale.width, cell);
        }
        frame.rows.resize(frame.rows.len() + scale.height, row);
    }
    for mark in marks {
        mark.draw(&mut frame, scale, graphics, is_lit(mark.pos));
    }
    frame
}
