//! Draws each part of the screen in its place.

use super::{
    GameScreen,
    birds_eye::{self, MINE, Mark},
    keys,
    layout::{Layout, WatchLayout},
    news::NOTICE,
    pacer::{Peek, Until},
    rats_eye::Sight,
    scores::Scores,
};
use crate::{
    grid::{Pos, Size},
    mazewar::{
        rules::{self, Missile, Phase, Side},
        view::Rat,
    },
    ui::{
        self, Charset, Colour, KEY, Keymap, Style, Surface,
        frame::{self, Area, Cell, Frame, Row},
    },
};

/// The feed goes below the scores only if they leave it this many rows.
const LEAST_FEED_ROWS: usize = 2;
/// The rows that the feed takes on the ceiling, unless a line of chat needs more.
const USUAL_FEED_ROWS: usize = 3;
/// If the scores and the feed have at least so many rows, a third of them are kept for the feed.
const SHARED_STATUS_ROWS: usize = 16;
/// The clock turns red for a match's last seconds.
const LAST_SECONDS: u64 = 10;
/// The most rows that notices may cover.
const NOTICE_ROWS: usize = 3;

impl GameScreen {
    /// `network` has the notices about it, the most urgent first.
    pub(super) fn draw_game(&self, network: &[String], surface: &mut Surface) {
        let Self { view, layers, charset, .. } = self;
        // The last row is the key bar's, unless it is the only one.
        let bar_y = surface.size().height.saturating_sub(1).max(1);
        let (room, bar) = (surface.area().above(bar_y), surface.area().below(bar_y));

        let scores = Scores::new(self.graphics, view, self.shown_match(), &[]);
        let notices = [network, &view.strangers].concat();
        let main_view = match &view.me {
            Some(me) => self.draw_for_player(me, &scores, &notices, room, surface),
            None => self.draw_for_spectator(&scores, &notices, room, surface),
        };

        let page = layers.iter().rev().find_map(|it| it.page(view, &scores, room.size, *charset));
        if let Some(page) = page {
            surface.put(room.centre(page.size()), page);
        } else if let Some((Phase::Countdown, seconds)) = self.clock() {
            let digit = ui::boxed("", ui::big_digit(seconds, NOTICE), *charset);
            surface.put(main_view.centre(digit.size()), digit);
        }
        let columns = bar.size.width;
        let key_bar = || ui::key_bar(&keys::bindings(view.me.is_some()).hints(), columns);
        let usual = || frame::centred(self.steering.peek().map_or_else(key_bar, peek_bar), columns);
        let row = layers.top().and_then(|it| it.bar(view, &scores, columns)).unwrap_or_else(usual);
        surface.put(bar, Frame { rows: vec![row] });
    }

    /// Returns where the rat's eye is.
    fn draw_for_player(
        &self,
        me: &Rat,
        scores: &Scores,
        notices: &[String],
        room: Area,
        surface: &mut Surface,
    ) -> Area {
        let Self { maze, view, news, .. } = self;
        let Layout { rats_eye: picture, birds_eye: map, status } = Layout::new(room.size);
        let peek = self.steering.peek().and_then(|peek| rules::peek(maze, me.pose, peek.side));
        let eye = peek.unwrap_or(me.pose);
        let sight = Sight::new(maze, view, eye, &scores.legend);
        surface.put_picture(picture, sight.clone(), |it| {
            sight.draw(it, maze, picture.size, self.graphics)
        });
        let spotlight = news.has_spotlight().then_some(me.pose.pos);
        self.draw_map(self.player_marks(me), spotlight, map, surface);

        let width = picture.columns().end.max(status.columns().end);
        let notices = place_notices(notices, Area::new(0, 0, width, room.size.height));
        let notices_top = room.size.height - notices.len();
        let status = status.above(notices_top);
        let Size { width, height } = status.size;
        let kept_for_feed = if height >= SHARED_STATUS_ROWS { height / 3 } else { 0 };
        let is_in_view = |id| {
            let rat = view.opponents().find(|rat| rat.id == id);
            rat.is_some_and(|rat| rules::distance_in_view(maze, eye, rat.pose.pos).is_some())
        };
        let list = scores.list(Size::new(width, height - kept_for_feed), is_in_view);
        let feed = self.place_feed(status.below(status.origin.y + list.rows.len()), picture);
        surface.extend([(status, list), feed].into_iter().chain(notices));

        // Even the nearest rat stays clear of the picture's top third and of its last rows.
        let heading =
            self.clock_row().or_else(|| self.invitation_row()).into_iter().chain(scores.team_row());
        surface.extend([centred(picture, 0, heading.flatten().collect())]);
        let banners = news.banners();
        let banners_top = (picture.size.height / 3).saturating_sub(banners.len());
        surface.extend((banners_top..).zip(banners).map(|(y, row)| centred(picture, y, row)));
        let y = picture.above(notices_top).size.height.saturating_sub(1);
        surface.extend(self.reload_bar().map(|row| centred(picture, y, row)));
        picture
    }

