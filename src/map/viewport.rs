//! Which part of a board is on the screen.

use std::ops::Range;

use crate::grid::{Dir, Pos, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    board: Size,
    origin: Pos,
    pub size: Size,
}

impl Viewport {
    /// As much of the top left of the board as fits in the room.
    pub fn new(board: Size, room: Size) -> Self {
        let size = Size::new(board.width.min(room.width), board.height.min(room.height));
        Self { board, origin: Pos::default(), size }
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

    fn columns(self) -> Range<usize> {
        self.origin.x..self.origin.x + self.size.width
    }

    fn rows(self) -> Range<usize> {
        self.origin.y..self.origin.y + self.size.height
    }

    /// Where a board cell is in the view, if it is.
    pub fn locate(self, pos: Pos) -> Option<Pos> {
        let at = Pos::new(pos.x.checked_sub(self.origin.x)?, pos.y.checked_sub(self.origin.y)?);
        self.size.contains(at).then_some(at)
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
        let mut view = Viewport::new(Size::new(1000, 1), Size::new(78, 21));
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
        fn the_target_is_always_in_view(
            (width, height, columns, rows) in (1..99usize, 1..99usize, 1..40usize, 1..40usize),
            targets: Vec<usize>,
        ) {
            let board = Size::new(width, height);
            let mut view = Viewport::new(board, Size::new(columns, rows));
            for target in targets.into_iter().filter_map(|index| board.pos(index % board.area())) {
                view = view.following(target);
                prop_assert!(view.locate(target).is_some());
                prop_assert!(view.columns().end <= width && view.rows().end <= height);
            }
        }
    }
}
