//! Shows a surface, by giving ncurses what differs from the last time.

use super::{Panel, Pen, Screen};
use crate::{
    grid::Pos,
    ui::{
        Style, Surface,
        frame::{self, Area, Cell, Row},
    },
};

/// It covers only the area that is drawn on, so that a `Map` can show around it.
#[derive(Default)]
pub struct SurfacePanel {
    panel: Option<Panel>,
    area: Area,
    /// What the panel holds.
    rows: Vec<Row>,
}

impl SurfacePanel {
    /// It must be given every frame of the surface. Returns whether anything has changed.
    pub fn show(&mut self, screen: &Screen, surface: &Surface) -> bool {
        let area = surface.drawn_area();
        let has_moved = area != self.area;
        if has_moved {
            let panel = (area.size.area() > 0).then(|| Panel::new(screen));
            *self = Self { panel, area, rows: vec![Row::new(); area.size.height] };
        }
        let Some(panel) = &mut self.panel else { return has_moved };
        let rows = if has_moved {
            panel.place(screen, area.origin, area.size);
            area.rows().collect()
        } else {
            surface.changed_rows()
        };
        for &y in rows.iter().filter(|y| area.rows().contains(y)) {
            let (new, y) = (surface.cells(y, area.columns()), y - area.origin.y);
            redraw_row(panel, y, &self.rows[y], &new);
            self.rows[y] = new;
        }
        !rows.is_empty()
    }
}

/// Writes the runs that the old row lacks, and blanks whatever it had beyond the new one's end.
pub fn redraw_row(panel: &mut Panel, y: usize, old: &[Cell], new: &[Cell]) {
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
