//! What players and spectators are both shown: scores, the match, the feed and anything amiss.

use super::{
    controls::Overlay, display::Surface, help::OVERLAY_HINTS, news::NOTICE, scoreboard,
    scores::Scores,
};
use crate::{
    grid::Size,
    mazewar::{rules::Phase, view::Match},
    term::{Colour, Style},
    ui,
    ui::{
        Feed, Help, Hint, Layers, frame,
        frame::{Area, Cell, Frame, Row},
    },
};

/// The clock turns red for a match's last seconds.
const LAST_SECONDS: u64 = 10;
/// The most rows that notices may cover.
const NOTICE_ROWS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub scores: Scores,
    pub clock: Option<Clock>,
    pub has_podium: bool,
    pub feed: Feed,
    /// The most urgent first.
    pub notices: Vec<String>,
    pub overlay: Option<Overlay>,
}

/// The seconds that are left, rounded up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Countdown(u64),
    Playing(u64),
}

impl Clock {
    pub fn of(latest: &Match) -> Option<Self> {
        let seconds = ui::whole_seconds(latest.remaining);
        match latest.phase {
            Phase::Countdown => Some(Self::Countdown(seconds)),
            Phase::Playing => Some(Self::Playing(seconds)),
            Phase::Over => None,
        }
    }

    pub fn row(self) -> Row {
        let (text, is_urgent) = match self {
            Self::Countdown(seconds) => (format!(" Match in {seconds} "), false),
            Self::Playing(seconds) => {
                (format!(" Match {}:{:02} ", seconds / 60, seconds % 60), seconds <= LAST_SECONDS)
            }
        };
        let style = if is_urgent { Style::new(Colour::RED, Colour::WHITE) } else { NOTICE };
        frame::row([(&*text, style.standout())])
    }
}

impl Status {
    /// What the scores are.
    pub fn title(&self) -> &'static str {
        let is_match = self.has_podium || matches!(self.clock, Some(Clock::Playing(_)));
        if is_match { "This match" } else { "Running totals" }
    }

    /// The notices, in the bottom right of the area. Each row covers no more than its own text.
    pub fn notices(&self, area: Area) -> Layers {
        let lines = self.notices.iter().flat_map(|notice| ui::wrap(notice, area.size.width));
        let lines: Vec<_> = lines.take(NOTICE_ROWS.min(area.size.height / 3)).collect();
        let top = area.origin.y + area.size.height - lines.len();
        let layer = |(y, line)| {
            let row = frame::row([(line, NOTICE)]);
            let width = frame::width(&row).min(area.size.width);
            (
                Area::new(area.origin.x + area.size.width - width, y, width, 1),
                Frame { rows: vec![row] },
            )
        };
        (top..).zip(lines).map(layer).collect()
    }

    /// Whatever covers the game: an overlay or the podium in the middle of the terminal, or the
    /// countdown in the middle of the main view.
    pub fn cover(&self, help: &Help, main_view: Area, surface: Surface) -> Option<(Area, Frame)> {
        let (room, charset) = (surface.above_bar(), surface.charset);
        let (area, frame) = match (self.overlay, self.clock) {
            (Some(Overlay::Help), _) => (room, help.frame(room.size, charset)),
            (Some(Overlay::Scoreboard), _) => {
                (room, scoreboard::view(&self.scores, self.title(), room.size, charset))
            }
            _ if self.has_podium => {
                let footer = if self.scores.me().is_some() { "m calls another match" } else { "" };
                (room, self.scores.standings().podium("Match over", footer, room.size, charset))
            }
            (_, Some(Clock::Countdown(seconds))) => {
                (main_view, ui::boxed("", ui::big_digit(seconds, NOTICE), charset))
            }
            _ => return None,
        };
        Some((area.centre(frame.size()), frame))
    }

    /// The keys that work now. Under the scoreboard it also gives the player's rank.
    pub fn key_bar(&self, hints: &[Hint], columns: usize) -> Row {
        let Some(overlay) = self.overlay else { return ui::key_bar(hints, columns) };
        let mut row = Row::new();
        if let (Overlay::Scoreboard, Some(rank)) =
            (overlay, self.scores.me().and_then(|me| me.rank))
        {
            let ranked = self.scores.0.iter().filter(|entry| entry.rank.is_some()).count();
            let text = format!("{}: you are {} of {ranked}", self.title(), ui::ordinal(rank));
            row = frame::row([(&*text, Style::PLAIN.bold()), ("    ", Style::PLAIN)]);
        }
        row.extend(ui::key_bar(OVERLAY_HINTS, columns.saturating_sub(frame::width(&row))));
        row
    }

    /// The feed, with a blank column on its left like the scores.
    pub fn feed(&self, size: Size) -> Frame {
        let mut frame = self.feed.frame(Size::new(size.width.saturating_sub(1), size.height));
        for row in &mut frame.rows {
            row.insert(0, Cell::BLANK);
        }
        frame
    }
}
