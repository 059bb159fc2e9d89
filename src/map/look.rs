//! What a cell looks like in libmap.

use super::cell::{G_ANYP, G_FOOL, G_GOLD, G_WALL};
use crate::{
    grid::{Dir, Pos, Size},
    ui::{Colour, Glyph, Style},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    Plain,
    Player,
    Crowd,
    Gold,
    /// The cell of the player at this terminal, which libmap itself does not mark.
    Me,
    MeInCrowd,
}

impl Paint {
    pub const ALL: [Self; 6] =
        [Self::Plain, Self::Player, Self::Crowd, Self::Gold, Self::Me, Self::MeInCrowd];

    pub fn style(self) -> Style {
        match self {
            Self::Plain => Style::PLAIN,
            Self::Player => Style::PLAIN.standout(),
            Self::Crowd => Style::new(Colour::BLACK, Colour::GREEN),
            Self::Gold => Style::new(Colour::BLACK, Colour::YELLOW),
            Self::Me => Self::Player.style().bold().underlined(),
            Self::MeInCrowd => Self::Crowd.style().underlined(),
        }
    }
}

/// `me` is the bit of the player to mark, or 0.
pub fn look(cells: &[u8], size: Size, pos: Pos, me: u8) -> (Glyph, Paint) {
    let cell = cells[size.index(pos)];
    let players = cell & G_ANYP;
    if players != 0 {
        let lowest = Glyph::Ascii(b'1' + players.trailing_zeros() as u8);
        let paint = match (players & me != 0, players.count_ones() > 1) {
            (false, false) => Paint::Player,
            (false, true) => Paint::Crowd,
            (true, false) => Paint::Me,
            (true, true) => Paint::MeInCrowd,
        };
        (lowest, paint)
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
        look(&[cell], Size::new(1, 1), Pos::default(), 0)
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
        let (glyph, _) = look(&cells, Size::new(2, 2), Pos::default(), 0);
        assert_eq!(glyph, Glyph::Line([true, true, false, true]));
    }
}
