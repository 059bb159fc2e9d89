//! Where each part of the screen goes, on a terminal of any size. No two parts overlap.

use crate::{grid::Size, ui::frame::Area};

/// The scoreboard and the footer are as wide as the board, and at least this if there is room.
const TEXT_COLUMNS: usize = 78;
/// The status row and up to eight rows of feed.
const MAX_FOOTER_ROWS: usize = 9;
/// The footer gets this many rows before the board is centred.
const ROOMY_FOOTER_ROWS: usize = 4;
/// A smaller map grows no more than one of this size, which fills 80x24.
const USUAL_BOARD: Size = Size::new(78, 21);
/// The scoreboard, the status row and one of feed.
const LEAST_TEXT_ROWS: usize = 3;
const BIG_DIGIT: Size = Size::new(6, 5);

/// From the top down. A part that has no room gets an empty area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub big_digit: Area,
    pub scoreboard: Area,
    pub board: Area,
    /// The columns and rows that one cell of the board takes.
    pub scale: Size,
    pub footer: Area,
}

impl Layout {
    pub fn new(room: Size, board: Size) -> Self {
        let scale = scale(room, board);
        let board = Size::new(board.width * scale.width, board.height * scale.height);
        let scoreboard_rows = usize::from(room.height >= 5);
        // A board that can show whole does so, even if the feed must share the status row.
        let least_footer_rows = match room.height {
            0..=1 => 0,
            rows if rows < 12 || rows >= board.height + 2 => 1,
            12..30 => 2,
            _ => ROOMY_FOOTER_ROWS,
        };
        let rows = board.height.min(room.height - scoreboard_rows - least_footer_rows);
        let spare = room.height - rows;
        let below = spare.div_ceil(2).max(ROOMY_FOOTER_ROWS).min(spare - scoreboard_rows);
        let top = spare - below;
        let gap = usize::from(top >= 3);

        let centred = |y, columns: usize, rows| {
            let columns = columns.min(room.width);
            Area::new((room.width - columns) / 2, y, columns, rows)
        };
        let text_columns = board.width.max(TEXT_COLUMNS);
        let scoreboard_y = top - gap - scoreboard_rows;
        let digit_y = scoreboard_y.checked_sub(BIG_DIGIT.height + 1);
        Self {
            big_digit: digit_y
                .map_or(Area::default(), |y| centred(y, BIG_DIGIT.width, BIG_DIGIT.height)),
            scoreboard: centred(scoreboard_y, text_columns, scoreboard_rows),
            board: centred(top, board.width, rows),
            scale,
            footer: centred(top + rows + gap, text_columns, (below - gap).min(MAX_FOOTER_ROWS)),
        }
    }

    /// How many cells of the board there is room for.
    pub fn cells(&self) -> Size {
        let Size { width, height } = self.board.size;
        Size::new(width / self.scale.width, height / self.scale.height)
    }
}

/// As large as fits whole. A cell may grow one column more than it grows rows, since a character is
/// about twice as tall as it is wide.
fn scale(room: Size, board: Size) -> Size {
    let across = room.width / board.width.max(USUAL_BOARD.width);
    let down = room.height.saturating_sub(LEAST_TEXT_ROWS) / board.height.max(USUAL_BOARD.height);
    match across.min(down) {
        0 => Size::new(1, 1),
        rows => Size::new(across.min(rows + 1), rows),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINE: Size = Size::new(78, 21);

    #[test]
    fn the_default_map_shows_whole_in_80x24_and_under_a_tmux_status_line() {
        for (height, footer_rows) in [(24, 2), (23, 1)] {
            let layout = Layout::new(Size::new(80, height), MINE);
            assert_eq!(layout.scoreboard, Area::new(1, 0, 78, 1));
            assert_eq!(layout.board, Area::new(1, 1, 78, 21));
            assert_eq!(layout.footer, Area::new(1, 22, 78, footer_rows));
        }
    }

    #[test]
    fn a_large_window_centres_the_board_and_lets_it_grow() {
        assert_eq!(Layout::new(Size::new(200, 55), MINE).board, Area::new(22, 6, 156, 42));
        let scales = [(120, 40), (160, 40), (240, 67)].map(|(x, y)| scale(Size::new(x, y), MINE));
        assert_eq!(scales, [Size::new(1, 1), Size::new(2, 1), Size::new(3, 3)]);
    }

    #[test]
    fn the_parts_are_on_the_screen_and_never_overlap() {
        for board in [Size::new(1, 1), Size::new(16, 8), MINE, Size::new(1000, 1000)] {
            for room in Size::new(90, 60).positions().map(|it| Size::new(it.x + 1, it.y + 1)) {
                let layout = Layout::new(room, board);
                assert!(layout.board.size.area() > 0);
                let mut bottom = 0;
                for part in [layout.big_digit, layout.scoreboard, layout.board, layout.footer] {
                    assert!(part.origin.y >= bottom, "{layout:?}");
                    assert!(part.origin.x + part.size.width <= room.width, "{layout:?}");
                    bottom = part.origin.y + part.size.height;
                }
                assert!(bottom <= room.height, "{layout:?}");
            }
        }
    }
}
