//! What sets one strength of robot apart from another. All of them reason in the same way.

use std::time::Duration;

use crate::strength::Strength;

#[derive(Clone, Copy, Debug)]
pub struct Skill {
    /// The time between two of its key presses.
    pub interval: Duration,
    /// About how long it hesitates when a rat or a missile comes into view.
    pub reaction: Duration,
    /// The chance that it peeks before it steps into a junction.
    pub caution: f64,
    /// The chance, in each turn, that it heeds the missiles which it has seen.
    pub attention: f64,
    /// The chance that it presses a wrong key.
    pub clumsiness: f64,
    /// Whether it allows for shots that have yet to be fired, and for those fired out of its sight.
    /// Such a robot can also dodge while it hesitates.
    pub anticipates: bool,
}

impl Skill {
    /// `tests/opponents` measures these against a model of a person, and against simple programs.
    pub fn of(strength: Strength) -> Self {
        let (interval_ms, reaction_ms, caution, attention, clumsiness) = match strength {
            Strength::Easy => (200, 1300, 0.1, 0.3, 0.08),
            Strength::Medium => (200, 1100, 0.55, 0.6, 0.02),
            Strength::Hard => (100, 1100, 1.0, 0.7, 0.0),
            Strength::Expert => (100, 0, 1.0, 1.0, 0.0),
        };
        Self {
            interval: Duration::from_millis(interval_ms),
            reaction: Duration::from_millis(reaction_ms),
            caution,
            attention,
            clumsiness,
            anticipates: strength >= Strength::Hard,
        }
    }
}
