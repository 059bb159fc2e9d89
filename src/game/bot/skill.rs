//! What sets the strengths apart. A weaker bot runs a little slower, reacts later and errs more.

use std::time::Duration;

use crate::strength::Strength;

#[derive(Clone, Copy)]
pub struct Skill {
    /// The time between its steps.
    pub pace: Duration,
    /// How many steps it takes to notice a find or a steal, or that the carrier has turned.
    pub reaction: u32,
    /// The chance that it runs past a turn, and has to stop and go back.
    pub clumsiness: f64,
    /// It goes for the gold that looks nearest, without regard to the walls in between.
    pub ignores_walls: bool,
    /// It heads the carrier off, and does not just run after them.
    pub cuts_off: bool,
    /// It plans a tour of the gold, chooses its exit, and times its steals.
    pub is_expert: bool,
}

impl Skill {
    pub fn of(strength: Strength) -> Self {
        let (pace_ms, reaction, clumsiness) = match strength {
            Strength::Easy => (160, 8, 0.35),
            Strength::Medium => (150, 4, 0.2),
            Strength::Hard => (122, 2, 0.15),
            Strength::Expert => (100, 0, 0.0),
        };
        Self {
            pace: Duration::from_millis(pace_ms),
            reaction,
            clumsiness,
            ignores_walls: strength == Strength::Easy,
            cuts_off: strength != Strength::Easy,
            is_expert: strength == Strength::Expert,
        }
    }
}
