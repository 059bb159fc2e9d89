//! Simulated contests on the real schedule, between bots whose true ratings are known.

use std::time::Duration;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::*;
use crate::mazearena::outcome::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scoring {
    /// As in Gold Chase, where all the losers tie.
    OneWinner,
    /// As in Mazewar.
    Ranked,
    /// The worst case: the seed alone decides how well each bot does, in every game of its cycle.
    BySeed,
}
use Scoring::*;

#[derive(Debug)]
struct Contest {
    strengths: Vec<f64>,
    seats: usize,
    cycles: usize,
    scoring: Scoring,
}

impl Contest {
    /// Each bot finishes after a random time, so one beats another in the ratio of their strengths.
    fn rate(&self, seed: u64) -> Ratings {
        let entries = self.strengths.len();
        let games = (self.cycles * entries) as u32;
        let schedule = Schedule { entries, seats: self.seats, games, seed };
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(seed);
        let play = |game| {
            let heat = schedule.heat(game);
            let score = |entry: usize| {
                let luck: f64 = match self.scoring {
                    BySeed => Xoshiro256PlusPlus::seed_from_u64(heat.seed ^ entry as u64).random(),
                    _ => dice.random(),
                };
                (entry, Some((1e7 * luck.ln() / self.strengths[entry]) as i32))
            };
            let scores = heat.entries.iter().copied().map(score).collect();
            let mut outcome = Outcome { scores, time: Duration::ZERO };
            if self.scoring == OneWinner {
                let winner = outcome.winner();
                for (entry, score) in &mut outcome.scores {
                    *score = Some((Some(*entry) == winner).into());
                }
            }
            (game, outcome)
        };
        Ratings::new(&(0..games).map(play).collect(), &schedule)
    }

    fn truth(&self, entry: usize) -> f64 {
        let own = self.strengths[entry];
        let chances: f64 = self.strengths.iter().map(|rival| own / (own + rival)).sum();
        100.0 * (chances - 0.5) / (self.strengths.len() - 1) as f64
    }

    /// The mean of a measure over as many contests as take about a second.
    fn mean(&self, measure: impl Fn(&Ratings) -> f64) -> f64 {
        let contests = (1200 / self.strengths.len() as u64).min(400);
        (0..contests).map(|seed| measure(&self.rate(seed))).sum::<f64>() / contests as f64
    }
}

/// From the weakest to one that is 20 times as strong.
fn ladder(bots: usize) -> Vec<f64> {
    (0..bots).map(|bot| 20_f64.powf(bot as f64 / (bots - 1) as f64)).collect()
}

#[test]
fn an_interval_covers_the_truth_in_nine_contests_of_ten() {
    for (strengths, seats, cycles, scoring) in [
        (vec![3.0, 2.0], 2, 50, OneWinner),
        (vec![4.0, 1.0], 2, 5, OneWinner),
        (vec![50.0, 1.0], 2, 50, OneWinner),
        (vec![3.0, 1.0], 2, 50, BySeed),
        (vec![130.0, 1.0, 1.0, 1.0, 1.0], 5, 20, OneWinner),
        (ladder(5), 5, 20, OneWinner),
        (ladder(5), 5, 20, BySeed),
        (ladder(16), 5, 20, OneWinner),
        (ladder(16), 8, 13, Ranked),
        (ladder(16), 8, 13, BySeed),
        (ladder(24), 24, 3, Ranked),
    ] {
        let (bots, contest) = (strengths.len(), Contest { strengths, seats, cycles, scoring });
        let coverage = contest.mean(|ratings| {
            let miss = |bot| (ratings.rating(bot) - contest.truth(bot)).abs();
            (0..bots).filter(|&bot| miss(bot) <= ratings.uncertainty(bot)).count() as f64
                / bots as f64
        });
        assert!(coverage >= 0.9, "{coverage} in {contest:?}");
    }
}

#[test]
fn identical_bots_are_told_apart_in_at_most_one_contest_of_twenty() {
    for (bots, seats, cycles, scoring) in [
        (2, 2, 5, OneWinner),
        (2, 2, 200, OneWinner),
        (2, 2, 50, BySeed),
        (5, 5, 4, OneWinner),
        (5, 5, 20, OneWinner),
        (5, 5, 20, BySeed),
        (16, 2, 5, OneWinner),
        (16, 8, 13, BySeed),
        (24, 24, 3, Ranked),
        (24, 24, 3, BySeed),
        (60, 5, 4, OneWinner),
        (60, 5, 20, OneWinner),
        (60, 8, 13, Ranked),
        (60, 60, 2, Ranked),
    ] {
        let contest = Contest { strengths: vec![1.0; bots], seats, cycles, scoring };
        let false_calls = contest.mean(|ratings| {
            let leads = |one| (0..bots).any(|other| ratings.is_clearly_ahead(one, other));
            (0..bots).any(leads).into()
        });
        assert!(false_calls <= 0.05, "{false_calls} in {contest:?}");
    }
}

fn calls(strengths: &[f64], seats: usize, cycles: usize, scoring: Scoring) -> f64 {
    let contest = Contest { strengths: strengths.into(), seats, cycles, scoring };
    contest.mean(|ratings| ratings.is_clearly_ahead(0, 1).into())
}

#[test]
fn a_lead_of_three_wins_to_two_is_called_in_most_contests_of_400_games() {
    assert!(calls(&[3.0, 2.0], 2, 200, OneWinner) > 0.9);
    assert!(calls(&[3.0, 2.0], 2, 200, BySeed) > 0.5);
    assert!(calls(&[3.0, 2.0, 2.0, 2.0, 2.0], 5, 80, Ranked) > 0.5);
    assert!(calls(&[3.0, 2.0], 2, 10, OneWinner) < 0.2);
}

#[test]
fn a_wide_lead_is_called_in_few_games_and_over_a_bot_that_never_wins() {
    assert!(calls(&[1e3, 1.0, 1.0, 1.0, 1.0], 5, 20, OneWinner) > 0.95);
    assert!(calls(&[4.0, 0.1, 96.0], 3, 333, OneWinner) > 0.95);
    assert!(calls(&[5.0, 1.0].repeat(12), 24, 3, Ranked) > 0.9);
}

#[test]
fn a_rating_is_the_same_with_2_seats_and_with_64() {
    for (seats, cycles, scoring) in [(2, 400, Ranked), (5, 400, OneWinner), (64, 8, Ranked)] {
        let contest = Contest { strengths: ladder(64), seats, cycles, scoring };
        let ratings = contest.rate(1);
        for bot in [0, 20, 40, 63] {
            assert!((ratings.rating(bot) - contest.truth(bot)).abs() < 5.0, "{seats} seats");
        }
    }
}

#[test]
fn one_seed_or_none_decides_nothing() {
    for cycles in [0, 1] {
        let ratings = Contest { strengths: ladder(8), seats: 8, cycles, scoring: Ranked }.rate(1);
        assert!(!ratings.is_clearly_ahead(7, 0) && ratings.uncertainty(7) >= 50.0);
    }
}
