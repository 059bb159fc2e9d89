//! Which part of a board is on the screen, and where it is in its panel.

use std::ops::Range;

use crate::grid::{Dir, Pos, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    board: Size,
    origin: Pos,
    size: Size,
    /// The columns of frame on the left and on the right, and the rows above and below: 0 or 1.
    frame: Size,
}

impl Viewport {
    /// As much of the top left of the board as fits in the room, with a frame all round.
    pub fn framed(board: Size, room: Size) -> Self {
        Self::new(board, room, Size::new(1, 1))
    }

    /// Like [`Self::framed`], but with a frame only at the ends of an axis that must scroll.
    pub fn open(board: Size, room: Size) -> Self {
        let scrolls = [board.width > room.width, board.height > room.height].map(usize::from);
        Self::new(board, room, Size::new(scrolls[0], scrolls[1]))
    }

    fn new(board: Size, room: Size, frame: Size) -> Self {
        let width = room.width.saturating_sub(2 * frame.width).clamp(1, board.width);
        let height = room.height.saturating_sub(2 * frame.height).clamp(1, board.height);
        Self { board, origin: Pos::default(), size: Size::new(width, height), frame }
    }

    /// With the frame.
    pub fn panel_size(self) -> Size {
        Size::new(self.size.width + 2 * self.frame.width, self.size.height + 2 * self.frame.height)
    }

    /// Scrolled as far as an earlier view was, if that had the same shape.
    pub fn continuing(self, earlier: Self) -> Self {
        if (Self { origin: earlier.origin, ..self }) == earlier { earlier } else { self }
    }

    pub fn scrolls(self) -> bool {
        self.size != self.board
    }

    /// The view stands still until the target nears its edge, then centres on it. Most moves
    /// therefore redraw two cells, not the whole screen.
    pub fn following(self, target: Pos) -> Self {
        let x = follow(self.origin.x, self.size.width, self.board.width, target.x);
        let y = follow(self.origin.y, self.size.height, self.board.height, target.y);
        Self { origin: Pos::new(x, y), ..self }
    }

    pub fn positions(self) -> impl Iterator<Item = Pos> {
        self.rows().flat_map(move |y| self.columns().map(move |x| Pos::new(x, y)))
    }

    pub fn columns(self) -> Range<usize> {
        self.origin.x..self.origin.x + self.size.width
    }

    pub fn rows(self) -> Range<usize> {
        self.origin.y..self.origin.y + self.size.height
    }

    /// Where a board cell is in the panel, if it is in view.
    pub fn locate(self, pos: Pos) -> Option<Pos> {
        let at = Pos::new(pos.x.checked_sub(self.origin.x)?, pos.y.checked_sub(self.origin.y)?);
        self.size.contains(at).then(|| Pos::new(at.x + self.frame.width, at.y + self.frame.height))
    }

    /// For a cell out of view, where the line to it from the middle of the view meets the frame.
    pub fn towards(self, pos: Pos) -> Option<Pos> {
        if self.locate(pos).is_some() {
            return None;
        }
        let middle = |length: usize| (length - 1) as f64 / 2.0;
        let (half_x, half_y) = (middle(self.size.width), middle(self.size.height));
        let dx = pos.x as f64 - self.origin.x as f64 - half_x;
        let dy = pos.y as f64 - self.origin.y as f64 - half_y;
        let scale = f64::min((half_x + 1.0) / dx.abs(), (half_y + 1.0) / dy.abs());
        let x = self.frame.width as f64 + half_x + dx * scale;
        let y = self.frame.height as f64 + half_y + dy * scale;
        Some(Pos::new(x.round() as usize, y.round() as usize))
    }

    /// Whether this place in the panel is on that side of the frame.
    pub fn is_on_frame(self, at: Pos, side: Dir) -> bool {
        match side {
            Dir::Up => at.y < self.frame.height,
            Dir::Left => at.x < self.frame.width,
            Dir::Down => at.y >= self.frame.height + self.size.height,
            Dir::Right => at.x >= self.frame.width + self.size.width,
        }
    }

    /// Every place in the panel that the frame takes.
    pub fn frame_positions(self) -> impl Iterator<Item = Pos> {
        let Size { width, height } = self.panel_size();
        let ends = |length: usize, frame| [0, length - 1].into_iter().take(2 * frame);
        let rows =
            ends(height, self.frame.height).flat_map(move |y| (0..width).map(move |x| (x, y)));
        let sides =
            ends(width, self.frame.width).flat_map(move |x| (0..height).map(move |y| (x, y)));
        rows.chain(sides).map(|(x, y)| Pos::new(x, y))
    }

    pub fn hides_some(self, side: Dir) -> bool {
        match side {
            Dir::Up => self.origin.y > 0,
            Dir::Left => self.origin.x > 0,
            Dir::Down => self.rows().end < self.board.height,
            Dir::Right => self.columns().end < self.board.width,
        }
    }
}

fn follow(start: usize, shown: usize, whole: usize, target: usize) -> usize {
    let margin = shown / 5;
    if (start + margin..start + shown - margin).contains(&target) {
        start
    } else {
        target.saturating_sub(shown / 2).min(whole - shown)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_long_walk_scrolls_seldom() {
        let mut view = Viewport::framed(Size::new(1000, 1), Size::new(80, 23));
        let scrolls = (0..1000).filter(|&x| {
            let before = view;
            view = view.following(Pos::new(x, 0));
            view != before
        });
        assert_eq!(scrolls.count(), 39);
        assert!(view.hides_some(Dir::Left) && !view.hides_some(Dir::Right));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_target_is_in_view_and_other_cells_are_marked_on_the_frame(
            (width, height, columns, rows) in (1..99usize, 1..99usize, 1..40usize, 1..40usize),
            targets: Vec<usize>,
        ) {
            let board = Size::new(width, height);
            let mut view = Viewport::open(board, Size::new(columns, rows));
            for target in targets.into_iter().filter_map(|index| board.pos(index % board.area())) {
                view = view.following(target);
                prop_assert!(view.locate(target).is_some());
                prop_assert!(view.columns().end <= width && view.rows().end <= height);
                if let Some(mark) = view.towards(Pos::new(width - 1 - target.x, target.y / 2)) {
                    let is_there = |&side: &Dir| view.hides_some(side) && view.is_on_frame(mark, side);
                    prop_assert!(view.panel_size().contains(mark) && Dir::ALL.iter().any(is_there));
                }
            }
        }
    }
}
