//! Whole rounds on the simulated driver, played by bots and by a model of a person.

mod balance;
mod figures;
mod person;
mod simple;

use super::*;
use crate::game::rules::{Effect, Score};

const MAPS: [&str; 3] = ["mine", "castle", "caverns"];

/// For any test that sets a scene.
impl MemoryGame {
    pub fn apply(&self, effect: Effect) {
        self.writer(self.now).apply(&effect);
    }

    pub fn change_score(&self, slot: usize, change: impl FnOnce(&mut Score)) {
        let mut score = self.person(slot).unwrap().score;
        score.match_number = self.round().match_number;
        change(&mut score);
        self.apply(Effect::Score(slot, score));
    }

    /// When the countdown and the top speed allow this player's next step.
    pub fn movable_at(&self, id: PersonId) -> Option<Time> {
        Some(self.now + self.delay(self.seat_of(id)?, self.now)?)
    }

    pub fn upkeep_due(&self) -> Option<Time> {
        upkeep_due(self, self.now)
    }
}

fn seated<'a>(
    level: &Level,
    format: Format,
    seed: u64,
    agents: impl IntoIterator<Item = &'a mut dyn Agent>,
) -> Simulation<'a> {
    Simulation::new(level, format, seed, agents.into_iter().map(|it| (Kind::Program, None, it)))
        .unwrap()
}

fn play_out(mut round: Simulation) -> Option<Seat> {
    while round.advance().is_some() {}
    round.winner()
}
