//! What a view produces: rows of styled characters, which tests compare as plain text.

use std::{fmt, ops::Range};

use crate::{
    grid::{Pos, Size},
    ui::{self, Style},
};

/// One character, which takes no column, one or two.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Cell {
    pub character: char,
    pub style: Style,
}

impl Cell {
    pub const BLANK: Self = Self::new(' ', Style::PLAIN);

    pub const fn new(character: char, style: Style) -> Self {
        Self { character, style }
    }

    #[inline]
    pub fn columns(&self) -> usize {
        ui::columns(self.character)
    }
}

/// Comparing rows is much of the work of a frame, and this takes no branch.
impl PartialEq for Cell {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let bits = |it: &Self| u64::from(it.character) | u64::from(it.style.bits()) << 32;
        bits(self) == bits(other)
    }
}

pub type Row = Vec<Cell>;

const USUAL_COLUMNS: usize = 80;

pub fn styled(text: &str, style: Style) -> Row {
    row([(text, style)])
}

/// Pieces of text, end to end.
pub fn row<'text>(pieces: impl IntoIterator<Item = (&'text str, Style)>) -> Row {
    let mut row = Row::with_capacity(USUAL_COLUMNS);
    for (text, style) in pieces {
        push_text(&mut row, text, style);
    }
    row
}

pub fn push_text(row: &mut Row, text: &str, style: Style) {
    // Bytes are several times quicker, since their number is known beforehand.
    if text.is_ascii() {
        row.extend(text.bytes().map(|byte| Cell::new(byte.into(), style)));
    } else {
        row.extend(text.chars().map(|character| Cell::new(character, style)));
    }
}

/// The columns that the cells take on the screen.
pub fn width(cells: &[Cell]) -> usize {
    cells.iter().map(Cell::columns).sum()
}

/// Adds the cells that lie in these columns of a row. Blanks stand for columns beyond its end, and
/// for half of a wide character.
pub fn append_columns(row: &mut Row, cells: &[Cell], columns: Range<usize>) {
    // The cells from `first` to `last` lie whole in the columns from `left` to `right`.
    let (mut first, mut left) = (0, 0);
    while let Some(width) = cells.get(first).map(Cell::columns)
        && (left < columns.start || width == 0)
    {
        (first, left) = (first + 1, left + width);
    }
    let left = left.clamp(columns.start, columns.end);
    let (mut last, mut right) = (first, left);
    while let Some(width) = cells.get(last).map(Cell::columns)
        && right + width <= columns.end
    {
        (last, right) = (last + 1, right + width);
    }
    row.resize(row.len() + left - columns.start, Cell::BLANK);
    row.extend_from_slice(&cells[first..last]);
    row.resize(row.len() + columns.end - right, Cell::BLANK);
}

/// Neighbouring cells of one style.
pub struct Run<'a> {
    pub columns: Range<usize>,
    pub cells: &'a [Cell],
}

impl Run<'_> {
    pub fn style(&self) -> Style {
        self.cells[0].style
    }
}

/// What must be written over the old row to make it the new one, from left to right.
pub fn changed_runs<'a>(old: &[Cell], new: &'a [Cell]) -> impl Iterator<Item = Run<'a>> {
    // The ends that the rows share need no look at all. An accent goes with its letter.
    let is_accent = |row: &[Cell], index: usize| row.get(index).is_some_and(|it| it.columns() == 0);
    let mut first = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    while first > 0 && (is_accent(old, first) || is_accent(new, first)) {
        first -= 1;
    }
    let (start, old, new) = (width(&new[..first]), &old[first..], &new[first..]);
    let mut shared =
        old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    while is_accent(new, new.len() - shared) {
        shared -= 1;
    }
    let middles = [old, new].map(|row| width(&row[..row.len() - shared]));
    let shared = if middles[0] == middles[1] { shared } else { 0 };

    let mut old_runs = runs(&old[..old.len() - shared], start).peekable();
    runs(&new[..new.len() - shared], start).filter(move |run| {
        while old_runs.next_if(|old| old.columns.start < run.columns.start).is_some() {}
        old_runs.peek().is_none_or(|old| old.columns != run.columns || old.cells != run.cells)
    })
}

