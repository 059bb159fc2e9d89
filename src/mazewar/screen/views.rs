//! Turns a scene into frames, and puts each in its place.

use super::{
    birds_eye,
    controls::Question,
    display::Surface,
    help::{PLAYER_HELP, PLAYER_HINTS, SPECTATOR_HELP, SPECTATOR_HINTS},
    layout::{Layout, WatchLayout},
    news::NOTICE,
    pacer::{Peek, Until},
    rats_eye::RatsEye,
    scene::{PlayerScene, SpectatorScene},
    status::Status,
};
use crate::{
    grid::Size,
    mazewar::rules::{Missile, Side, maze::Maze},
    term::{Charset, LineEditor, Style},
    ui,
    ui::{
        KEY, Layers, frame,
        frame::{Area, Frame, Row},
    },
};

/// The feed goes below the scores only if they leave it this many rows.
const LEAST_FEED_ROWS: usize = 2;
/// The rows that the feed takes on the ceiling, unless a line of chat needs more.
const USUAL_FEED_ROWS: usize = 3;
/// Where there are at least so many rows for both, a crowd's scores leave a third to the feed.
const SHARED_STATUS_ROWS: usize = 16;

pub fn player(
    scene: &PlayerScene,
    maze: &Maze,
    rats_eye: &mut RatsEye,
    surface: Surface,
) -> Layers {
    let status = &scene.status;
    let Surface { size, graphics, charset } = surface;
    let layout = Layout::new(surface.above_bar().size);
    let (picture, map) = (layout.rats_eye, layout.birds_eye);
    let bar = match (&scene.draft, scene.question, scene.peek) {
        (Some(draft), ..) => chat_bar(draft, size.width),
        (_, Some(question), _) => frame::centred(question_bar(question), size.width),
        (.., Some(peek)) => frame::centred(peek_bar(peek), size.width),
        _ => frame::centred(status.key_bar(PLAYER_HINTS, size.width), size.width),
    };
    let mut layers = vec![
        (picture, rats_eye.view(&scene.sight, maze, picture.size, graphics).clone()),
        (map, birds_eye::view(maze, &scene.marks, scene.spotlight, map.size, graphics)),
        (surface.bar(), Frame { rows: vec![bar] }),
    ];

    let right = [picture, layout.status].map(|area| area.origin.x + area.size.width);
    let notices = status.notices(Area::new(0, 0, right[0].max(right[1]), surface.bar().origin.y));
    let notices_top = surface.bar().origin.y - notices.len();
    layers.extend(scores_and_feed(status, layout.status.above(notices_top), picture));
    layers.extend(notices);

    // Even the nearest rat stays clear of the picture's top third and of its last rows.
    layers.extend(status.clock.map(|clock| centred(picture, 0, clock.row())));
    let banners_top = (picture.size.height / 3).saturating_sub(scene.banners.len());
    layers.extend(
        (banners_top..).zip(&scene.banners).map(|(y, row)| centred(picture, y, row.clone())),
    );
    if scene.reload_steps > 0 {
        let y = picture.above(notices_top).size.height.saturating_sub(1);
        layers.push(centred(picture, y, reload_bar(scene.reload_steps, charset)));
    }
    layers.extend(status.cover(&PLAYER_HELP, picture, surface));
    layers
}

pub fn spectator(scene: &SpectatorScene, maze: &Maze, surface: Surface) -> Layers {
    let (status, width) = (&scene.status, surface.size.width);
    let room = surface.above_bar();
    let WatchLayout { birds_eye: map, scores, feed } = WatchLayout::new(room.size);
    let notices = status.notices(room);
    let notices_top = room.size.height - notices.len();
    let (scores, feed) = (scores.above(notices_top), feed.above(notices_top));

    let heading = match status.clock {
        Some(clock) => clock.row(),
        None if status.scores.0.is_empty() => frame::row([("Nobody yet", Style::PLAIN)]),
        None => frame::row([(status.title(), KEY)]),
    };
    let list = scores.below(1);
    let bar = frame::centred(status.key_bar(SPECTATOR_HINTS, width), width);
    let mut layers = vec![
        (map, birds_eye::view(maze, &scene.marks, None, map.size, surface.graphics)),
        (list, status.scores.list(list.size)),
        (feed, status.feed(feed.size)),
        (surface.bar(), Frame { rows: vec![bar] }),
        centred(scores, 0, heading),
    ];
    layers.extend(notices);
    layers.extend(status.cover(&SPECTATOR_HELP, map, surface));
    layers
}

/// The scores, and the feed below them. With no room there, the feed covers the picture's ceiling.
fn scores_and_feed(status: &Status, area: Area, picture: Area) -> Layers {
    let Size { width, height } = area.size;
    let kept_for_feed = if height >= SHARED_STATUS_ROWS { height / 3 } else { 0 };
    let scores = status.scores.list(Size::new(width, height - kept_for_feed));
    let tallest = |columns: usize| status.feed.tallest(columns.saturating_sub(1).max(1));

    let below = area.below(area.origin.y + scores.rows.len());
    let needed = tallest(width);
    let feed = if below.size.height >= needed.max(LEAST_FEED_ROWS) {
        // A blank row sets the feed off from the scores, if one can be spared.
        let gap = usize::from(below.size.height > needed.max(USUAL_FEED_ROWS));
        let below = below.below(below.origin.y + gap);
        (below, status.feed(below.size))
    } else {
        let ceiling = picture.below(picture.origin.y + 1);
        let rows = tallest(ceiling.size.width).max(USUAL_FEED_ROWS).min(ceiling.size.height / 4);
        let feed = status.feed(Size::new(ceiling.size.width, rows));
        let Size { width, height } = feed.size();
        let size = Size::new((width + 1).min(ceiling.size.width), height.min(rows));
        (Area { size, ..ceiling }, feed)
    };
    vec![(area, scores), feed]
}

/// A row in the middle of the area's width, so many rows below its top.
fn centred(area: Area, y: usize, row: Row) -> (Area, Frame) {
    let line = area.below(area.origin.y + y).above(area.origin.y + y + 1);
    (line.centre(Size::new(frame::width(&row), 1)), Frame { rows: vec![row] })
}

/// The time until the player can fire, and a block for each cell that the missile has yet to fly.
fn reload_bar(steps: usize, charset: Charset) -> Row {
    let block = if charset == Charset::Unicode { "■" } else { "=" };
    let seconds = (Missile::STEP * steps as u32).as_secs_f32();
    frame::row([(&*format!(" reload {seconds:.1} s {} ", block.repeat(steps)), NOTICE)])
}

fn chat_bar(draft: &LineEditor, columns: usize) -> Row {
    let mut row = ui::input_row("Say: ", draft, columns);
    if draft.text().is_empty() {
        row.extend(frame::row([("  Enter sends, Esc cancels", Style::PLAIN)]));
    }
    row
}

fn question_bar(question: Question) -> Row {
    let text = match question {
        Question::Quit => " Quit the match? y quits, any other key plays on ".into(),
        Question::CallMatch(length) => format!(" m again calls a match of {length} "),
    };
    frame::row([(&*text, NOTICE.standout())])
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
