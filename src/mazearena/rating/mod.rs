//! Ratings: how often a bot finishes ahead of a rival, in percent, averaged over all its rivals.
//!
//! Each game is split into the pairs of players that did not tie, and a Bradley-Terry model is
//! fitted to them. That allows for whom a bot happened to meet, and does not depend on the number
//! of seats. The pairs of one game are not independent, and nor are the games of one cycle, which
//! share a seed. So the variance is measured from whole games (the sandwich estimator), and is
//! widened by the design effect of the cycles.

mod matrix;
#[cfg(test)]
mod tests;

use matrix::{Matrix, laplacian, sandwich, solve, square};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{outcome::Outcomes, schedule::Schedule};

/// The chance that an interval misses the true rating.
const INTERVAL_RISK: f64 = 0.05;
/// The chance that any equal bots in a table are told apart, shared among its pairs (Bonferroni).
/// It leaves room below one in 20 for the error of the approximation.
const FALSE_CALL_RISK: f64 = 0.03;
/// Newton's method has converged when no log strength moves further than this.
const TOLERANCE: f64 = 1e-6;
const MAX_ITERATIONS: usize = 50;

pub struct Ratings {
    percents: Vec<f64>,
    standard_errors: Vec<f64>,
    log_strengths: Vec<f64>,
    /// Of the log strengths.
    covariance: Matrix,
    /// How many standard errors make a 95% interval, and a clear lead. `None` if fewer than two
    /// seeds were played, which says nothing about other seeds.
    critical_values: Option<[f64; 2]>,
}

impl Ratings {
    pub fn new(outcomes: &Outcomes, schedule: &Schedule) -> Self {
        let (size, fit) = (schedule.entries, Fit::new(outcomes, schedule));
        let rivals = (size - 1) as f64;
        // `chances` has a half for a bot against itself.
        let percent = |chances: &Vec<f64>| 100.0 * (chances.iter().sum::<f64>() - 0.5) / rivals;
        let (scatter, design_effect) = fit.scatter(outcomes, schedule);
        let inverse = solve(fit.information(), square(size, |row, column| (row == column).into()));
        let covariance = sandwich(&inverse, &scatter);
        let gradients = laplacian(size, |one, other| 100.0 * fit.slope(one, other) / rivals);
        let of_percents = sandwich(&gradients, &covariance);

        let games_each = (outcomes.len() * schedule.seats) as f64 / size as f64;
        let freedom = games_each / design_effect - 1.0;
        let risks = [INTERVAL_RISK, FALSE_CALL_RISK / (size as f64 * rivals / 2.0)];
        let distribution = StudentsT::new(0.0, 1.0, freedom).ok();
        Self {
            percents: fit.chances.iter().map(percent).collect(),
            standard_errors: (0..size).map(|entry| of_percents[entry][entry].sqrt()).collect(),
            log_strengths: fit.log_strengths,
            covariance,
            critical_values: distribution
                .filter(|_| outcomes.len() > size && freedom >= 1.0)
                .map(|it| risks.map(|risk| it.inverse_cdf(1.0 - risk / 2.0))),
        }
    }

    pub fn rating(&self, entry: usize) -> f64 {
        self.percents[entry]
    }

    /// Half the width of the 95% interval, and at most what takes in the whole scale.
    pub fn uncertainty(&self, entry: usize) -> f64 {
        let whole_scale = self.percents[entry].max(100.0 - self.percents[entry]);
        let error = self.standard_errors[entry];
        self.critical_values.map_or(whole_scale, |[factor, _]| whole_scale.min(factor * error))
    }

    /// A score test, as behind Wilson's interval. Dividing the lead itself by its standard error
    /// would fail to call 100 wins against none, since a wide lead has a wide error.
    pub fn is_clearly_ahead(&self, one: usize, other: usize) -> bool {
        let Self { log_strengths, covariance, .. } = self;
        let variance =
            covariance[one][one] + covariance[other][other] - 2.0 * covariance[one][other];
        let lead = log_strengths[one] - log_strengths[other];
        let statistic = 2.0 * (lead / 2.0).sinh() / variance.sqrt();
        self.critical_values.is_some_and(|[_, needed]| statistic > needed)
    }
}

struct Fit {
    /// How often each entry finished ahead of each other one, with the prior.
    wins: Matrix,
    log_strengths: Vec<f64>,
    /// The fitted chance that each entry finishes ahead of each other one, if they do not tie.
    chances: Matrix,
    /// Each entry is given one imaginary game ahead of all its rivals, and one behind them, so
    /// that a perfect record is not taken for certainty. This is what each pair in them weighs.
    prior: f64,
}

