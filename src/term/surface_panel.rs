//! Shows a surface, by giving ncurses what differs from the last time.

use super::{Panel, Pen, Screen};
use crate::{
    grid::Pos,
    ui::{
        Style, Surface,
        frame::{self, Area, Cell, Row, Run},
    },
};

/// The most blanks that a figure leaves behind with one step.
const MAX_TRAIL: usize = 4;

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
            let runs = Vec::from_iter(frame::changed_runs(&self.rows[y], &new));
            for run in &runs {
                let at = Pos::new(run.columns.start, y);
                panel.write(at, &frame::text(run.cells), Pen::new(cheapest_style(run, &runs)));
            }
            self.rows[y] = new;
        }
        panel.move_cursor_aside();
        !rows.is_empty()
    }
}

/// A blank looks the same in any ink. So those that a figure leaves behind take the figure's ink,
/// which saves two changes of colour in each of its rows.
fn cheapest_style(run: &Run, row: &[Run]) -> Style {
    let is_trail = run.cells.len() <= MAX_TRAIL && run.cells.iter().all(|&it| it == Cell::BLANK);
    let mut inks = row.iter().map(Run::style).filter(|&style| {
        is_trail && style != Style::PLAIN && style == Style::new(style.ink, Style::PLAIN.paper)
    });
    inks.next().unwrap_or(run.style())
}
