//! The handout's rules of movement, as one pure function.

use crate::{
    cell::{G_FOOL, G_GOLD, G_WALL},
    grid::{Dir, Pos, Size},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gold {
    Real,
    Fools,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Blocked,
    Walked(Pos),
    Found(Pos, Gold),
    Escaped,
}

/// What would happen. Other players are no obstacle.
pub fn step(size: Size, cell: impl Fn(Pos) -> u8, from: Pos, dir: Dir, has_gold: bool) -> Step {
    let Some(to) = size.neighbour(from, dir) else {
        return if has_gold { Step::Escaped } else { Step::Blocked };
    };
    match cell(to) {
        bits if bits & G_WALL != 0 => Step::Blocked,
        bits if bits & G_GOLD != 0 => Step::Found(to, Gold::Real),
        bits if bits & G_FOOL != 0 => Step::Found(to, Gold::Fools),
        _ => Step::Walked(to),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cell::G_ANYP;

    const HERE: Pos = Pos::new(0, 0);
    const THERE: Pos = Pos::new(1, 0);

    fn onto(bits: u8) -> Step {
        step(Size::new(2, 1), |_| bits, HERE, Dir::Right, false)
    }

    #[test]
    fn walls_block_and_players_do_not() {
        assert_eq!(onto(G_WALL), Step::Blocked);
        assert_eq!(onto(0), Step::Walked(THERE));
        assert_eq!(onto(G_ANYP), Step::Walked(THERE));
    }

    #[test]
    fn gold_is_told_apart_by_stepping_on_it() {
        assert_eq!(onto(G_GOLD), Step::Found(THERE, Gold::Real));
        assert_eq!(onto(G_FOOL), Step::Found(THERE, Gold::Fools));
    }

    #[test]
    fn only_the_real_gold_opens_the_edge() {
        for dir in Dir::ALL {
            assert_eq!(step(Size::new(1, 1), |_| 0, HERE, dir, false), Step::Blocked);
            assert_eq!(step(Size::new(1, 1), |_| 0, HERE, dir, true), Step::Escaped);
        }
    }
}
