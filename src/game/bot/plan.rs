//! A walk that a bot has decided on.

use crate::grid::{Pos, Search};

/// A step may cost a search of this many cells on average. That is more than a map for one screen
/// has, so only on a very large one is a plan kept while the players move.
const CELLS_PER_STEP: usize = 20_000;

#[derive(Default)]
pub struct Plan {
    /// The goal is first, and the bot's own cell is last.
    path: Vec<Pos>,
    /// For how many more turns it is to be followed without a second thought.
    turns_left: usize,
}

impl Plan {
    /// From the source of the search.
    pub fn to(goal: Pos, from_here: &mut Search) -> Option<Self> {
        Some(Self::along(from_here.path(goal)?).costing(from_here.visited()))
    }

    /// `path` runs from the goal back to the bot.
    pub fn along(path: Vec<Pos>) -> Self {
        Self { path, turns_left: 1 }
    }

    /// Adds to the cells that were searched to make it.
    pub fn costing(self, cells: usize) -> Self {
        Self { turns_left: self.turns_left + cells / CELLS_PER_STEP, ..self }
    }

    pub fn goal(&self) -> Option<Pos> {
        self.path.first().copied()
    }

    pub fn starts_at(&self, here: Pos) -> bool {
        self.path.last() == Some(&here)
    }

    pub fn is_fresh(&self) -> bool {
        self.turns_left > 0
    }

    /// The next cell. At the goal there is none, and the bot stands still.
    pub fn advance(&mut self) -> Option<Pos> {
        self.turns_left = self.turns_left.saturating_sub(1);
        let &[.., next, _] = &self.path[..] else { return None };
        self.path.pop();
        Some(next)
    }
}
