//! Puts frames on the terminal, and redraws only what differs from the last time.

use std::{collections::BTreeMap, rc::Rc};

use super::surface_panel::redraw_row;
use crate::{
    grid::{Pos, Size},
    term::{Panel, Pen, Screen},
    ui::frame::{Area, Cell, Frame},
};

/// A frame in its place, with single cells on top of it.
///
/// A large picture in which little moves keeps its frame, and gives what moves as sprites. Showing
/// it again then costs the same at any size.
#[derive(Default)]
pub struct Layer {
    pub area: Area,
    pub frame: Rc<Frame>,
    /// These, and the frame's cells, must each be one column wide.
    pub sprites: BTreeMap<Pos, Cell>,
}

impl From<(Area, Frame)> for Layer {
    fn from((area, frame): (Area, Frame)) -> Self {
        Self { area, frame: Rc::new(frame), sprites: BTreeMap::new() }
    }
}

/// A stack of panels, one for each view, which is kept from one frame to the next.
#[derive(Default)]
pub struct Compositor {
    /// From the bottom up, each with what it holds.
    panels: Vec<(Panel, Layer)>,
    /// The size of the screen that they were placed on.
    size: Size,
}

impl Compositor {
    /// Fills the panels with these frames, ready for the terminal. What does not fit in its area is
    /// cut off.
    pub fn show(&mut self, screen: &Screen, layers: Vec<impl Into<Layer>>) {
        // In a resize, ncurses crops and stretches the panels.
        if self.size != screen.size() {
            self.size = screen.size();
            self.clear();
        }
        let mut count = 0;
        for new in layers.into_iter().map(Into::into).filter(|it| it.area.size.area() > 0) {
            if count == self.panels.len() {
                self.panels.push((Panel::new(screen), Layer::default()));
            }
            let (panel, old) = &mut self.panels[count];
            if new.area != old.area {
                panel.place(screen, new.area.origin, new.area.size);
                *old = Layer::default();
            }
            redraw(panel, old, &new);
            *old = new;
            count += 1;
        }
        self.panels.truncate(count);
    }

    /// Replaces the lowest layer alone, unless it has moved.
    pub fn show_lowest(&mut self, new: Layer) {
        if let Some((panel, old)) = self.panels.first_mut().filter(|it| it.1.area == new.area) {
            redraw(panel, old, &new);
            *old = new;
        }
    }

    /// Drops every panel. Call it on `Key::Resize`, which may end at the size that it began with.
    pub fn clear(&mut self) {
        self.panels.clear();
    }
}

fn redraw(panel: &mut Panel, old: &Layer, new: &Layer) {
    let is_same_frame = Rc::ptr_eq(&old.frame, &new.frame);
    for &at in old.sprites.keys().filter(|at| !is_same_frame || !new.sprites.contains_key(at)) {
        put(panel, at, old.frame.row(at.y).get(at.x).unwrap_or(&Cell::BLANK));
    }
    if !is_same_frame {
        for y in (0..new.area.size.height).filter(|&y| old.frame.row(y) != new.frame.row(y)) {
            redraw_row(panel, y, old.frame.row(y), new.frame.row(y));
        }
    }
    for (&at, cell) in &new.sprites {
        if !is_same_frame || old.sprites.get(&at) != Some(cell) {
            put(panel, at, cell);
        }
    }
}

fn put(panel: &mut Panel, at: Pos, cell: &Cell) {
    panel.write(at, cell.character.encode_utf8(&mut [0; 4]), Pen::new(cell.style));
}