    /// Returns where the map is.
    fn draw_for_spectator(
        &self,
        scores: &Scores,
        notices: &[String],
        room: Area,
        surface: &mut Surface,
    ) -> Area {
        let view = &self.view;
        let WatchLayout { birds_eye: map, scores: sidebar, feed } = WatchLayout::new(room.size);
        let style = |id| scores.legend.style(id, view.rat(id).map(|rat| rat.coat));
        let missiles = view.missiles.iter().map(|it| Mark::missile(it.pose.pos, style(it.owner)));
        let rats =
            view.opponents().map(|rat| Mark::rat(rat.pose, style(rat.id), rat.name.to_string()));
        self.draw_map(missiles.chain(rats).collect(), None, map, surface);

        let notices = place_notices(notices, room);
        let notices_top = room.size.height - notices.len();
        let (sidebar, feed) = (sidebar.above(notices_top), feed.above(notices_top));
        let list = sidebar.below(1);
        let heading = self.clock_row().unwrap_or_else(|| match view.others.is_empty() {
            true if self.shown_match().is_none() => frame::styled("Nobody yet", Style::PLAIN),
            _ => frame::styled(scores.title(), KEY),
        });
        surface.put(list, scores.list(list.size, |_| false));
        let teams = scores.team_row().map(|row| centred(feed, 0, row));
        let feed = feed.below(feed.origin.y + usize::from(teams.is_some()));
        surface.extend(teams.into_iter().chain([(feed, self.feed(feed.size))]));
        surface.extend([centred(sidebar, 0, heading)].into_iter().chain(notices));
        map
    }

    /// The walls round the cell that is `lit` stand out.
    fn draw_map(&self, marks: Vec<Mark>, lit: Option<Pos>, area: Area, surface: &mut Surface) {
        surface.put_picture(area, (marks.clone(), lit), |frame| {
            *frame = birds_eye::view(&self.maze, &marks, lit, area.size, self.graphics);
        });
    }

    /// Our own rat and missile. Just after a hit, also the shot's path from the shooter to us.
    fn player_marks(&self, me: &Rat) -> Vec<Mark> {
        let mut marks = Vec::new();
        if let Some(hit) = self.news.hit() {
            let red = Style::new(Colour::RED, Colour::BLACK);
            let path = self.maze.corridor(hit.origin).take_while(|&pos| pos != hit.victim.pos);
            marks.extend(path.map(|pos| Mark::missile(pos, red)));
            marks.push(Mark::letter(hit.origin.pos, '!', red.standout()));
            marks.push(Mark::letter(hit.victim.pos, 'x', red));
        }
        let mine = Style::new(MINE, Colour::BLACK);
        marks.extend(self.view.my_missile().map(|missile| Mark::missile(missile.pos, mine)));
        marks.push(Mark::rat(me.pose, mine, String::new()));
        marks
    }

