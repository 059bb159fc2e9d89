//! Puts frames on the terminal, and redraws only what differs from the last time.

use super::frame::{self, Area, Cell, Frame, Row};
use crate::{
    grid::{Pos, Size},
    term::{Panel, Pen, Screen, Style},
};

/// Frames and their places, from the bottom up.
pub type Layers = Vec<(Area, Frame)>;

/// A stack of panels, one for each view, which is kept from one frame to the next.
#[derive(Default)]
pub struct Compositor {
    /// From the bottom up.
    layers: Vec<Layer>,
    /// The size of the screen that they were placed on.
    size: Size,
}

impl Compositor {
    /// Fills the panels with these frames, ready for the terminal. What does not fit in its area is
    /// cut off.
    pub fn show(&mut self, screen: &Screen, layers: Layers) {
        // In a resize, ncurses crops and stretches the panels.
        if self.size != screen.size() {
            self.size = screen.size();
            self.layers.clear();
        }
        let mut count = 0;
        for (area, frame) in layers.into_iter().filter(|(area, _)| area.size.area() > 0) {
            if count == self.layers.len() {
                let panel = Panel::new(screen);
                self.layers.push(Layer { panel, area: Area::default(), rows: Vec::new() });
            }
            self.layers[count].show(screen, area, frame);
            count += 1;
        }
        self.layers.truncate(count);
    }

    /// Drops every panel. Call it on `Key::Resize`, which may end at the size that it began with.
    pub fn clear(&mut self) {
        self.layers.clear();
    }
}

struct Layer {
    panel: Panel,
    area: Area,
    /// What the panel holds.
    rows: Vec<Row>,
}

impl Layer {
    fn show(&mut self, screen: &Screen, area: Area, frame: Frame) {
        if area != self.area {
            self.panel.place(screen, area.origin, area.size);
            self.area = area;
            self.rows = vec![Row::new(); area.size.height];
        }
        let mut rows = frame.rows.into_iter();
        for (y, old) in self.rows.iter_mut().enumerate() {
            let new = rows.next().unwrap_or_default();
            if new != *old {
                redraw_row(&mut self.panel, y, old, &new);
                *old = new;
            }
        }
    }
}

/// Writes the runs that the old row lacks, and blanks whatever it had beyond the new one's end.
fn redraw_row(panel: &mut Panel, y: usize, old: &[Cell], new: &[Cell]) {
    let mut old_runs = runs(old).peekable();
    let (mut text, mut end) = (String::new(), 0);
    for run in runs(new) {
        while old_runs.next_if(|old| old.start < run.start).is_some() {}
        if old_runs.peek() != Some(&run) {
            text.clear();
            text.extend(run.cells.iter().map(|cell| cell.character));
            panel.write(Pos::new(run.start, y), &text, Pen::new(run.cells[0].style));
        }
        end = run.end;
    }
    let leftover = frame::width(old).saturating_sub(end);
    if leftover > 0 {
        panel.write(Pos::new(end, y), &" ".repeat(leftover), Pen::new(Style::PLAIN));
    }
}

/// Neighbouring cells of one style, and the columns that they span.
#[derive(PartialEq)]
struct Run<'a> {
    start: usize,
    end: usize,
    cells: &'a [Cell],
}

fn runs(row: &[Cell]) -> impl Iterator<Item = Run<'_>> {
    row.chunk_by(|left, right| left.style == right.style).scan(0, |column, cells| {
        let start = *column;
        *column += frame::width(cells);
        Some(Run { start, end: *column, cells })
    })
}
