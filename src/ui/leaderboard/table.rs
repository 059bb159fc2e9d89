//! The ranked table. It goes into columns side by side, so that 64 players fit in 80x24.

use std::iter;

use super::{Contestant, Leaderboard, Ranked, ordinal};
use crate::{
    grid::Size,
    ui::{
        self, Charset, KEY, Style,
        frame::{self, Cell, Frame, Row},
    },
};

/// Narrower than this, a column of players is not worth having.
const LEAST_COLUMN: usize = 24;
/// However little room there is, a name keeps this many columns.
const LEAST_NAME_COLUMNS: usize = 6;
/// A tight table has short headings, and only the first details.
const TIGHT_UNIT: &str = "pts";
const TIGHT_DETAILS: usize = 2;

impl Leaderboard {
    /// A heading and as many of the leaders as there are rows for, with our own row among them.
    /// Long names are shortened to fit.
    pub fn table(&self, room: Size) -> Frame {
        let mut table = Table::roomy(self, self.leaders(room.height.saturating_sub(1)));
        let excess = table.width().saturating_sub(room.width);
        table.name_columns -= excess.min(table.name_columns.saturating_sub(LEAST_NAME_COLUMNS));
        table.in_columns(1).rows.into_iter().skip(usize::from(room.height <= 1)).collect()
    }

    /// Everybody, in a box if there is room. If not, a tighter table fills the room.
    pub fn scoreboard(&self, title: &str, room: Size, charset: Charset) -> Frame {
        let rows_in = |room: Size| room.height.saturating_sub(1).max(1);
        let (roomy, inside) = (Table::roomy(self, self.ranked().collect()), ui::inside_box(room));
        let columns = self.players.len().div_ceil(rows_in(inside)).max(1);
        if columns * (roomy.width() + roomy.gap()) <= inside.width + roomy.gap() {
            return ui::boxed(title, roomy.in_columns(columns), charset);
        }

        let most_columns = (room.width + 1) / (LEAST_COLUMN + 1);
        let columns = self.players.len().div_ceil(rows_in(room)).min(most_columns).max(1);
        let details = self.details.iter().copied().take(TIGHT_DETAILS);
        let listed = self.leaders(columns * rows_in(room));
        let mut tight = Table::new(listed, iter::once(TIGHT_UNIT).chain(details), true);
        let rest = tight.width() - tight.name_columns;
        tight.name_columns = ((room.width + 1) / columns).saturating_sub(rest + 1);
        let mut frame = tight.in_columns(columns);
        // Blank rows cover the game, which would otherwise show around the table.
        frame.rows.resize(room.height, vec![Cell::BLANK; room.width]);
        frame
    }
}

struct Table<'a> {
    players: Vec<Ranked<'a>>,
    name_columns: usize,
    /// The heading and the width of each column of numbers.
    numbers: Vec<(&'static str, usize)>,
    remark_columns: usize,
    /// It has places as bare numbers, narrow gaps and no remarks. Our own name stands out instead.
    is_tight: bool,
}

impl<'a> Table<'a> {
    fn roomy(board: &Leaderboard, players: Vec<Ranked<'a>>) -> Self {
        Self::new(players, iter::once(board.unit).chain(board.details.iter().copied()), false)
    }

    fn new(
        players: Vec<Ranked<'a>>,
        headings: impl Iterator<Item = &'static str>,
        is_tight: bool,
    ) -> Self {
        let widest = |text: &dyn Fn(&Contestant) -> String| {
            players.iter().map(|(_, player)| ui::width(&text(player))).max().unwrap_or(0)
        };
        let column = |(index, heading): (_, &'static str)| {
            (heading, widest(&|player| number(player, index)).max(heading.len()))
        };
        let (name_columns, numbers) =
            (widest(&|it| it.name.clone()), headings.enumerate().map(column).collect());
        let remark_columns = if is_tight { 0 } else { widest(&remark) };
        Self { players, name_columns, numbers, remark_columns, is_tight }
    }

    fn gap(&self) -> usize {
        if self.is_tight { 1 } else { 2 }
    }

    fn width(&self) -> usize {
        frame::width(&self.heading())
    }

    /// The players run down each column in turn, and every column has the heading.
    fn in_columns(&self, columns: usize) -> Frame {
        let (rows, gap) = (self.players.len().div_ceil(columns), vec![Cell::BLANK; self.gap()]);
        let across = |first: usize| {
            let players = self.players[first..].iter().step_by(rows);
            Vec::from_iter(players.map(|&player| self.player_row(player))).join(&gap[..])
        };
        iter::once(vec![self.heading(); columns].join(&gap[..]))
            .chain((0..rows).map(across))
            .collect()
    }

    fn heading(&self) -> Row {
        self.row("", ("", KEY), |index| self.numbers[index].0.into(), "", KEY)
    }

    fn player_row(&self, (place, player): Ranked) -> Row {
        let (place, style) = match self.is_tight {
            true if player.is_me => (place.map(|it| it.to_string()), player.style.standout()),
            true => (place.map(|it| it.to_string()), player.style),
            false => (place.map(ordinal), player.style),
        };
        let (place, numbers) = (place.unwrap_or("-".into()), |index| number(player, index));
        self.row(&place, (&player.name, style), numbers, &remark(player), Style::PLAIN)
    }

    fn row(
        &self,
        place: &str,
        (name, name_style): (&str, Style),
        number: impl Fn(usize) -> String,
        remark: &str,
        style: Style,
    ) -> Row {
        let place = if self.is_tight { format!("{place:>2} ") } else { format!("{place:>4}  ") };
        let name = frame::fit(&frame::shortened(name, self.name_columns), self.name_columns);
        let mut rest = String::new();
        for (index, (_, columns)) in self.numbers.iter().enumerate() {
            rest += &format!("{:>1$}", number(index), self.gap() + columns);
        }
        rest += &frame::fit(remark, self.remark_columns);
        frame::row([(&*place, style), (&name, name_style), (&rest, style)])
    }
}

/// The score, and then each of the details.
fn number(player: &Contestant, index: usize) -> String {
    let detail = |index| *player.details.get(index)?;
    let value: Option<i64> = index.checked_sub(1).map_or(Some(player.score), detail);
    value.map_or("-".into(), |value| value.to_string())
}

/// With the gap before it.
fn remark(player: &Contestant) -> String {
    let you = if player.is_me { "(you) " } else { "" };
    format!("  {you}{}", player.remark).trim_end().into()
}
