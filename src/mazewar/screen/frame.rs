//! What a view produces: rows of styled characters, which print as plain text.

use std::{fmt, iter};

use super::layout::Area;
use crate::{
    grid::Pos,
    term::{self, Panel, Pen, Screen, Style},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub character: char,
    pub style: Style,
}

impl Cell {
    pub const fn new(character: char, style: Style) -> Self {
        Self { character, style }
    }
}

pub type Row = Vec<Cell>;

/// Pieces of text, end to end.
pub fn row<'text>(pieces: impl IntoIterator<Item = (&'text str, Style)>) -> Row {
    let cells = |(text, style): (&'text str, _)| text.chars().map(move |it| Cell::new(it, style));
    pieces.into_iter().flat_map(cells).collect()
}

pub fn width(row: &[Cell]) -> usize {
    term::width(&text(row))
}

/// The text cut or padded to exactly so many columns. `format!` would count characters instead.
pub fn fit(text: &str, columns: usize) -> String {
    let text = term::clip(text, columns);
    format!("{text}{}", " ".repeat(columns - term::width(text)))
}

/// The row in the middle of so many columns.
pub fn centred(row: Row, columns: usize) -> Row {
    let margin = columns.saturating_sub(width(&row)) / 2;
    iter::repeat_n(Cell::new(' ', Style::PLAIN), margin).chain(row).collect()
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub rows: Vec<Row>,
}

impl Frame {
    /// A new panel on top of the others, showing as much of the frame as fits in the area.
    pub fn to_panel(&self, screen: &Screen, area: Area) -> Panel {
        let mut panel = Panel::new(screen);
        panel.place(screen, area.origin, area.size);
        for (y, row) in self.rows.iter().enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|left, right| left.style == right.style) {
                let text = text(run);
                panel.write(Pos::new(x, y), &text, Pen::new(run[0].style));
                x += term::width(&text);
            }
        }
        panel
    }
}

impl FromIterator<Row> for Frame {
    fn from_iter<Rows: IntoIterator<Item = Row>>(rows: Rows) -> Self {
        Self { rows: rows.into_iter().collect() }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.rows.iter().try_for_each(|row| writeln!(out, "{}", text(row).trim_end()))
    }
}

fn text(cells: &[Cell]) -> String {
    cells.iter().map(|cell| cell.character).collect()
}
