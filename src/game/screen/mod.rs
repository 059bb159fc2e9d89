//! The screen of a game with rounds: a function from a snapshot and a viewer to frames.
//!
//! Nothing that happens in play opens a box: it goes to the feed below the board. Only the podium
//! and the help cover the board, and neither takes the keys.

mod board;
mod chat;
pub mod help;
pub mod inspect;
pub mod keys;
mod layout;
pub mod messages;
mod news;
mod scores;
mod status;
pub mod steering;
#[cfg(test)]
mod tests;
mod theme;
mod viewer;

use layout::Layout;
pub use theme::Theme;
pub use viewer::{Request, Viewer, followed};

use super::rules::{Phase, Snapshot};
use crate::{
    grid::Size,
    term::Style,
    ui::{
        self, Layer,
        frame::{self, Cell, Frame, Row},
    },
};

/// News goes beside the status only if it gets this many columns.
const LEAST_NEWS_COLUMNS: usize = 24;

pub fn draw(snapshot: &Snapshot, viewer: &Viewer, room: Size) -> Vec<Layer> {
    let (theme, mut layout) = (&viewer.theme, Layout::new(room, snapshot.settings.size));
    let scoreboard = scores::scoreboard(snapshot, theme, layout.scoreboard.size.width);
    let mut layers = vec![(layout.footer, footer(snapshot, viewer, layout.footer.size))];
    let (mut boxes, is_awaited) = (Vec::new(), snapshot.my_piece().is_some_and(|me| !me.is_ready));
    match snapshot.phase {
        Phase::Countdown => {
            layers
                .push((layout.big_digit, ui::big_digit(status::countdown(snapshot), theme.gold())));
        }
        Phase::Podium(_) => {
            let next = if is_awaited { "Press Enter when you are ready for the next" } else { "" };
            let standings = scores::standings(snapshot, theme);
            boxes.push(standings.podium("Match over", next, room, theme.charset));
        }
        // It leaves room for the scoreboard and the status row, which says to press Enter.
        Phase::Gathering if is_awaited && !viewer.is_help_open => {
            let room = Size::new(room.width, layout.footer.origin.y.saturating_sub(1));
            let help = help::help_box(snapshot, room, theme.charset);
            let above_footer = Size::new(room.width, layout.footer.origin.y);
            let mut area = layout.board.overlay(help.size(), above_footer);
            area.origin.y = area.origin.y.max(1);
            layout.scoreboard.origin.y = layout.scoreboard.origin.y.min(area.origin.y - 1);
            layers.push((area, help));
        }
        Phase::Gathering | Phase::Playing => {}
    }
    layers.insert(0, (layout.scoreboard, Frame::from_iter([scoreboard])));
    if viewer.is_help_open {
        boxes.push(help::help_box(snapshot, room, theme.charset));
    }
    if let Some(text) = &viewer.banner {
        let lines = ui::wrap(text, ui::inside_box(room).width).chain([messages::STALL_HINT]);
        let body = lines.map(|line| frame::row([(line, Style::PLAIN)])).collect();
        boxes.push(ui::boxed("", body, theme.charset));
    }
    layers.extend(boxes.into_iter().map(|it| (layout.board.overlay(it.size(), room), it)));
    let above = layers.into_iter().map(Layer::from);
    [draw_board(snapshot, viewer, room)].into_iter().chain(above).collect()
}

/// The lowest layer of [`draw`].
pub fn draw_board(snapshot: &Snapshot, viewer: &Viewer, room: Size) -> Layer {
    let layout = Layout::new(room, snapshot.settings.size);
    board::draw(snapshot, &viewer.theme, viewer.scenery(snapshot, &layout), layout.board)
}

/// What to leave on the restored terminal.
pub fn parting_text(snapshot: &Snapshot, viewer: &Viewer) -> String {
    format!("Gold Chase standings\n{}", scores::overall(snapshot, &viewer.theme))
}

/// The status row, and the feed below it. In a footer of one or two rows, chat borrows the status
/// row until it has been read, but never from a countdown or a typist.
fn footer(snapshot: &Snapshot, viewer: &Viewer, size: Size) -> Frame {
    let Viewer { theme, news, chat, .. } = viewer;
    let feed = |height| match Size::new(size.width, height) {
        size @ Size { height: ..=2, .. } => news.feed.packed(size),
        size => news.feed.frame(size),
    };
    if size.height <= 2 && chat.is_none() && snapshot.phase == Phase::Playing {
        if news.has_unread_chat() && feed(size.height).rows.len() == size.height {
            return feed(size.height);
        }
        if size.height == 1
            && snapshot.my_place().is_none()
            && let Some(row) = status_and_news(snapshot, viewer, size.width)
        {
            return Frame::from_iter([row]);
        }
    }
    let status = match chat {
        Some(chat) => chat.row(snapshot, theme, size.width),
        None => status::status_row(snapshot, viewer, size.width),
    };
    [status].into_iter().chain(feed(size.height.saturating_sub(1)).rows).collect()
}

/// The status with news in place of its key hints, for a feed that has no row of its own.
fn status_and_news(snapshot: &Snapshot, viewer: &Viewer, columns: usize) -> Option<Row> {
    let status = status::objective(snapshot, &viewer.theme);
    let room = columns.checked_sub(frame::width(&status) + 2)?;
    let news = viewer.news.feed.packed(Size::new(room, 1)).rows.pop()?;
    let gap = vec![Cell::BLANK; 2 + room.saturating_sub(frame::width(&news))];
    (room >= LEAST_NEWS_COLUMNS).then(|| [status, gap, news].concat())
}
