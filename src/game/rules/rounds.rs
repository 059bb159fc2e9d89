//! Winning, rounds and matches, and where the gold is hidden.

use std::time::Duration;

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::{Effect, Event, Format, Player, RealGold, Round, Rules, Score};
use crate::grid::Pos;

/// How long nobody can move at the start of a round.
pub(super) const COUNTDOWN: Duration = Duration::from_secs(3);
/// How long a match's result shows, before the next countdown.
pub(super) const PODIUM: Duration = Duration::from_secs(5);
/// How far from an exit a chase hides its gold, as a percentage of the square root of the number of
/// floor cells. The distance between players grows with that root too.
const FAIR_RUN_PERCENT: usize = 90;

impl Rules<'_> {
    pub(super) fn start_game(&mut self) {
        if self.format().has_rounds() {
            self.start_round(1, 0, COUNTDOWN);
        } else {
            self.effect(Effect::Round(Round { number: 1, ..Round::default() }));
            self.hide_gold(&[]);
        }
    }

    /// In a game with rounds, the real gold is gone only between the first effect of a win and
    /// the last. A writer who died in between left the next round to be started.
    pub(super) fn recover(&mut self) {
        self.event(Event::Missed);
        if self.format().has_rounds() && self.state.real_gold() == RealGold::Gone {
            let Round { number, match_number, .. } = self.state.round();
            self.start_round(number, match_number, COUNTDOWN);
        }
    }

    pub(super) fn win(&mut self, winner: Player) {
        self.effect(Effect::RealGold(RealGold::Gone));
        if !self.format().has_rounds() {
            return;
        }
        let Round { number, match_number, .. } = self.state.round();
        let wins = winner.score.wins_in(match_number).saturating_add(1);
        let ends_match = self.state.settings().first_to.is_some_and(|target| wins >= target);
        let matches_won = winner.score.matches_won.saturating_add(ends_match.into());
        self.effect(Effect::Score(winner.seat(), Score { wins, match_number, matches_won }));
        self.event(Event::Won { who: self.state.who(winner.seat()), round: number, ends_match });
        if ends_match {
            self.start_round(1, match_number.wrapping_add(1), PODIUM + COUNTDOWN);
        } else {
            self.start_round(number.saturating_add(1), match_number, COUNTDOWN);
        }
    }

    fn start_round(&mut self, number: u32, match_number: u32, delay: Duration) {
        self.effect(Effect::Round(Round { number, match_number, starts_at: self.now + delay }));
        let players: Vec<_> = self.state.players().collect();
        let mut occupied: Vec<_> = players.iter().map(|player| player.pos).collect();
        // A chase ends with everybody in one place, from where they would all take one route.
        if self.format() == Format::Chase {
            occupied = self.field.grid.floor().sample(self.dice, players.len());
            occupied.shuffle(self.dice);
            for (player, &pos) in players.iter().zip(&occupied) {
                self.effect(Effect::Place(player.seat(), Some(pos)));
            }
        }
        self.hide_gold(&occupied);
        self.event(Event::NewRound { round: number });
    }

    fn hide_gold(&mut self, occupied: &[Pos]) {
        let grid = &self.field.grid;
        let vacant = grid.floor().filter(|pos| !occupied.contains(pos));
        let count = self.state.settings().gold;
        let mut spots = match self.format() {
            Format::Chase => self.fair_cells(vacant.collect(), count).sample(self.dice, count),
            Format::Plain | Format::Rounds => vacant.sample(self.dice, count),
        };
        // If players cover the whole field, the gold lies under one of them.
        let real = spots.choose(self.dice).copied().or_else(|| grid.floor().next());
        spots.retain(|&spot| Some(spot) != real);
        self.effect(Effect::HideFoolsGold(spots));
        if let Some(spot) = real {
            self.effect(Effect::RealGold(RealGold::Lying(spot)));
        }
    }

    /// The third of the cells whose way out is nearest to a fair length, but at least `count` of
    /// them. From next to an exit no rival could catch the finder, and from the far end all would.
    fn fair_cells(&self, mut cells: Vec<Pos>, count: usize) -> impl Iterator<Item = Pos> + use<> {
        let to_exit = self.field.to_exit();
        let fair = (self.field.cells.isqrt() * FAIR_RUN_PERCENT / 100) as u32;
        cells.sort_by_key(|&pos| to_exit.get(pos).map(|steps| steps.abs_diff(fair)));
        cells.truncate(count.max(cells.len() / 3));
        cells.into_iter()
    }
}
