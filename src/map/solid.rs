//! The look of a game with rounds: solid walls, open exits and a colour for each player.
//!
//! Colour never carries a meaning alone, so the board also reads without it.

use super::cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL};
use crate::{
    grid::{Dir, Pos, Size},
    term::{Charset, Colour, Glyph, Style},
    ui::frame::Cell,
};

/// The colours and characters that suit one terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palette {
    players: [Colour; 5],
    wall: Colour,
    gold: Colour,
    exit: Colour,
    has_colour: bool,
    charset: Charset,
}

/// What the screen points out beyond what the cells hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Highlights {
    /// The bit of the player at this terminal, or 0.
    pub me: u8,
    /// Where to draw the eye to that player, as a round begins.
    pub pointer: Option<Pos>,
    pub carrier: Option<Carrier>,
}

/// The player who has the real gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carrier {
    pub bit: u8,
    pub pos: Pos,
    pub is_protected: bool,
}

impl Highlights {
    /// Every cell whose look depends on where the highlights are.
    pub fn cells(self, size: Size) -> impl Iterator<Item = Pos> {
        let centres = self.pointer.into_iter().chain(self.carrier.map(|carrier| carrier.pos));
        let beside = move |pos| [Dir::Left, Dir::Right].map(|dir| size.neighbour(pos, dir));
        centres.flat_map(move |pos| beside(pos).into_iter().flatten().chain([pos]))
    }
}

impl Palette {
    pub fn new(colours: usize, charset: Charset) -> Self {
        let (players, wall, gold, exit) = if colours >= 256 {
            ([45, 213, 119, 203, 231].map(Colour), Colour(60), Colour(220), Colour(42))
        } else {
            let players =
                [Colour::CYAN, Colour::MAGENTA, Colour::GREEN, Colour::RED, Colour::WHITE];
            (players, Colour::BLUE, Colour::YELLOW, Colour::GREEN)
        };
        Self { players, wall, gold, exit, has_colour: colours > 0, charset }
    }

    /// For the name of the player with this bit.
    pub fn player(&self, bit: u8) -> Style {
        Style::new(self.players[bit.trailing_zeros() as usize], Colour::BLACK).bold()
    }

    /// A player's digit. Only our own is a filled block.
    pub fn piece(&self, bit: u8, me: u8) -> Cell {
        let style = self.player(bit);
        let digit = char::from(b'1' + bit.trailing_zeros() as u8);
        Cell::new(digit, if bit == me { style.standout().underlined() } else { style })
    }

    /// For words about the real gold.
    pub fn gold(&self) -> Style {
        Style::new(self.gold, Colour::BLACK).bold()
    }

    /// Unlike a piece of gold, so that nobody runs at the frame.
    pub(super) fn gold_mark(&self) -> Cell {
        Cell::new('g', self.gold())
    }

    fn gold_cell(&self) -> Cell {
        let filled = Style::new(Colour::BLACK, self.gold);
        Cell::new('G', if self.has_colour { filled } else { Style::PLAIN.bold() })
    }

    fn exit(&self, way_out: Dir) -> Cell {
        let arrows = self.pick(['▲', '►', '▼', '◄'], ['^', '>', 'v', '<']);
        Cell::new(arrows[way_out as usize], Style::new(self.exit, Colour::BLACK))
    }

    pub(super) fn exit_mark(&self) -> Cell {
        Cell::new('E', Style::new(self.exit, Colour::BLACK).standout())
    }

    pub(super) fn carrier_mark(&self, bit: u8) -> Cell {
        Cell::new('$', self.player(bit).standout())
    }

    /// A piece of frame that lies on the sides marked true, in the order of [`Dir::ALL`].
    pub(super) fn frame(&self, [top, right, bottom, left]: [bool; 4]) -> Cell {
        let character = match (top || bottom, left || right) {
            (false, false) => return Cell::BLANK,
            (true, false) => self.pick('─', '-'),
            (false, true) => self.pick('│', '|'),
            (true, true) => self.pick(Glyph::Line([bottom, left, top, right]).character(), '+'),
        };
        Cell::new(character, Style::new(self.wall, Colour::BLACK).bold())
    }

