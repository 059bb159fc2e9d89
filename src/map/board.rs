//! The board on the screen. It plots only the cells that changed.

use std::{
    collections::BTreeSet,
    mem,
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};

use super::{
    cell::{G_ANYP, G_WALL},
    frame_marks::FrameMarks,
    look::{Paint, look},
    solid::{Highlights, Palette},
    viewport::Viewport,
};
use crate::{
    grid::{Dir, Pos, Size},
    term::{Glyph, Panel, Pen, Screen},
    ui::frame::{Area, Cell},
};

pub struct BoardPanel {
    /// The cells as last read. A repaint uses these: by then the program may have unmapped its own.
    known: Vec<u8>,
    size: Size,
    /// The cell to keep in view.
    target: Option<Pos>,
    /// Where the view shows players. `None` when it is not known, as after a scroll.
    occupied: Option<Vec<Pos>>,
    view: Viewport,
    origin: Pos,
    panel: Panel,
    theme: Theme,
    highlights: Highlights,
    /// The cells that a solid board shows as openings.
    exits: BTreeSet<Pos>,
}

enum Theme {
    /// The pens are made beforehand, so that a signal handler can redraw without allocating.
    Libmap([Pen; Paint::ALL.len()]),
    Solid(Palette, FrameMarks),
}

impl BoardPanel {
    pub fn new(screen: &Screen, live: &[AtomicU8], size: Size) -> Self {
        Self {
            known: live.iter().map(|cell| cell.load(Relaxed)).collect(),
            size,
            target: None,
            occupied: None,
            // One cell until the first `fit`, so that painting before then costs nothing.
            view: Viewport::framed(size, Size::default()),
            origin: Pos::default(),
            panel: Panel::new(screen),
            theme: Theme::Libmap(Paint::ALL.map(|paint| Pen::new(paint.style()))),
            highlights: Highlights::default(),
            exits: BTreeSet::new(),
        }
    }

    /// Changes the look, from the next [`Self::fit`] on.
    pub fn make_solid(&mut self, palette: Palette, exits: BTreeSet<Pos>) {
        self.theme = Theme::Solid(palette, FrameMarks::new(&exits, self.size));
        self.exits = exits;
    }

    /// On the screen, with the frame.
    pub fn area(&self) -> Area {
        Area { origin: self.origin, size: self.view.panel_size() }
    }

    /// Whether the board and its frame need more rows than this.
    pub fn is_taller_than(&self, room: Size) -> bool {
        room.height < self.size.height + 2
    }

    pub fn follow(&mut self, target: Pos) {
        self.target = Some(target);
        let view = self.view.following(target);
        if view != self.view {
            self.view = view;
            self.repaint();
        }
    }

    /// Shows as much of the board as fits, at the top left of the area.
    pub fn fit(&mut self, screen: &Screen, area: Area) {
        let view = match self.theme {
            Theme::Libmap(_) => Viewport::framed(self.size, area.size),
            Theme::Solid(..) => Viewport::open(self.size, area.size),
        };
        self.view = self.target.map_or(view, |target| view.following(target));
        self.origin = area.origin;
        self.panel.place(screen, area.origin, view.panel_size());
        self.repaint();
    }

    pub fn set_highlights(&mut self, new: Highlights) {
        let old = mem::replace(&mut self.highlights, new);
        if new.me != old.me {
            self.repaint();
        } else if new != old {
            for pos in old.cells(self.size).chain(new.cells(self.size)) {
                self.plot(pos);
            }
            if old.carrier.is_some() != new.carrier.is_some() {
                self.paint_frame();
            }
            for carrier in old.carrier.into_iter().chain(new.carrier) {
                if let Some(mark) = self.view.towards(carrier.pos) {
                    self.plot_frame(mark);
                }
            }
        }
    }

    pub fn reread(&mut self, live: &[AtomicU8]) {
        self.reread_view(live);
        if let Theme::Solid(_, marks) = &mut self.theme
            && self.view.scrolls()
        {
            marks.scan(live, self.size);
            self.paint_frame();
        }
    }

    /// Like [`Self::reread`] when only players have moved, but at a cost that no map size affects.
    pub fn reread_players(&mut self, live: &[AtomicU8], places: impl Iterator<Item = Pos>) {
        // A cell can have changed only if it showed a player or has one now.
        let mut cells = self.occupied.take().unwrap_or_else(|| {
            self.reread_view(live);
            self.view.positions().filter(|&pos| self.shows_player(pos)).collect()
        });
        for place in places {
            if !cells.contains(&place) {
                cells.push(place);
            }
        }
        for &pos in &cells {
            self.reread_cell(live, pos);
        }
        cells.retain(|&pos| self.shows_player(pos));
        self.occupied = Some(cells);
    }

    fn reread_view(&mut self, live: &[AtomicU8]) {
        self.occupied = None;
        // libmap's board has no target. All of it is read, because a resize may uncover more.
        let whole = Viewport::open(self.size, self.size);
        let area = if self.target.is_some() { self.view } else { whole };
        for pos in area.positions() {
            self.reread_cell(live, pos);
        }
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
            for neighbour in neighbours.into_iter().flatten() {
                self.plot(neighbour);
            }
        }
    }

    fn repaint(&mut self) {
        self.occupied = None;
        self.paint_frame();
        for pos in self.view.positions() {
            self.plot(pos);
        }
    }

    fn paint_frame(&mut self) {
        match &mut self.theme {
            Theme::Libmap(pens) => {
                let pen = pens[Paint::Player as usize];
                self.panel.outline();
                for side in Dir::ALL {
                    if self.view.hides_some(side) {
                        self.point_beyond(side, pen);
                    }
                }
            }
            Theme::Solid(palette, marks) => {
                marks.project(self.view, palette, self.highlights.carrier.is_some());
                for at in self.view.frame_positions() {
                    self.plot_frame(at);
                }
            }
        }
    }

    /// Marks a side of libmap's frame with arrows, to show that the board goes on.
    fn point_beyond(&mut self, side: Dir, pen: Pen) {
        let panel = self.view.panel_size();
        let (width, height) = (panel.width - 2, panel.height - 2);
        for quarter in 1..=3 {
            let (x, y) = (1 + width * quarter / 4, 1 + height * quarter / 4);
            let at = match side {
                Dir::Up => Pos::new(x, 0),
                Dir::Down => Pos::new(x, height + 1),
                Dir::Left => Pos::new(0, y),
                Dir::Right => Pos::new(width + 1, y),
            };
            self.panel.put(at, Glyph::Arrow(side), pen);
        }
    }

    fn plot_frame(&mut self, at: Pos) {
        if let Theme::Solid(palette, marks) = &self.theme {
            self.put(at, marks.look(at, self.view, palette, self.highlights.carrier));
        }
    }

    fn plot(&mut self, pos: Pos) {
        let Some(at) = self.view.locate(pos) else { return };
        match &self.theme {
            Theme::Libmap(pens) => {
                let (glyph, paint) = look(&self.known, self.size, pos, self.highlights.me);
                self.panel.put(at, glyph, pens[paint as usize]);
            }
            Theme::Solid(palette, _) => {
                let cell = self.known[self.size.index(pos)];
                let way_out = self.size.way_off(pos).filter(|_| self.exits.contains(&pos));
                self.put(at, palette.look(cell, pos, way_out, &self.highlights));
            }
        }
    }

    fn put(&mut self, at: Pos, Cell { character, style }: Cell) {
        self.panel.write(at, character.encode_utf8(&mut [0; 4]), Pen::new(style));
    }
}