impl Fit {
    /// Finds the most likely log strengths, by Newton's method.
    fn new(outcomes: &Outcomes, schedule: &Schedule) -> Self {
        let size = schedule.entries;
        let prior = (schedule.seats - 1) as f64 / (size - 1) as f64;
        let mut wins = square(size, |_, _| prior);
        for (ahead, behind) in outcomes.values().flat_map(|it| it.decided_pairs()) {
            wins[ahead][behind] += 1.0;
        }
        let chances = square(size, |_, _| 0.5);
        let mut fit = Self { wins, log_strengths: vec![0.0; size], chances, prior };
        for _ in 0..MAX_ITERATIONS {
            let surplus = |one: usize, other: usize| {
                fit.wins[one][other] - fit.meetings(one, other) * fit.chances[one][other]
            };
            let gradient = |one| vec![(0..size).map(|other| surplus(one, other)).sum()];
            let steps = solve(fit.information(), (0..size).map(gradient).collect()).concat();
            let strengths = &mut fit.log_strengths;
            strengths.iter_mut().zip(&steps).for_each(|(strength, step)| *strength += step);
            fit.chances =
                square(size, |one, other| 1.0 / (1.0 + (strengths[other] - strengths[one]).exp()));
            if steps.iter().all(|step| step.abs() < TOLERANCE) {
                break;
            }
        }
        fit
    }

    fn meetings(&self, one: usize, other: usize) -> f64 {
        self.wins[one][other] + self.wins[other][one]
    }

    /// How fast a chance changes with a log strength.
    fn slope(&self, one: usize, other: usize) -> f64 {
        self.chances[one][other] * self.chances[other][one]
    }

    /// Fisher's information. Only differences of strength matter, which leaves it singular. Adding
    /// one to every cell pins the strengths' sum.
    fn information(&self) -> Matrix {
        let weight = |one, other| self.meetings(one, other) * self.slope(one, other);
        let mut matrix = laplacian(self.wins.len(), weight);
        matrix.iter_mut().flatten().for_each(|cell| *cell += 1.0);
        matrix
    }

    /// The covariance of the residuals: by how many pairs each entry beat the fit in a game. With
    /// it comes the design effect, which is how many games of a cycle are worth one independent game.
    fn scatter(&self, outcomes: &Outcomes, schedule: &Schedule) -> (Matrix, f64) {
        let size = schedule.entries;
        let mut scatter = self.prior_scatter();
        let mut by_cycle = Vec::from_iter((0..size).map(|entry| scatter[entry][entry]));
        let games = Vec::from_iter(outcomes);
        let cycles = Vec::from_iter(
            games.chunk_by(|one, other| schedule.cycle(*one.0) == schedule.cycle(*other.0)),
        );
        let bessel = 1.0 + 1.0 / (cycles.len().max(2) - 1) as f64;
        for cycle in cycles {
            let mut totals = vec![0.0_f64; size];
            for (_, outcome) in cycle {
                let mut residuals = vec![0.0; size];
                for (ahead, behind) in outcome.decided_pairs() {
                    residuals[ahead] += self.chances[behind][ahead];
                    residuals[behind] -= self.chances[behind][ahead];
                }
                for &(one, _) in &outcome.scores {
                    totals[one] += residuals[one];
                    for &(other, _) in &outcome.scores {
                        scatter[one][other] += residuals[one] * residuals[other];
                    }
                }
            }
            by_cycle.iter_mut().zip(totals).for_each(|(sum, total)| *sum += bessel * total.powi(2));
        }

        // A few cycles can hide an entry's own effect by luck, so it has at least the contest's.
        let by_game = |entry: usize| scatter[entry][entry];
        let pooled = (by_cycle.iter().sum::<f64>() / (0..size).map(by_game).sum::<f64>()).max(1.0);
        let effect = |entry: usize| (by_cycle[entry] / by_game(entry)).max(pooled);
        (
            square(size, |one, other| scatter[one][other] * (effect(one) * effect(other)).sqrt()),
            pooled,
        )
    }

    /// The same for the imaginary games, in each of which all of an entry's pairs go one way.
    fn prior_scatter(&self) -> Matrix {
        let size = self.wins.len();
        let weight = |one: usize, other: usize| {
            self.chances[one][other].powi(2) + self.chances[other][one].powi(2)
        };
        let pairs_in_a_game = self.prior * (size - 1) as f64;
        laplacian(size, |one, other| self.prior * pairs_in_a_game * weight(one, other))
    }
}
