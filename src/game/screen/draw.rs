//! Draws a game with rounds.
//!
//! Nothing that happens in play opens a box: it goes to the feed below the board. Only the podium
//! and the help cover the board, and neither keeps a key from the game.

use super::{
    Viewer, board, help::help_box, layers::Layer, layout::Layout, messages, scores, status,
    viewer::is_awaited,
};
use crate::{
    game::rules::{Phase, Snapshot},
    grid::Size,
    ui::{
        self, Style, Surface,
        frame::{self, Cell, Frame, Row},
    },
};

/// News goes beside the status only if it gets this many columns.
const LEAST_NEWS_COLUMNS: usize = 24;

impl Viewer {
    /// Uses so much of the top left of the surface.
    pub fn draw(&mut self, snapshot: &Snapshot, room: Size, surface: &mut Surface) {
        let mut layout = Layout::new(room, snapshot.settings.size);
        let view = self.scroll(snapshot, layout.cells());
        let (theme, charset) = (&self.theme, self.theme.charset);
        let is_help_open = self.layers.iter().any(|layer| matches!(layer, Layer::Help));
        board::draw(snapshot, theme, view, &layout, surface);
        surface.put(layout.footer, footer(snapshot, self, layout.footer.size));

        let mut boxes = Vec::new();
        match snapshot.phase {
            Phase::Countdown => surface
                .put(layout.big_digit, ui::big_digit(status::countdown(snapshot), theme.gold())),
            Phase::Podium(_) => {
                let next = if is_awaited(snapshot) {
                    "Press Enter when you are ready for the next"
                } else {
                    ""
                };
                boxes.push(scores::standings(snapshot, theme).podium(
                    "Match over",
                    next,
                    room,
                    charset,
                ));
            }
            // It leaves room for the scoreboard and the status row, which says to press Enter.
            Phase::Gathering if is_awaited(snapshot) && !is_help_open => {
                let above_footer = Size::new(room.width, layout.footer.origin.y);
                let room = Size::new(room.width, above_footer.height.saturating_sub(1));
                let help = help_box(snapshot, room, charset);
                let mut area = layout.board.overlay(help.size(), above_footer);
                area.origin.y = area.origin.y.max(1);
                layout.scoreboard.origin.y = layout.scoreboard.origin.y.min(area.origin.y - 1);
                surface.put(area, help);
            }
            Phase::Gathering | Phase::Playing => {}
        }
        let scoreboard = scores::scoreboard(snapshot, theme, layout.scoreboard.size.width);
        surface.put(layout.scoreboard, Frame::from_iter([scoreboard]));

        boxes.extend(is_help_open.then(|| help_box(snapshot, room, charset)));
        if let Some(text) = &self.banner {
            let lines = ui::wrap(text, ui::inside_box(room).width).chain([messages::STALL_HINT]);
            let body = lines.map(|line| frame::styled(line, Style::PLAIN)).collect();
            boxes.push(ui::boxed("", body, charset));
        }
        surface.extend(boxes.into_iter().map(|it| (layout.board.overlay(it.size(), room), it)));
    }
}

/// The status row, and the feed below it. In a footer of one or two rows, chat borrows the status
/// row until it has been read, but never from a countdown or a typist.
fn footer(snapshot: &Snapshot, viewer: &Viewer, size: Size) -> Frame {
    let Viewer { theme, news, layers, .. } = viewer;
    let chat = layers.iter().find_map(|layer| layer.row(snapshot, theme, size.width));
    let feed = |height| match Size::new(size.width, height) {
        size @ Size { height: ..=2, .. } => news.feed.packed(size),
        size => news.feed.frame(size),
    };
    if size.height <= 2 && chat.is_none() && snapshot.phase != Phase::Countdown {
        if news.has_unread_chat() && feed(size.height).rows.len() == size.height {
            return feed(size.height);
        }
        if size.height == 1
            && snapshot.phase == Phase::Playing
            && snapshot.my_place().is_none()
            && let Some(row) = status_and_news(snapshot, viewer, size.width)
        {
            return Frame::from_iter([row]);
        }
    }
    let status = chat.unwrap_or_else(|| status::status_row(snapshot, viewer, size.width));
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
