//! Winning, rounds and matches, and where the gold is hidden.

use std::time::Duration;

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::{Effect, Event, Format, Player, RealGold, Round, Rules, Score, Time};
use crate::grid::Pos;

/// How long nobody can move at the start of a round.
pub const COUNTDOWN: Duration = Duration::from_secs(3);
/// How long a match's result shows, at the least.
pub const PODIUM: Duration = Duration::from_secs(5);
/// In a game without matches, those who wait get a turn after so many rounds.
const ROUNDS_PER_TURN: u32 = 3;

impl Rules<'_> {
    pub(super) fn start_game(&mut self) {
        let first = Round { number: 1, match_number: 1, ..Round::default() };
        if self.format().has_rounds() {
            self.start_round(first);
        } else {
            self.effect(Effect::Round(Round { starts_at: Some(Time::ZERO), ..first }));
            self.hide_gold(&[]);
        }
    }

    /// Follows a win. If a writer dies before the gold is hidden, the next one does this again.
    pub(super) fn start_next_round(&mut self) {
        let (round, first_to) = (self.state.round(), self.state.settings().first_to);
        let most = self.state.people().map(|it| it.score.wins_in(round.match_number)).max();
        let next = if first_to.is_some() && most >= first_to {
            let match_number = round.match_number.wrapping_add(1);
            Round { number: 1, match_number, podium_until: self.now + PODIUM, starts_at: None }
        } else if round.starts_at.is_none() {
            Round { number: 1, ..round }
        } else {
            // A round that has not started is the new one already, written by a writer who died.
            let number = round.number.saturating_add(self.state.has_started(self.now).into());
            Round { number, starts_at: Some(self.now + COUNTDOWN), ..round }
        };
        self.start_round(next);
    }

    /// Lists the player in this match's results. Having a seat before it starts does not do so.
    pub(super) fn take_part(&mut self, Player { person, .. }: Player) {
        let match_number = self.state.round().match_number;
        if self.format().has_rounds() && person.score.match_number != match_number {
            self.effect(Effect::Score(person.slot, person.score.in_match(match_number)));
        }
    }

    /// With rounds, the gold's being gone makes the next round due as upkeep.
    pub(super) fn win(&mut self, winner: Player) {
        self.effect(Effect::RealGold(RealGold::Gone));
        if !self.format().has_rounds() {
            return;
        }
        let first_to = self.state.settings().first_to;
        let Round { number, match_number, .. } = self.state.round();
        let wins = winner.person.score.wins_in(match_number).saturating_add(1);
        let ends_match = first_to.is_some_and(|target| wins >= target);
        let Score { rounds_won, matches_won, .. } = winner.person.score;
        let rounds_won = rounds_won.saturating_add(1);
        let matches_won = matches_won.saturating_add(ends_match.into());
        let score = Score { wins, match_number, rounds_won, matches_won };
        self.effect(Effect::Score(winner.person.slot, score));
        self.event(Event::Won { number: winner.seat, round: number, ends_match });

        let mut losers: Vec<_> = self.state.players().filter(|it| it.seat != winner.seat).collect();
        for &loser in losers.iter().filter(|it| it.person.is_present()) {
            self.take_part(loser);
        }
        // At the end of a match the last-placed make way, and otherwise those who have sat longest.
        losers.sort_by_key(|Player { person, .. }| {
            (ends_match.then(|| person.score.wins_in(match_number)), person.since)
        });
        if ends_match || first_to.is_none() && number % ROUNDS_PER_TURN == 0 {
            self.rotate(losers);
        }
    }

    fn start_round(&mut self, round: Round) {
        self.effect(Effect::Round(round));
        let players: Vec<_> = self.state.players().collect();
        let mut occupied: Vec<_> = players.iter().map(|player| player.pos).collect();
        // A chase ends with everybody in one place, from where they would all take one route.
        if self.format() == Format::Chase {
            occupied = self.field.grid.floor().sample(self.dice, players.len());
            occupied.shuffle(self.dice);
            for (player, &pos) in players.iter().zip(&occupied) {
                self.effect(Effect::Place(player.seat, Some(pos)));
            }
        }
        self.hide_gold(&occupied);
        self.event(Event::NewRound { round: round.number });
    }

    pub(super) fn hide_gold(&mut self, occupied: &[Pos]) {
        let grid = &self.field.grid;
        let (count, is_chase) = (self.state.settings().gold, self.format() == Format::Chase);
        let vacant = || grid.floor().filter(|pos| !occupied.contains(pos));
        let run = |pos| self.field.to_exit().get(pos).unwrap_or(0);
        let fair = vacant().filter(|&pos| !is_chase || self.field.fair_run().contains(&run(pos)));
        let mut spots = fair.sample(self.dice, count);
        if spots.len() < count {
            spots = vacant().sample(self.dice, count);
        }
        // If players cover the whole field, the gold lies under one of them.
        let real = spots.choose(self.dice).copied().or_else(|| grid.floor().next());
        spots.retain(|&spot| Some(spot) != real);
        self.effect(Effect::HideFoolsGold(spots));
        if let Some(spot) = real {
            self.effect(Effect::RealGold(RealGold::Lying(spot)));
        }
    }
}
