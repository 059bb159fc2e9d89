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

pub fn redraw_row(panel: &mut Panel, y: usize, old: &[Cell], new: &[Cell]) {
    for run in frame::changed_runs(old, new) {
        panel.write(Pos::new(run.columns.start, y), &frame::text(run.cells), Pen::new(run.style()));
    }
    let end = frame::width(new);
    let leftover = frame::width(old).saturating_sub(end);
    if leftover > 0 {
        panel.write(Pos::new(end, y), &" ".repeat(leftover), Pen::new(Style::PLAIN));
    }
}