    /// Drawn in its own colour on its own colour, so that no font leaves gaps in it.
    fn wall(&self) -> Cell {
        let block = self.pick(if self.has_colour { '█' } else { '▒' }, '#');
        Cell::new(block, Style::new(self.wall, self.wall))
    }

    fn pick<T>(&self, unicode: T, ascii: T) -> T {
        match self.charset {
            Charset::Unicode => unicode,
            Charset::Ascii => ascii,
        }
    }

    /// What the cell at `pos` looks like. `way_out` is given for an exit.
    pub(super) fn look(
        &self,
        cell: u8,
        pos: Pos,
        way_out: Option<Dir>,
        highlights: &Highlights,
    ) -> Cell {
        let players = cell & G_ANYP;
        if players != 0 {
            let lowest = 1 << players.trailing_zeros();
            let carrier = highlights.carrier.map_or(0, |carrier| carrier.bit);
            let on_top = [highlights.me, carrier].into_iter().find(|bit| bit & players != 0);
            return self.piece(on_top.unwrap_or(lowest), highlights.me);
        }
        if cell & (G_GOLD | G_FOOL) != 0 {
            return self.gold_cell();
        }
        let is_wall = cell & G_WALL != 0;
        match self.bracket(pos, highlights) {
            Some((character, ink)) => {
                let paper = if is_wall { self.wall } else { Colour::BLACK };
                Cell::new(character, Style::new(ink, paper).bold())
            }
            None if is_wall => self.wall(),
            None => way_out.map_or(Cell::BLANK, |dir| self.exit(dir)),
        }
    }

    /// The mark in this cell, if it is just left or right of a highlighted player.
    fn bracket(&self, pos: Pos, highlights: &Highlights) -> Option<(char, Colour)> {
        let pointer = highlights.pointer.map(|at| (at, self.pick(['»', '«'], ['>', '<'])));
        let pointer = pointer.map(|(at, marks)| (at, marks, Colour::WHITE));
        let carrier = highlights.carrier.map(|carrier| match carrier.is_protected {
            true => (carrier.pos, ['(', ')'], self.gold),
            false => (carrier.pos, ['$', '$'], self.gold),
        });
        let mut brackets = pointer.into_iter().chain(carrier);
        let (at, [left, right], ink) =
            brackets.find(|(at, ..)| at.y == pos.y && at.x.abs_diff(pos.x) == 1)?;
        Some((if pos.x < at.x { left } else { right }, ink))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::map::cell::{G_PLR0, G_PLR1, G_PLR2};

    /// The middle row of a board that is three rows high.
    fn row(cells: &[u8], highlights: Highlights) -> String {
        let (palette, size) = (Palette::new(0, Charset::Ascii), Size::new(cells.len(), 3));
        let look = |(x, &cell)| {
            let pos = Pos::new(x, 1);
            palette.look(cell, pos, size.way_off(pos), &highlights).character
        };
        cells.iter().enumerate().map(look).collect()
    }

    #[test]
    fn exits_point_out_and_all_gold_looks_alike() {
        assert_eq!(row(&[0, 0, G_WALL, G_GOLD, G_FOOL, 0], Highlights::default()), "< #GG>");
    }

    #[test]
    fn the_carrier_and_their_protection_show_without_colour_and_hide_no_gold() {
        let cells = [G_WALL, G_PLR0 | G_PLR2, G_FOOL, G_WALL];
        let carrying = |is_protected| Highlights {
            carrier: Some(Carrier { bit: G_PLR2, pos: Pos::new(1, 1), is_protected }),
            ..Highlights::default()
        };
        assert_eq!(row(&cells, carrying(false)), "$3G#");
        assert_eq!(row(&cells, carrying(true)), "(3G#");
    }

    #[test]
    fn nobody_hides_our_own_digit() {
        let highlights = Highlights { me: G_PLR1, pointer: Some(Pos::new(1, 1)), carrier: None };
        assert_eq!(row(&[G_WALL, G_PLR0 | G_PLR1, 0, G_WALL], highlights), ">2<#");
    }

    #[test]
    fn players_gold_and_walls_all_differ_in_colour() {
        for colours in [8, 256] {
            let Palette { players, wall, gold, .. } = Palette::new(colours, Charset::Unicode);
            let distinct: HashSet<_> = players.into_iter().chain([wall, gold]).collect();
            assert_eq!(distinct.len(), 7);
        }
    }
}
