//! The look of a game with rounds: solid walls, open exits and a colour for each player.
//!
//! Colour never carries a meaning alone, so the board also reads without it.

use super::keys;
use crate::{
    game::rules::{Piece, Seat},
    grid::Dir,
    ui::{Charset, Colour, Glyph, Style, Surface, frame::Cell},
};

/// The colours and characters that suit one terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    players: [Colour; Seat::COUNT],
    wall: Colour,
    gold: Colour,
    exit: Colour,
    has_colour: bool,
    pub charset: Charset,
}

impl Theme {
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

    pub fn of(surface: &Surface) -> Self {
        Self::new(surface.colours(), surface.charset())
    }

    /// For a player's name.
    pub fn player(&self, seat: Seat) -> Style {
        Style::new(self.players[seat.index()], Colour::BLACK).bold()
    }

    /// A player's digit. Only our own is a filled block, and that of one who is away has no colour.
    pub fn piece(&self, player: &Piece, is_me: bool) -> Cell {
        let (seat, style) = (player.who.seat, self.player(player.who.seat));
        let style = match (player.is_away, is_me) {
            (true, _) => Style::PLAIN,
            (false, true) => self.figure(player).standout().underlined(),
            (false, false) => style,
        };
        Cell::new(keys::digit(seat), style)
    }

    /// For the body and the name of a large player. Bold would cost many more bytes for each step.
    pub fn figure(&self, player: &Piece) -> Style {
        let colour = Style::new(self.players[player.who.seat.index()], Colour::BLACK);
        if player.is_away { Style::PLAIN } else { colour }
    }

    /// For either side of the carrier.
    pub fn carrier_brackets(&self, is_protected: bool) -> [Cell; 2] {
        if is_protected { ['(', ')'] } else { ['$'; 2] }.map(|it| Cell::new(it, self.gold()))
    }

    /// For either side of our own digit, to draw the eye as a round begins.
    pub fn pointers(&self) -> [Cell; 2] {
        self.pick(['»', '«'], ['>', '<']).map(|it| Cell::new(it, Style::PLAIN.bold()))
    }

    pub fn on_wall(&self, mark: Cell) -> Cell {
        Cell::new(mark.character, Style::new(mark.style.ink, self.wall).bold())
    }

    /// For words about the real gold.
    pub fn gold(&self) -> Style {
        self.gold_ink().bold()
    }

    pub fn gold_ink(&self) -> Style {
        Style::new(self.gold, Colour::BLACK)
    }

    /// Unlike a piece of gold, so that nobody runs at the frame.
    pub fn gold_mark(&self) -> Cell {
        Cell::new('g', self.gold())
    }

    pub fn gold_piece(&self) -> Cell {
        let filled = Style::new(Colour::BLACK, self.gold);
        Cell::new('G', if self.has_colour { filled } else { Style::PLAIN.bold() })
    }

    pub fn exit(&self, way_out: Dir) -> Cell {
        let arrows = self.pick(['▲', '►', '▼', '◄'], ['^', '>', 'v', '<']);
        Cell::new(arrows[way_out as usize], Style::new(self.exit, Colour::BLACK))
    }

    pub fn offside_line(&self) -> Cell {
        Cell::new(self.pick('·', '.'), Style::new(self.exit, Colour::BLACK))
    }

    /// For either side of a player who is offside.
    pub fn offside_mark(&self) -> Cell {
        Cell::new(self.pick('×', 'x'), Style::PLAIN)
    }

    pub fn exit_mark(&self) -> Cell {
        Cell::new('E', Style::new(self.exit, Colour::BLACK).standout())
    }

    pub fn carrier_mark(&self, seat: Seat) -> Cell {
        Cell::new('$', self.player(seat).standout())
    }

    /// A piece of frame that lies on the sides marked true, in the order of [`Dir::ALL`].
    pub fn frame(&self, [top, right, bottom, left]: [bool; 4]) -> Cell {
        let character = match (top || bottom, left || right) {
            (false, false) => return Cell::BLANK,
            (true, false) => self.pick('─', '-'),
            (false, true) => self.pick('│', '|'),
            (true, true) => self.pick(Glyph::Line([bottom, left, top, right]).character(), '+'),
        };
        Cell::new(character, Style::new(self.wall, Colour::BLACK).bold())
    }

    /// Drawn in its own colour on its own colour, so that no font leaves gaps in it.
    pub fn wall(&self) -> Cell {
        let block = self.pick(if self.has_colour { '█' } else { '▒' }, '#');
        Cell::new(block, Style::new(self.wall, self.wall))
    }

    pub fn pick<T>(&self, unicode: T, ascii: T) -> T {
        match self.charset {
            Charset::Unicode => unicode,
            Charset::Ascii => ascii,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn players_gold_and_walls_all_differ_in_colour() {
        for colours in [8, 256] {
            let Theme { players, wall, gold, .. } = Theme::new(colours, Charset::Unicode);
            let distinct: HashSet<_> = players.into_iter().chain([wall, gold]).collect();
            assert_eq!(distinct.len(), 7);
        }
    }
}
