//! The box that ends a match: the first three on steps, and the table below them.

use std::iter;

use super::{Leaderboard, ordinal};
use crate::{
    grid::Size,
    ui::{
        self, Charset, Style,
        boxes::{boxed, cropped, inside_box},
        frame::{self, Frame, Row},
    },
};

const STEP_COLUMNS: usize = 12;
/// The rows of the highest step. Each lower rank has one fewer.
const TOP_STEP_ROWS: usize = 3;
/// Three steps with a column between them, and a row of names on top.
const STEPS: Size = Size::new(3 * STEP_COLUMNS + 2, TOP_STEP_ROWS + 1);

impl Leaderboard {
    /// A box that fits the room, with the first three on steps if there is space for them.
    /// However short the table must be, it keeps our own row.
    pub fn podium(&self, title: &str, footer: &str, room: Size, charset: Charset) -> Frame {
        let room = inside_box(room);
        let lines = ui::wrap(footer, room.width).map(|line| frame::styled(line, Style::PLAIN));
        let footer = Vec::from_iter((!footer.is_empty()).then(Row::new).into_iter().chain(lines));
        let rows = room.height.saturating_sub(footer.len());
        let short_table = self.players.len().min(4) + 1;
        let has_steps = room.width >= STEPS.width && rows > STEPS.height + 1 + short_table;
        let steps = if has_steps { self.steps() } else { Frame::default() };
        let table = self.table(Size::new(room.width, rows - steps.rows.len()));

        let blocks = [steps, table, Frame { rows: footer }];
        let widths = blocks.iter().map(|block| block.size().width);
        let columns = widths.fold(ui::width(title), usize::max).min(room.width);
        let body = blocks.into_iter().flat_map(|block| centred_block(block, columns)).collect();
        boxed(title, cropped(body, room), charset)
    }

    /// Second, first and third from left to right, with a blank row above and below.
    fn steps(&self) -> Frame {
        let ranked: Vec<_> =
            self.ranked().take(3).filter_map(|(place, it)| Some((place?, it))).collect();
        if ranked.is_empty() {
            return Frame::default();
        }
        let row = |level: usize| {
            let pieces = [1, 0, 2].into_iter().filter_map(|place| ranked.get(place));
            let pieces = pieces.map(|&(rank, player)| {
                let top = TOP_STEP_ROWS - rank;
                let (text, style) = match level {
                    _ if level == top + 1 => (player.name.clone(), player.style.bold()),
                    _ if level == top => (ordinal(rank), player.style.standout()),
                    _ if level < top => (String::new(), player.style.standout()),
                    _ => (String::new(), Style::PLAIN),
                };
                let text = &frame::shortened(&text, STEP_COLUMNS);
                let margin = " ".repeat((STEP_COLUMNS - ui::width(text)) / 2);
                frame::styled(&frame::fit(&(margin + text), STEP_COLUMNS), style)
            });
            pieces.collect::<Vec<_>>().join(&frame::Cell::BLANK)
        };
        iter::once(Row::new()).chain((0..STEPS.height).rev().map(row)).chain([Row::new()]).collect()
    }
}

/// The rows, all moved by the same amount to the middle of so many columns, and padded to fill them.
fn centred_block(block: Frame, columns: usize) -> impl Iterator<Item = Row> {
    let margin = columns.saturating_sub(block.size().width) / 2;
    block.rows.into_iter().map(move |row| {
        let padding = columns.saturating_sub(margin + frame::width(&row));
        let blanks = |count| iter::repeat_n(frame::Cell::BLANK, count);
        blanks(margin).chain(row).chain(blanks(padding)).collect()
    })
}
