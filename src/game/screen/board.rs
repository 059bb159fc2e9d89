//! The board, and, if it scrolls, a frame around it with marks that point to what is out of view.

use std::{collections::BTreeMap, iter::repeat_n, rc::Rc};

use super::Theme;
use crate::{
    game::{
        maps::field::Field,
        rules::{Phase, Snapshot},
    },
    grid::{Dir, Pos, Size},
    ui::{
        Layer, Viewport,
        frame::{Area, Cell, Frame, Row},
    },
};

/// What stays the same until the view scrolls: walls, exits and the frame.
#[derive(Clone)]
pub struct Scenery {
    pub view: Viewport,
    /// The columns and rows that one cell takes.
    pub scale: Size,
    frame: Rc<Frame>,
}

impl Scenery {
    pub fn new(field: &Field, theme: &Theme, view: Viewport, scale: Size) -> Self {
        let mut rows = walls(field, theme, view);
        for at in view.frame_positions() {
            // A side that hides nothing is left open.
            let sides = Dir::ALL.map(|side| view.hides_some(side) && view.is_on_frame(at, side));
            rows[at.y][at.x] = theme.frame(sides);
        }
        for &exit in &field.exits {
            if let Some((at, way_out)) = view.locate(exit).zip(field.grid.size().way_off(exit)) {
                rows[at.y][at.x] = theme.exit(way_out);
            }
        }
        let widened = |row: Row| row.into_iter().flat_map(|it| repeat_n(it, scale.width)).collect();
        let frame = rows.into_iter().flat_map(|row| repeat_n(widened(row), scale.height)).collect();
        Self { view, scale, frame: Rc::new(frame) }
    }
}

/// Painted from the bottom up, so that whatever matters most is never hidden.
pub fn draw(snapshot: &Snapshot, theme: &Theme, scenery: Scenery, area: Area) -> Layer {
    let (field, size) = (&snapshot.field, snapshot.settings.size);
    let (Scenery { view, scale, frame }, mut sprites) = (scenery, BTreeMap::new());
    let mut put = |at: Option<Pos>, cell| {
        let Some(Pos { x, y }) = at else { return };
        for part in scale.positions() {
            sprites.insert(Pos::new(x * scale.width + part.x, y * scale.height + part.y), cell);
        }
    };
    if view.scrolls() {
        for (target, mark) in targets(snapshot, theme) {
            put(view.towards(target), mark);
        }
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
    Layer { area, frame, sprites }
}

/// With blanks where the frame goes.
fn walls(field: &Field, theme: &Theme, view: Viewport) -> Vec<Row> {
    let (size, looks) = (view.panel_size(), [Cell::BLANK, theme.wall()]);
    let mut rows = vec![vec![Cell::BLANK; size.width]; size.height];
    let (left, top) =
        ((size.width - view.columns().len()) / 2, (size.height - view.rows().len()) / 2);
    for (row, y) in rows[top..].iter_mut().zip(view.rows()) {
        for (cell, &is_wall) in row[left..].iter_mut().zip(&field.map.row(y)[view.columns()]) {
            *cell = looks[usize::from(is_wall)];
        }
    }
    rows
}

/// What the frame points to, and with which mark. The most important is last.
fn targets(snapshot: &Snapshot, theme: &Theme) -> Vec<(Pos, Cell)> {
    let mut targets = Vec::from_iter(gaps(snapshot).map(|pos| (pos, theme.exit_mark())));
    match snapshot.carrier.and_then(|seat| snapshot.player(seat)) {
        // The rest of the gold is then known to be fool's.
        Some(carrier) => targets.push((carrier.pos, theme.carrier_mark(carrier.who.seat))),
        None => targets.extend(snapshot.gold.iter().map(|&pos| (pos, theme.gold_mark()))),
    }
    targets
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
