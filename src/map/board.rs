//! The framed board, which plots only the cells that changed.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{
    cell::{G_ANYP, G_WALL},
    look::{Paint, look},
    viewport::Viewport,
};
use crate::{
    grid::{Dir, Pos, Size},
    term::{Glyph, Panel, Pen, Screen},
};

pub struct BoardPanel {
    /// The cells as last read. A repaint uses these: by then the program may have unmapped its own.
    known: Vec<u8>,
    size: Size,
    target: Option<Pos>,
    /// Where the view shows players. `None` when it is not known, as after a scroll.
    occupied: Option<Vec<Pos>>,
    view: Viewport,
    panel: Panel,
    /// Made beforehand, so that a signal handler can redraw without allocating.
    pens: [Pen; Paint::ALL.len()],
}

impl BoardPanel {
    pub fn new(screen: &Screen, live: &[AtomicU8], size: Size) -> Self {
        Self {
            known: live.iter().map(|cell| cell.load(Relaxed)).collect(),
            size,
            target: None,
            occupied: None,
            view: Viewport::new(size, size),
            panel: Panel::new(screen),
            pens: Paint::ALL.map(|paint| Pen::new(paint.style())),
        }
    }

    /// In rows, with the frame.
    pub fn height(&self) -> usize {
        self.view.size.height + 2
    }

    pub fn follow(&mut self, target: Pos) {
        self.target = Some(target);
        let view = self.view.following(target);
        if view != self.view {
            self.view = view;
            self.repaint();
        }
    }

    /// Whether the terminal is too short for the whole board.
    pub fn overflows(&self, screen: &Screen) -> bool {
        screen.size().height < self.size.height + 2
    }

    pub fn fit(&mut self, screen: &Screen, leaves_a_row: bool) {
        let room = screen.size();
        let rows = room.height.saturating_sub(2 + usize::from(leaves_a_row));
        let inside = Size::new(room.width.saturating_sub(2).max(1), rows.max(1));
        let view = Viewport::new(self.size, inside);
        self.view = self.target.map_or(view, |target| view.following(target));
        self.panel.place(screen, Pos::default(), Size::new(view.size.width + 2, self.height()));
        self.repaint();
    }

    pub fn reread(&mut self, live: &[AtomicU8]) {
        self.occupied = None;
        // With nobody to follow there may be no next call before a resize uncovers more.
        let whole = Viewport::new(self.size, self.size);
        let area = if self.target.is_some() { self.view } else { whole };
        for pos in area.positions() {
            self.reread_cell(live, pos);
        }
    }

    /// Like [`Self::reread`] when only players have moved, but at a cost that no map size affects.
    pub fn reread_players(&mut self, live: &[AtomicU8], places: impl Iterator<Item = Pos>) {
        let mut suspects = self.occupied.take().unwrap_or_else(|| {
            self.reread(live);
            self.view.positions().filter(|&pos| self.shows_player(pos)).collect()
        });
        for place in places {
            if !suspects.contains(&place) {
                suspects.push(place);
            }
        }
        for &pos in &suspects {
            self.reread_cell(live, pos);
        }
        suspects.retain(|&pos| self.shows_player(pos));
        self.occupied = Some(suspects);
    }

    fn shows_player(&self, pos: Pos) -> bool {
        self.known[self.size.index(pos)] & G_ANYP != 0
    }

    fn reread_cell(&mut self, live: &[AtomicU8], pos: Pos) {
        let index = self.size.index(pos);
        let cell = live[index].load(Relaxed);
        let changed_bits = cell ^ self.known[index];
        if changed_bits == 0 {
            return;
        }
        self.known[index] = cell;
        self.plot(pos);
        if changed_bits & G_WALL != 0 {
            let neighbours = Dir::ALL.map(|dir| self.size.neighbour(pos, dir));
            neighbours.into_iter().flatten().for_each(|neighbour| self.plot(neighbour));
        }
    }

    fn repaint(&mut self) {
        self.occupied = None;
        self.panel.outline();
        for side in Dir::ALL {
            if self.view.hides_some(side) {
                self.point_beyond(side);
            }
        }
        self.view.positions().for_each(|pos| self.plot(pos));
    }

    /// Marks a side of the frame with arrows, to show that the board goes on.
    fn point_beyond(&mut self, side: Dir) {
        let Size { width, height } = self.view.size;
        for quarter in 1..=3 {
            let (x, y) = (1 + width * quarter / 4, 1 + height * quarter / 4);
            let at = match side {
                Dir::Up => Pos::new(x, 0),
                Dir::Down => Pos::new(x, height + 1),
                Dir::Left => Pos::new(0, y),
                Dir::Right => Pos::new(width + 1, y),
            };
            self.panel.put(at, Glyph::Arrow(side), self.pens[Paint::Player as usize]);
        }
    }

    fn plot(&mut self, pos: Pos) {
        if let Some(Pos { x, y }) = self.view.locate(pos) {
            let (glyph, paint) = look(&self.known, self.size, pos);
            self.panel.put(Pos::new(x + 1, y + 1), glyph, self.pens[paint as usize]);
        }
    }
}
