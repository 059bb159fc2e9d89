//! What a screen draws on: a window of cells, with no terminal beneath it.
//!
//! A screen draws all of itself every time. The surface keeps what was drawn as a stack of frames,
//! and compares it with the last stack. Only the rows that differ need be put together and shown,
//! so a step costs little more in a large window than in a small one.

use std::{any::Any, fmt, mem, ops::Range, rc::Rc};

use super::{
    Charset,
    frame::{self, Area, Cell, Frame, Row},
};
use crate::grid::{Pos, Size};

pub struct Surface {
    size: Size,
    colours: usize,
    charset: Charset,
    /// From the bottom up.
    patches: Vec<Patch>,
    previous: Vec<Patch>,
}

/// A frame in its place.
struct Patch {
    area: Area,
    frame: Rc<Frame>,
    /// What a picture was drawn from.
    key: Option<Box<dyn Any>>,
    /// Single cells on top of the frame, by their places in it.
    sprites: Vec<(Pos, Cell)>,
}

impl Surface {
    pub fn new(size: Size, colours: usize, charset: Charset) -> Self {
        Self { size, colours, charset, patches: Vec::new(), previous: Vec::new() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn area(&self) -> Area {
        Area { origin: Pos::default(), size: self.size }
    }

    /// How many may be used: none, 8, 256 or more.
    pub fn colours(&self) -> usize {
        self.colours
    }

    pub fn charset(&self) -> Charset {
        self.charset
    }

    /// Blanks the surface for the next frame.
    pub fn next_frame(&mut self) {
        mem::swap(&mut self.patches, &mut self.previous);
        self.patches.clear();
    }

    /// Covers the whole area with the frame, which is cut or padded to fit.
    pub fn put(&mut self, area: Area, frame: Frame) {
        self.push(area, Rc::new(frame), None);
    }

    /// Like [`Self::put`], for a frame that is costly to draw and depends only on `key` and the
    /// area's size. While those stay the same, the last frame serves again. Otherwise `draw` is
    /// given the last frame of that size to change, or an empty one.
    pub fn put_picture<K: PartialEq + 'static>(
        &mut self,
        area: Area,
        key: K,
        draw: impl FnOnce(&mut Frame),
    ) {
        let last = self
            .previous
            .iter()
            .filter(|it| it.area.size == area.size)
            .find_map(|it| Some((it.key.as_ref()?.downcast_ref::<K>()?, Rc::clone(&it.frame))));
        let is_current = last.as_ref().is_some_and(|(last_key, _)| **last_key == key);
        let mut frame = last.map(|(_, frame)| frame).unwrap_or_default();
        if !is_current {
            draw(Rc::make_mut(&mut frame));
        }
        self.push(area, frame, Some(Box::new(key)));
    }

    /// Changes one cell of the frame that was put last, counting from that frame's top left. Every
    /// cell of that row must be one column wide.
    pub fn set(&mut self, at: Pos, cell: Cell) {
        if let Some(patch) = self.patches.last_mut() {
            patch.sprites.push((at, cell));
        }
    }

    /// The smallest area that holds all that has been drawn.
    pub fn drawn_area(&self) -> Area {
        let span = |side: fn(Area) -> Range<usize>, limit: usize| {
            let spans =
                self.patches.iter().filter(|it| it.area.size.area() > 0).map(|it| side(it.area));
            let all = spans.reduce(|all, it| all.start.min(it.start)..all.end.max(it.end));
            all.map_or(0..0, |all| all.start..all.end.min(limit))
        };
        let (across, down) =
            (span(Area::columns, self.size.width), span(Area::rows, self.size.height));
        Area::new(across.start, down.start, across.len(), down.len())
    }

    /// The rows that may differ from those of the last frame, from the top down.
    pub fn changed_rows(&self) -> Vec<usize> {
        let mut rows = Vec::new();
        for index in 0..self.patches.len().max(self.previous.len()) {
            match (self.previous.get(index), self.patches.get(index)) {
                (Some(old), Some(new)) if old.area == new.area => new.add_changes(old, &mut rows),
                (old, new) => rows.extend(old.into_iter().chain(new).flat_map(|it| it.area.rows())),
            }
        }
        rows.retain(|&y| y < self.size.height);
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// What shows in these columns of a row.
    pub fn cells(&self, y: usize, columns: Range<usize>) -> Row {
        let mut row = vec![Cell::BLANK; columns.len()];
        for patch in self.patches.iter().filter(|it| it.area.rows().contains(&y)) {
            let Range { start: left, end } = patch.area.columns();
            let (start, end) = (left.max(columns.start), end.min(columns.end));
            if start < end {
                let beneath = mem::replace(&mut row, Row::with_capacity(columns.len()));
                frame::append_columns(&mut row, &beneath, 0..start - columns.start);
                frame::append_columns(&mut row, &patch.row(y), start - left..end - left);
                if end < columns.end {
                    frame::append_columns(&mut row, &beneath, end - columns.start..columns.len());
                }
            }
        }
        row
    }

    pub fn row(&self, y: usize) -> Row {
        self.cells(y, 0..self.size.width)
    }

    fn push(&mut self, area: Area, frame: Rc<Frame>, key: Option<Box<dyn Any>>) {
        self.patches.push(Patch { area, frame, key, sprites: Vec::new() });
    }
}

impl Patch {
    /// Its part of this row of the surface.
    fn row(&self, y: usize) -> Row {
        let y = y - self.area.origin.y;
        let mut row = self.frame.row(y).to_vec();
        for &(at, sprite) in self.sprites.iter().filter(|(at, _)| at.y == y) {
            if let Some(cell) = row.get_mut(at.x) {
                *cell = sprite;
            }
        }
        row
    }

    /// Adds the rows of the surface in which it differs from an earlier patch in the same place.
    fn add_changes(&self, old: &Self, rows: &mut Vec<usize>) {
        let (top, height) = (self.area.origin.y, self.area.size.height);
        if !Rc::ptr_eq(&old.frame, &self.frame) {
            let changed = (0..height).filter(|&y| old.frame.row(y) != self.frame.row(y));
            rows.extend(changed.map(|y| top + y));
        }
        for index in 0..old.sprites.len().max(self.sprites.len()) {
            let (old, new) = (old.sprites.get(index), self.sprites.get(index));
            if old != new {
                rows.extend(old.into_iter().chain(new).map(|(at, _)| top + at.y));
            }
        }
    }
}

impl Extend<(Area, Frame)> for Surface {
    fn extend<Frames: IntoIterator<Item = (Area, Frame)>>(&mut self, frames: Frames) {
        for (area, frame) in frames {
            self.put(area, frame);
        }
    }
}

impl fmt::Display for Surface {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        Frame::from_iter((0..self.size.height).map(|y| self.row(y))).fmt(out)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::ui::Style;

    fn text(rows: &[&str]) -> Frame {
        rows.iter().map(|text| frame::styled(text, Style::PLAIN)).collect()
    }

    fn surface() -> Surface {
        Surface::new(Size::new(8, 4), 0, Charset::Unicode)
    }

    #[test]
    fn a_later_frame_covers_its_whole_area_and_splits_no_character() {
        let mut surface = surface();
        surface.put(surface.area(), text(&["金金金金", "abcde\u{301}fgh", "123"]));
        surface.put(Area::new(1, 0, 4, 2), text(&["x", "yyy金"]));
        surface.put(Area::new(6, 3, 9, 9), text(&["e\u{301}nd"]));
        assert_eq!(surface.to_string(), " x    金\nayyy fgh\n123\n      e\u{301}n\n");
    }

    #[test]
    fn a_picture_is_drawn_again_only_for_a_new_key_and_a_sprite_changes_only_its_rows() {
        let (mut surface, mut drawings) = (surface(), 0);
        let changes = [(1, 0), (1, 0), (1, 2), (2, 2)].map(|(key, y)| {
            surface.next_frame();
            surface.put_picture(surface.area(), key, |frame| {
                drawings += 1;
                *frame = text(&["..", "..", "..", &key.to_string()]);
            });
            surface.set(Pos::new(1, y), Cell::new('@', Style::PLAIN));
            surface.changed_rows()
        });
        assert_eq!(changes, [vec![0, 1, 2, 3], vec![], vec![0, 2], vec![3]]);
        assert_eq!((drawings, surface.to_string()), (2, "..\n..\n.@\n2\n".into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_changed_rows_are_all_that_a_copy_needs(
            frames in prop::collection::vec(
                prop::collection::vec((0..3usize, 0..3usize, 0..3usize, "[a金\u{301}]{0,5}"), 0..4),
                1..6,
            ),
        ) {
            let mut surface = surface();
            let mut copy = vec![vec![Cell::BLANK; 8]; 4];
            for patches in frames {
                surface.next_frame();
                for (x, y, height, row) in patches {
                    surface.put(Area::new(3 * x, y, 4, height), text(&[&row, &row]));
                }
                for y in surface.changed_rows() {
                    copy[y] = surface.row(y);
                }
                for (y, row) in copy.iter().enumerate() {
                    prop_assert_eq!((row, frame::width(row)), (&surface.row(y), 8));
                }
            }
        }
    }
}
