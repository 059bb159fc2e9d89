//! What a cell looks like.

use super::cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL};
use crate::{
    grid::{Dir, Pos, Size},
    term::{Colour, Glyph, Style},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    Plain,
    Player,
    Crowd,
    Gold,
}

impl Paint {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Player, Self::Crowd, Self::Gold];

    pub fn style(self) -> Style {
        match self {
            Self::Plain => Style::PLAIN,
            Self::Player => Style::PLAIN.standout(),
            Self::Crowd => Style::new(Colour::BLACK, Colour::GREEN),
            Self::Gold => Style::new(Colour::BLACK, Colour::YELLOW),
        }
    }
}

pub fn look(cells: &[u8], size: Size, pos: Pos) -> (Glyph, Paint) {
    let cell = cells[size.index(pos)];
    let players = cell & G_ANYP;
    if players != 0 {
        let lowest = Glyph::Ascii(b'1' + players.trailing_zeros() as u8);
        (lowest, if players.count_ones() > 1 { Paint::Crowd } else { Paint::Player })
    } else if cell & (G_GOLD | G_FOOL) != 0 {
        (Glyph::Ascii(b'G'), Paint::Gold)
    } else if cell & G_WALL != 0 {
        let joins =
            |dir| size.neighbour(pos, dir).is_none_or(|it| cells[size.index(it)] & G_WALL != 0);
        (Glyph::Line(Dir::ALL.map(joins)), Paint::Plain)
    } else {
        (Glyph::Ascii(b' '), Paint::Plain)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::cell::{G_PLR1, G_PLR4};

    fn alone(cell: u8) -> (Glyph, Paint) {
        look(&[cell], Size::new(1, 1), Pos::default())
    }

    #[test]
    fn players_hide_gold_and_gold_hides_walls() {
        assert_eq!(alone(G_PLR4 | G_PLR1 | G_GOLD), (Glyph::Ascii(b'2'), Paint::Crowd));
        assert_eq!(alone(G_PLR4 | G_GOLD), (Glyph::Ascii(b'5'), Paint::Player));
        assert_eq!(alone(G_GOLD | G_WALL), (Glyph::Ascii(b'G'), Paint::Gold));
    }

    #[test]
    fn fools_gold_looks_real() {
        assert_eq!(alone(G_FOOL), alone(G_GOLD));
    }

    #[test]
    fn walls_join_walls_and_the_edge() {
        let cells = [G_WALL, G_WALL | G_PLR1, 0, 0];
        let (glyph, _) = look(&cells, Size::new(2, 2), Pos::default());
        assert_eq!(glyph, Glyph::Line([true, true, false, true]));
    }
}