    /// The feed goes below the scores. With no room there, it covers the picture's ceiling.
    fn place_feed(&self, below_scores: Area, picture: Area) -> (Area, Frame) {
        let tallest = |area: Area| self.news.feed.tallest(area.size.width.saturating_sub(1).max(1));
        let (rows, needed) = (below_scores.size.height, tallest(below_scores));
        if rows >= needed.max(LEAST_FEED_ROWS) {
            // A blank row sets the feed off from the scores, if one can be spared.
            let gap = usize::from(rows > needed.max(USUAL_FEED_ROWS));
            let area = below_scores.below(below_scores.origin.y + gap);
            return (area, self.feed(area.size));
        }
        let ceiling = picture.below(picture.origin.y + 1);
        let rows = tallest(ceiling).max(USUAL_FEED_ROWS).min(ceiling.size.height / 4);
        let feed = self.feed(Size::new(ceiling.size.width, rows));
        let Size { width, height } = feed.size();
        let size = Size::new((width + 1).min(ceiling.size.width), height.min(rows));
        (Area { size, ..ceiling }, feed)
    }

    /// The feed, with a blank column on its left like the scores.
    fn feed(&self, Size { width, height }: Size) -> Frame {
        let mut frame = self.news.feed.frame(Size::new(width.saturating_sub(1), height));
        for row in &mut frame.rows {
            row.insert(0, Cell::BLANK);
        }
        frame
    }

    /// The phase of the match that is on, and the seconds that are left of it, rounded up.
    fn clock(&self) -> Option<(Phase, u64)> {
        let current = self.view.current_match.as_ref().filter(|it| it.phase != Phase::Over)?;
        Some((current.phase, ui::whole_seconds(current.remaining)))
    }

    fn clock_row(&self) -> Option<Row> {
        let (text, is_urgent) = match self.clock()? {
            (Phase::Countdown, seconds) => (format!(" Match in {seconds} "), false),
            (_, left) => (format!(" Match {}:{:02} ", left / 60, left % 60), left <= LAST_SECONDS),
        };
        let style = if is_urgent { Style::new(Colour::RED, Colour::WHITE) } else { NOTICE };
        Some(frame::styled(&text, style.standout()))
    }

    /// Tells a guest how to start the match that the host has set up.
    fn invitation_row(&self) -> Option<Row> {
        let terms = self.fixed_terms.filter(|_| self.shown_match().is_none())?;
        Some(frame::styled(&format!(" m twice starts a match of {terms} "), NOTICE.standout()))
    }

    /// The time until the player can fire, and a block for each cell that the missile has yet to fly.
    fn reload_bar(&self) -> Option<Row> {
        let steps = self.view.reload.as_nanos().div_ceil(Missile::STEP.as_nanos()) as usize;
        let blocks = if self.charset == Charset::Unicode { "■" } else { "=" }.repeat(steps);
        let seconds = (Missile::STEP * steps as u32).as_secs_f32();
        (steps > 0).then(|| frame::styled(&format!(" reload {seconds:.1} s {blocks} "), NOTICE))
    }
}

/// In the bottom right of the area. Each row covers no more than its own text.
fn place_notices(notices: &[String], area: Area) -> Vec<(Area, Frame)> {
    let lines = notices.iter().flat_map(|notice| ui::wrap(notice, area.size.width));
    let lines: Vec<_> = lines.take(NOTICE_ROWS.min(area.size.height / 3)).collect();
    let place = |(y, line)| {
        let row = frame::styled(line, NOTICE);
        let width = frame::width(&row).min(area.size.width);
        (Area::new(area.columns().end - width, y, width, 1), Frame { rows: vec![row] })
    };
    (area.rows().end - lines.len()..).zip(lines).map(place).collect()
}

/// A row in the middle of the area's width, so many rows below its top.
fn centred(area: Area, y: usize, row: Row) -> (Area, Frame) {
    let line = area.below(area.origin.y + y).above(area.origin.y + y + 1);
    (line.centre(Size::new(frame::width(&row), 1)), Frame { rows: vec![row] })
}

fn peek_bar(Peek { side, until }: Peek) -> Row {
    let peeking = match side {
        Side::Left => "Peeking left",
        Side::Right => "Peeking right",
    };
    let until = match until {
        Until::Release => " until you let go of the mouse button",
        Until::NextKey => " until the next key",
    };
    frame::row([(peeking, KEY), (until, Style::PLAIN)])
}
