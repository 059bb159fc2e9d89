//! A walk that a bot has decided on.

use crate::grid::{Pos, Search};

/// A step may cost a search of this many cells on average. That is more than a map for one screen
/// has, so only on a very large one is a plan kept while the players move.
const CELLS_PER_STEP: usize = 20_000;

#[derive(Default)]
pub struct Plan {
    /// The goal is first, and the bot's own cell is last.
    path: Vec<Pos>,
    /// For how many more turns it is followed before a new one is made.
    turns_left: u32,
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

    /// The more cells were searched to make it, the longer it is followed.
    pub fn costing(self, cells: usize) -> Self {
        self.kept_for((cells / CELLS_PER_STEP) as u32)
    }

    /// Adds to the turns for which it is followed.
    pub fn kept_for(self, turns: u32) -> Self {
        Self { turns_left: self.turns_left + turns, ..self }
    }

    pub fn goal(&self) -> Option<Pos> {
        self.path.first().copied()
    }

    /// Whether the bot is where the plan has it, with a step still to make.
    pub fn leads_on_from(&self, here: Pos) -> bool {
        matches!(self.path[..], [.., _, last] if last == here)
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
