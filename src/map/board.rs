//! The board on the screen. It plots only the cells that changed.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{
    cell::{G_ANYP, G_WALL},
    look::{Paint, look},
};
use crate::{
    grid::{Dir, Pos, Size},
    term::{Panel, Pen, Screen},
    ui::{Glyph, Viewport, frame::Area},
};

pub struct BoardPanel {
    /// The cells as last read. A repaint uses these: by then the program may have unmapped its own.
    known: Vec<u8>,
    size: Size,
    /// The cell to keep in view.
    target: Option<Pos>,
    /// The revision that was read, and where the view shows players. `None` after a scroll.
    occupied: Option<(u32, Vec<Pos>)>,
    view: Viewport,
    panel: Panel,
    /// Made beforehand, so that a signal handler can redraw without allocating.
    pens: [Pen; Paint::ALL.len()],
    /// The bit of the player whose digit is underlined, or 0.
    me: u8,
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
            panel: Panel::new(screen),
            pens: Paint::ALL.map(|paint| Pen::new(paint.style())),
            me: 0,
        }
    }

    /// On the screen, with the frame.
    pub fn area(&self) -> Area {
        Area { origin: Pos::default(), size: self.view.panel_size() }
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

    /// Shows as much of the board as fits, at the top left of the screen.
    pub fn fit(&mut self, screen: &Screen, room: Size) {
        let view = Viewport::framed(self.size, room);
        self.view = self.target.map_or(view, |target| view.following(target));
        self.panel.place(screen, Pos::default(), view.panel_size());
        self.repaint();
    }

    pub fn underline(&mut self, bit: u8) {
        if bit != self.me {
            self.me = bit;
            self.repaint();
        }
    }

    /// Like [`Self::reread`]. While the revision stays the same only players have moved, and then
    /// the cost does not depend on the size of the map. Reading every cell would add a third to the
    /// instructions of a move in 80x24, and nearly triple them in 262x83.
    pub fn reread_changes(
        &mut self,
        live: &[AtomicU8],
        revision: u32,
        places: impl Iterator<Item = Pos>,
    ) {
        // A cell can have changed only if it showed a player or has one now.
        let occupied = self.occupied.take().filter(|it| it.0 == revision).map(|it| it.1);
        let mut cells = occupied.unwrap_or_else(|| {
            self.reread(live);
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
        self.occupied = Some((revision, cells));
        self.panel.move_cursor_aside();
    }

    pub fn reread(&mut self, live: &[AtomicU8]) {
        self.occupied = None;
        // libmap's board has no target. All of it is read, because a resize may uncover more.
        let whole = Viewport::open(self.size, self.size);
        let area = if self.target.is_some() { self.view } else { whole };
        for y in area.rows() {
            let start = self.size.index(Pos::new(area.columns().start, y));
            let row = start..start + area.columns().len();
            if differs(&live[row.clone()], &self.known[row]) {
                area.columns().for_each(|x| self.reread_cell(live, Pos::new(x, y)));
            }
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
        self.panel.outline();
        for side in Dir::ALL {
            if self.view.hides_some(side) {
                self.point_beyond(side);
            }
        }
        for pos in self.view.positions() {
            self.plot(pos);
        }
    }

    /// Marks a side of the frame with arrows, to show that the board goes on.
    fn point_beyond(&mut self, side: Dir) {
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
            self.panel.put(at, Glyph::Arrow(side), self.pens[Paint::Player as usize]);
        }
    }

    fn plot(&mut self, pos: Pos) {
        if let Some(at) = self.view.locate(pos) {
            let (glyph, paint) = look(&self.known, self.size, pos, self.me);
            self.panel.put(at, glyph, self.pens[paint as usize]);
        }
    }
}

/// Most rows have not changed. Atomics can only be loaded one by one, but eight cells can be
/// compared at once.
fn differs(live: &[AtomicU8], known: &[u8]) -> bool {
    let ((live_words, live_rest), (known_words, known_rest)) =
        (live.as_chunks(), known.as_chunks());
    let load = |cell: &AtomicU8| cell.load(Relaxed);
    let word = |[a, b, c, d, e, f, g, h]: &[AtomicU8; 8]| {
        [load(a), load(b), load(c), load(d), load(e), load(f), load(g), load(h)]
    };
    live_words.iter().zip(known_words).any(|(live, known)| word(live) != *known)
        || live_rest.iter().zip(known_rest).any(|(live, &known)| load(live) != known)
}
