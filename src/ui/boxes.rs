//! A border round a frame, with a title in it.

use std::iter;

use super::frame::{self, Cell, Frame, Row};
use crate::{
    grid::Size,
    ui::{self, Charset, Style},
};

/// What a box adds to its body: a border all round, and a column of padding on each side.
const BORDER: Size = Size::new(4, 2);

/// The room for a body, in a box of at most this size.
pub fn inside_box(room: Size) -> Size {
    Size::new(room.width.saturating_sub(BORDER.width), room.height.saturating_sub(BORDER.height))
}

/// The body in a box that is just large enough. A title that is wider than the body is cut.
pub fn boxed(title: &str, body: Frame, charset: Charset) -> Frame {
    let ([top_left, top_right, bottom_left, bottom_right], across, down) = match charset {
        Charset::Unicode => (['┌', '┐', '└', '┘'], '─', '│'),
        Charset::Ascii => (['+'; 4], '-', '|'),
    };
    let plain = |character, count| iter::repeat_n(Cell::new(character, Style::PLAIN), count);
    let between = |left, middle: Row, right| -> Row {
        plain(left, 1).chain(middle).chain(plain(right, 1)).collect()
    };
    let columns = body.size().width;
    let span = columns + 2;

    let title = match ui::clip(title, columns) {
        "" => Row::new(),
        title => frame::styled(&format!(" {title} "), Style::PLAIN.bold()),
    };
    let spare = span - frame::width(&title);
    let top = plain(across, spare / 2).chain(title).chain(plain(across, spare.div_ceil(2)));
    let sides = body.rows.into_iter().map(|row| {
        let padding = plain(' ', columns - frame::width(&row) + 1);
        between(down, plain(' ', 1).chain(row).chain(padding).collect(), down)
    });
    iter::once(between(top_left, top.collect(), top_right))
        .chain(sides)
        .chain([between(bottom_left, plain(across, span).collect(), bottom_right)])
        .collect()
}

/// As much of the top left of a body as fits.
pub fn cropped(frame: Frame, room: Size) -> Frame {
    let crop = |mut row: Row| {
        row.truncate(ui::clip(&frame::text(&row), room.width).chars().count());
        row
    };
    frame.rows.into_iter().take(room.height).map(crop).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn body(rows: &[&str]) -> Frame {
        rows.iter().map(|text| frame::styled(text, Style::PLAIN)).collect()
    }

    #[test]
    fn the_border_is_straight_beside_wide_characters() {
        let drawn = boxed("Hi", body(&["金金金", "a"]), Charset::Unicode);
        assert_eq!(drawn.to_string(), "┌── Hi ──┐\n│ 金金金 │\n│ a      │\n└────────┘\n");
        assert_eq!(inside_box(drawn.size()), Size::new(6, 2));
    }

    #[test]
    fn a_long_title_is_cut() {
        let drawn = boxed("Title", body(&["ab"]), Charset::Ascii);
        assert_eq!(drawn.to_string(), "+ Ti +\n| ab |\n+----+\n");
    }
}
