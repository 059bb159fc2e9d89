//! The board, and, if it scrolls, a frame around it with marks that point to what is out of view.

use std::iter::repeat_n;

use super::{Theme, figures, layout::Layout};
use crate::{
    game::{
        maps::field::Field,
        rules::{Phase, Snapshot},
    },
    grid::{Dir, Pos, Size},
    ui::{
        self, Surface, Viewport,
        frame::{Cell, Frame, Row},
    },
};

/// The most letters of a name that stand beside a figure.
const NAME_COLUMNS: usize = 8;

/// Painted from the bottom up, so that whatever matters most is never hidden.
pub fn draw(
    snapshot: &Snapshot,
    theme: &Theme,
    view: Viewport,
    layout: &Layout,
    surface: &mut Surface,
) {
    let scale = layout.scale;
    surface.put_picture(layout.board, (view, scale), |frame| {
        *frame = scenery(snapshot, theme, view, scale)
    });
    let mut board = Board { snapshot, theme, view, scale, surface };
    if view.scrolls() {
        for (target, mark) in targets(snapshot, theme) {
            board.put(view.towards(target), [(Pos::default(), mark)]);
        }
    }
    if scale.area() > 1 {
        board.put_names();
    }
    let carrier = snapshot.carrier.and_then(|seat| snapshot.player(seat));
    if let Some(carrier) = carrier {
        board.put_beside(carrier.pos, theme.carrier_brackets(snapshot.protection.is_some()));
    }
    for player in snapshot.players.iter().filter(|it| it.is_offside) {
        board.put_beside(player.pos, [theme.offside_mark(); 2]);
    }
    let me = snapshot.my_piece();
    if let (Some(me), Phase::Gathering | Phase::Countdown) = (me, snapshot.phase) {
        board.put_beside(me.pos, theme.pointers());
    }
    let gold = Vec::from_iter(figures::gold(scale, theme));
    for &pos in snapshot.gold.iter() {
        board.put(view.locate(pos), gold.iter().copied());
    }
    for player in snapshot.players.iter().rev().chain(carrier).chain(me) {
        let digit = theme.piece(player, Some(player.who.seat) == snapshot.me);
        let body = theme.figure(player);
        board.put(view.locate(player.pos), figures::player(digit, body, scale, theme));
    }
}

/// What goes on top of the scenery.
struct Board<'a> {
    snapshot: &'a Snapshot,
    theme: &'a Theme,
    view: Viewport,
    /// The columns and rows that one cell takes.
    scale: Size,
    surface: &'a mut Surface,
}

impl Board<'_> {
    /// Sets characters, counted from the top left of one of the view's cells.
    fn put(&mut self, cell: Option<Pos>, parts: impl IntoIterator<Item = (Pos, Cell)>) {
        let (Some(Pos { x, y }), Size { width, height }) = (cell, self.scale) else { return };
        for (part, look) in parts {
            self.surface.set(Pos::new(x * width + part.x, y * height + part.y), look);
        }
    }

    /// Sets a character in a cell of the map. A wall still shows behind it.
    fn write(&mut self, pos: Pos, part: Pos, mark: Cell) {
        let is_wall = !self.snapshot.field.map.is_floor(pos);
        let mark = if is_wall { self.theme.on_wall(mark) } else { mark };
        self.put(self.view.locate(pos), [(part, mark)]);
    }

    /// Puts a mark right against each side of a player.
    fn put_beside(&mut self, pos: Pos, [left, right]: [Cell; 2]) {
        let y = (self.scale.height - 1) / 2;
        for (side, x, mark) in [(Dir::Left, self.scale.width - 1, left), (Dir::Right, 0, right)] {
            if let Some(beside) = self.snapshot.settings.size.neighbour(pos, side) {
                self.write(beside, Pos::new(x, y), mark);
            }
        }
    }

    /// Each goes above its figure, or else below, wherever it meets no player, gold or other name.
    fn put_names(&mut self) {
        let (snapshot, Size { width, height }) = (self.snapshot, self.scale);
        let (size, mut taken) =
            (snapshot.settings.size, Vec::from_iter(snapshot.players.iter().map(|it| it.pos)));
        for player in &snapshot.players {
            let letters = player.who.name.as_str().chars().filter(|&it| ui::columns(it) == 1);
            let name = Vec::from_iter(letters.take(NAME_COLUMNS.min(size.width * width)));
            let middle = player.pos.x * width + width / 2;
            let left = middle.saturating_sub(name.len() / 2).min(size.width * width - name.len());
            let columns = left..left + name.len();
            let cells = |y| columns.clone().map(move |x| Pos::new(x / width, y));
            let place =
                [(Dir::Up, height - 1), (Dir::Down, 0)].into_iter().find_map(|(side, row)| {
                    let y = size.neighbour(player.pos, side)?.y;
                    cells(y)
                        .all(|it| !taken.contains(&it) && !snapshot.shows_gold(it))
                        .then_some((y, row))
                });
            let Some((y, row)) = place else { continue };
            for ((cell, x), letter) in cells(y).zip(columns.clone()).zip(name) {
                let letter = Cell::new(letter, self.theme.figure(player));
                self.write(cell, Pos::new(x % width, row), letter);
                taken.push(cell);
            }
        }
    }
}

/// What stays the same until the view scrolls: walls, exits, the offside line and the frame.
fn scenery(snapshot: &Snapshot, theme: &Theme, view: Viewport, scale: Size) -> Frame {
    let field = &snapshot.field;
    let mut rows = walls(field, theme, view);
    if let Some(line) = snapshot.offside_line {
        let shown = view.rows().flat_map(|y| view.columns().map(move |x| Pos::new(x, y)));
        let on_line = shown.filter(|&pos| field.to_exit().get(pos) == Some(line));
        for at in on_line.filter_map(|pos| view.locate(pos)) {
            rows[at.y][at.x] = theme.offside_line();
        }
    }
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
    rows.into_iter().flat_map(|row| repeat_n(widened(row), scale.height)).collect()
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