fn runs(cells: &[Cell], start: usize) -> impl Iterator<Item = Run<'_>> {
    cells.chunk_by(|left, right| left.style == right.style).scan(start, |column, cells| {
        let start = *column;
        *column += width(cells);
        Some(Run { columns: start..*column, cells })
    })
}

/// The characters, without their styles.
pub fn text(cells: &[Cell]) -> String {
    cells.iter().map(|cell| cell.character).collect()
}

/// The text cut or padded to exactly so many columns. `format!` would count characters instead.
pub fn fit(text: &str, columns: usize) -> String {
    let text = ui::clip(text, columns);
    format!("{text}{}", " ".repeat(columns - ui::width(text)))
}

/// The row in the middle of so many columns.
pub fn centred(row: Row, columns: usize) -> Row {
    let margin = columns.saturating_sub(width(&row)) / 2;
    [vec![Cell::BLANK; margin], row].concat()
}

/// Rows from the top down. They may differ in length.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub rows: Vec<Row>,
}

/// The name with `~` for its middle, if it is too long. Its end often tells it from another.
pub fn shortened(name: &str, columns: usize) -> String {
    const TAIL: usize = 3;
    if ui::width(name) <= columns || columns <= TAIL + 1 {
        return ui::clip(name, columns).into();
    }
    format!("{}~{}", ui::clip(name, columns - TAIL - 1), ui::tail(name, TAIL))
}

impl Frame {
    /// Empty below the last row.
    pub fn row(&self, y: usize) -> &[Cell] {
        self.rows.get(y).map_or(&[], |row| row)
    }

    /// The smallest size that holds every row.
    pub fn size(&self) -> Size {
        Size::new(self.rows.iter().map(|row| width(row)).max().unwrap_or(0), self.rows.len())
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

/// A rectangle of the screen. A view that has no room gets an empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub origin: Pos,
    pub size: Size,
}

impl Area {
    pub const fn new(x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { origin: Pos::new(x, y), size: Size::new(width, height) }
    }

    pub fn rows(self) -> Range<usize> {
        self.origin.y..self.origin.y + self.size.height
    }

    pub fn columns(self) -> Range<usize> {
        self.origin.x..self.origin.x + self.size.width
    }

    /// The part that lies above this row of the screen.
    pub fn above(self, y: usize) -> Self {
        let height = y.saturating_sub(self.origin.y).min(self.size.height);
        Self { size: Size { height, ..self.size }, ..self }
    }

    /// The part from this row of the screen down.
    pub fn below(self, y: usize) -> Self {
        let cut = self.above(y).size.height;
        Self::new(self.origin.x, self.origin.y + cut, self.size.width, self.size.height - cut)
    }

    /// As much of this size as fits, in the middle.
    pub fn centre(self, size: Size) -> Self {
        let Size { width, height } = self.size;
        let size = Size::new(size.width.min(width), size.height.min(height));
        let (left, top) = ((width - size.width) / 2, (height - size.height) / 2);
        Self { origin: Pos::new(self.origin.x + left, self.origin.y + top), size }
    }

    /// A box of this size, centred on the area. It may stick out of the area, but not off a screen
    /// that has room for it.
    pub fn overlay(self, size: Size, screen: Size) -> Self {
        let start = |middle: usize, length: usize, limit: usize| {
            middle.saturating_sub(length / 2).min(limit.saturating_sub(length))
        };
        let x = start(self.origin.x + self.size.width / 2, size.width, screen.width);
        let y = start(self.origin.y + self.size.height / 2, size.height, screen.height);
        Self { origin: Pos::new(x, y), size }
    }
}
