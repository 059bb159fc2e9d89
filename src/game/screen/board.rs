//! The board, and round one that scrolls a frame with marks that point to what is out of view.

use std::iter::repeat_n;

use super::Theme;
use crate::{
    game::rules::{Phase, Snapshot},
    grid::{Dir, Pos, Size},
    ui::{
        Viewport,
        frame::{Cell, Frame, Row},
    },
};

/// Painted from the bottom up, so that whatever matters most is never hidden.
pub fn draw(snapshot: &Snapshot, theme: &Theme, view: Viewport) -> Frame {
    let (field, size) = (&snapshot.field, snapshot.settings.size);
    let mut rows = walls(snapshot, theme, view);
    let mut put = |at: Option<Pos>, cell| {
        if let Some(Pos { x, y }) = at {
            rows[y][x] = cell;
        }
    };
    if view.scrolls() {
        for (at, cell) in frame_marks(snapshot, theme, view) {
            put(Some(at), cell);
        }
    }
    for (&exit, way_out) in field.exits.iter().filter_map(|it| Some((it, size.way_off(*it)?))) {
        put(view.locate(exit), theme.exit(way_out));
    }
    let carrier = snapshot.carrier.and_then(|seat| snapshot.player(seat));
    let me = snapshot.my_piece();
    let is_starting = matches!(snapshot.phase, Phase::Gathering | Phase::Countdown);
    let marked = [
        carrier.map(|it| (it.pos, theme.carrier_brackets(snapshot.protection.is_some()))),
        me.filter(|_| is_starting).map(|it| (it.pos, theme.pointers())),
    ];
    for (pos, marks) in marked.into_iter().flatten() {
        for (side, mark) in [Dir::Left, Dir::Right].into_iter().zip(marks) {
            if let Some(beside) = size.neighbour(pos, side) {
                let is_wall = !field.map.is_floor(beside);
                put(view.locate(beside), if is_wall { theme.on_wall(mark) } else { mark });
            }
        }
    }
    for &gold in snapshot.gold.iter() {
        put(view.locate(gold), theme.gold_piece());
    }
    for player in snapshot.players.iter().rev().chain(carrier).chain(me) {
        put(view.locate(player.pos), theme.piece(player, Some(player.who.seat) == snapshot.me));
    }
    Frame { rows }
}

/// Each cell as a block of so many columns and rows.
pub fn enlarged(board: Frame, scale: Size) -> Frame {
    if scale.area() == 1 {
        return board;
    }
    let widened = |row: Row| row.into_iter().flat_map(|cell| repeat_n(cell, scale.width)).collect();
    board.rows.into_iter().flat_map(|row| repeat_n(widened(row), scale.height)).collect()
}

/// With blanks where the frame goes.
fn walls(snapshot: &Snapshot, theme: &Theme, view: Viewport) -> Vec<Row> {
    let (size, looks) = (view.panel_size(), [Cell::BLANK, theme.wall()]);
    let mut rows = vec![vec![Cell::BLANK; size.width]; size.height];
    let (left, top) =
        ((size.width - view.columns().len()) / 2, (size.height - view.rows().len()) / 2);
    for (row, y) in rows[top..].iter_mut().zip(view.rows()) {
        for (cell, &is_wall) in
            row[left..].iter_mut().zip(&snapshot.field.map.row(y)[view.columns()])
        {
            *cell = looks[usize::from(is_wall)];
        }
    }
    rows
}

/// By their place in the panel, with the most important last.
fn frame_marks(snapshot: &Snapshot, theme: &Theme, view: Viewport) -> Vec<(Pos, Cell)> {
    // A side that hides nothing is left open.
    let line = |at| theme.frame(Dir::ALL.map(|it| view.hides_some(it) && view.is_on_frame(at, it)));
    let mut targets = Vec::from_iter(gaps(snapshot).map(|pos| (pos, theme.exit_mark())));
    match snapshot.carrier.and_then(|seat| snapshot.player(seat)) {
        // The rest of the gold is then known to be fool's.
        Some(carrier) => targets.push((carrier.pos, theme.carrier_mark(carrier.who.seat))),
        None => targets.extend(snapshot.gold.iter().map(|&pos| (pos, theme.gold_mark()))),
    }
    let marks = targets.into_iter().filter_map(|(pos, mark)| Some((view.towards(pos)?, mark)));
    view.frame_positions().map(|at| (at, line(at))).chain(marks).collect()
}

/// The middle of each gap in the outer wall, so that a wide one gets one mark.
fn gaps(snapshot: &Snapshot) -> impl Iterator<Item = Pos> {
    let (size, exits) = (snapshot.settings.size, &snapshot.field.exits);
    Dir::ALL.into_iter().flat_map(move |side| {
        let edge: Vec<_> = exits.iter().filter(|it| size.neighbour(**it, side).is_none()).collect();
        let gaps = edge.chunk_by(|one, next| size.direction(**one, **next).is_some());
        Vec::from_iter(gaps.map(|gap| *gap[gap.len() / 2]))
    })
}
