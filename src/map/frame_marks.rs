//! The frame round a solid board that scrolls, with marks that point to what is out of view.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};

use super::{
    cell::{G_FOOL, G_GOLD},
    solid::{Carrier, Palette},
    viewport::Viewport,
};
use crate::{
    grid::{Dir, Pos, Size},
    ui::frame::Cell,
};

/// Where the gold and the exits are on the whole board, and their marks for the current view.
pub struct FrameMarks {
    gold: Vec<Pos>,
    exits: Vec<Pos>,
    /// By their place in the panel.
    marks: BTreeMap<Pos, Cell>,
}

impl FrameMarks {
    /// A wide gap in the wall gets one mark, for its middle.
    pub fn new(exits: &BTreeSet<Pos>, size: Size) -> Self {
        let rows = [0, size.height - 1].map(|y| (0..size.width).map(|x| Pos::new(x, y)).collect());
        let columns =
            [0, size.width - 1].map(|x| (0..size.height).map(|y| Pos::new(x, y)).collect());
        let mut middles = Vec::new();
        for edge in rows.into_iter().chain::<[Vec<Pos>; 2]>(columns) {
            let gaps = edge.split(|pos| !exits.contains(pos));
            middles.extend(gaps.filter_map(|gap| gap.get(gap.len() / 2)));
        }
        Self { gold: Vec::new(), exits: middles, marks: BTreeMap::new() }
    }

    /// Reads the whole board, so call it only when the gold may have changed.
    pub fn scan(&mut self, cells: &[AtomicU8], size: Size) {
        let has_gold = |&pos: &Pos| cells[size.index(pos)].load(Relaxed) & (G_GOLD | G_FOOL) != 0;
        self.gold = size.positions().filter(has_gold).collect();
    }

    /// Once the real gold is being carried, the rest is known to be fool's gold and gets no marks.
    pub fn project(&mut self, view: Viewport, palette: &Palette, is_gold_carried: bool) {
        let exits = self.exits.iter().map(|&pos| (pos, palette.exit_mark()));
        let gold =
            self.gold.iter().filter(|_| !is_gold_carried).map(|&pos| (pos, palette.gold_mark()));
        self.marks.clear();
        self.marks.extend(exits.chain(gold).filter_map(|(pos, it)| Some((view.towards(pos)?, it))));
    }

    /// What the frame shows at this place in the panel. A side that hides nothing is left open.
    pub fn look(
        &self,
        at: Pos,
        view: Viewport,
        palette: &Palette,
        carrier: Option<Carrier>,
    ) -> Cell {
        if let Some(carrier) = carrier.filter(|it| view.towards(it.pos) == Some(at)) {
            return palette.carrier_mark(carrier.bit);
        }
        let is_drawn = |side| view.hides_some(side) && view.is_on_frame(at, side);
        let line = || palette.frame(Dir::ALL.map(is_drawn));
        self.marks.get(&at).copied().unwrap_or_else(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        map::cell::{G_PLR2, G_WALL},
        term::Charset,
    };

    /// The frame round a 9x3 view of the middle of a 41x21 board.
    fn frame(carrier: Option<Carrier>) -> Vec<String> {
        let size = Size::new(41, 21);
        let cell = |pos: Pos| match (pos.x, pos.y) {
            (19..=21, 0) => 0,
            (1, 10) | (20, 10) => G_FOOL,
            (39, 19) => G_GOLD,
            _ => G_WALL,
        };
        let cells: Vec<_> = size.positions().map(|pos| AtomicU8::new(cell(pos))).collect();
        let view = Viewport::open(size, Size::new(11, 5)).following(Pos::new(20, 10));
        let exits = (19..=21).map(|x| Pos::new(x, 0)).collect();
        let (mut marks, palette) = (FrameMarks::new(&exits, size), Palette::new(8, Charset::Ascii));
        marks.scan(&cells, size);
        marks.project(view, &palette, carrier.is_some());
        let look = |x, y| marks.look(Pos::new(x, y), view, &palette, carrier).character;
        (0..5).map(|y| (0..11).map(|x| look(x, y)).collect()).collect()
    }

    #[test]
    fn marks_point_to_exits_and_to_gold_of_both_kinds() {
        assert_eq!(
            frame(None),
            ["+----E----+", "|         |", "g         |", "|         |", "+--------g+"]
        );
    }

    #[test]
    fn the_carrier_replaces_the_gold() {
        let carrier = Carrier { bit: G_PLR2, pos: Pos::new(35, 10), is_protected: false };
        assert_eq!(
            frame(Some(carrier)),
            ["+----E----+", "|         |", "|         $", "|         |", "+---------+"]
        );
    }
}
