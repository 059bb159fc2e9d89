//! From the games' outcomes to a table with ratings.

use std::{collections::BTreeMap, fmt, time::Duration};

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};
use serde::Serialize;
use skillratings::{
    MultiTeamOutcome,
    weng_lin::{WengLinConfig, WengLinRating, weng_lin_multi_team},
};

use super::entry::Entry;
use crate::{term, ui::frame::fit};

/// Weng-Lin weighs late games most, but a bot is the same in every game. So the ratings are averaged
/// over shuffled orders: as many as make this many games in all, and no more than the maximum.
const GAMES_TO_RATE: usize = 200_000;
const MAX_ORDERS: usize = 200;
/// The standard deviations that decide a sign test. It is strict, since a table has many pairs.
const DECISIVE_LEAD: f64 = 3.0;

pub struct Outcome {
    /// The index of each entry that played, and its score unless it forfeited.
    pub scores: Vec<(usize, Option<i32>)>,
    /// How long it would have taken live.
    pub time: Duration,
}

impl Outcome {
    /// A tie for the best score has none.
    pub fn winner(&self) -> Option<usize> {
        let best = self.scores.iter().filter_map(|&(_, score)| score).max()?;
        let mut leaders = self.scores.iter().filter(|&&(_, score)| score == Some(best));
        leaders.next().filter(|_| leaders.next().is_none()).map(|&(entry, _)| entry)
    }

    fn update(&self, ratings: &mut [WengLinRating]) {
        // A forfeit is `None`, which is less than any score.
        let rank = |score| self.scores.iter().filter(|&&(_, other)| other > score).count();
        let teams = self
            .scores
            .iter()
            .map(|&(entry, score)| (&ratings[entry..=entry], MultiTeamOutcome::new(rank(score))));
        let rated = weng_lin_multi_team(&Vec::from_iter(teams), &WengLinConfig::new());
        for (&(entry, _), team) in self.scores.iter().zip(rated) {
            ratings[entry] = team[0];
        }
    }
}

/// The outcomes by game, so that the order in which they finished makes no difference.
#[derive(Default)]
pub struct Results(BTreeMap<u32, Outcome>);

/// It prints as a table, and is what `--json` prints.
#[derive(Serialize)]
pub struct Standings<'contest> {
    /// Best first.
    standings: Vec<Standing<'contest>>,
    games: usize,
    seconds_of_play: u64,
    seed: u64,
}

#[derive(Default, Serialize)]
struct Standing<'contest> {
    name: &'contest str,
    games: u32,
    wins: u32,
    forfeits: u32,
    rating: f64,
    uncertainty: f64,
    too_close_to: Vec<&'contest str>,
}

impl Results {
    pub fn add(&mut self, game: u32, outcome: Outcome) {
        self.0.insert(game, outcome);
    }

    pub fn standings<'contest>(
        &self,
        entries: &'contest [Entry],
        seed: u64,
    ) -> Standings<'contest> {
        let hundredths = |number: f64| (number * 100.0).round() / 100.0;
        let row = |(entry, rated): (&'contest Entry, WengLinRating)| Standing {
            name: entry.name.as_str(),
            rating: hundredths(rated.rating),
            uncertainty: hundredths(rated.uncertainty),
            ..Standing::default()
        };
        let mut rows: Vec<_> = entries.iter().zip(self.ratings(entries.len())).map(row).collect();
        for outcome in self.0.values() {
            for &(entry, score) in &outcome.scores {
                rows[entry].games += 1;
                rows[entry].wins += u32::from(outcome.winner() == Some(entry));
                rows[entry].forfeits += u32::from(score.is_none());
            }
        }
        let beaten = self.times_beaten(entries.len());
        for one in 0..rows.len() {
            let is_close = |&other: &usize| {
                one != other
                    && rows[one].overlaps(&rows[other])
                    && !is_decisive(beaten[one][other], beaten[other][one])
            };
            let close = (0..rows.len()).filter(is_close);
            rows[one].too_close_to = close.map(|other| rows[other].name).collect();
        }
        rows.sort_by(|one, other| {
            other.rating.total_cmp(&one.rating).then(other.wins.cmp(&one.wins))
        });
        let seconds_of_play = self.0.values().map(|it| it.time).sum::<Duration>().as_secs();
        Standings { standings: rows, games: self.0.len(), seconds_of_play, seed }
    }

    /// For each entry, in how many games it outscored each other one.
    fn times_beaten(&self, entries: usize) -> Vec<Vec<u32>> {
        let mut beaten = vec![vec![0; entries]; entries];
        for Outcome { scores, .. } in self.0.values() {
            for &(one, score) in scores {
                for &(other, other_score) in scores {
                    beaten[one][other] += u32::from(score > other_score);
                }
            }
        }
        beaten
    }

    fn ratings(&self, entries: usize) -> Vec<WengLinRating> {
        let mut outcomes: Vec<_> = self.0.values().collect();
        let orders = (GAMES_TO_RATE / outcomes.len().max(1)).clamp(1, MAX_ORDERS);
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut means = vec![WengLinRating { rating: 0.0, uncertainty: 0.0 }; entries];
        for _ in 0..orders {
            outcomes.shuffle(&mut dice);
            let mut ratings = vec![WengLinRating::new(); entries];
            outcomes.iter().for_each(|outcome| outcome.update(&mut ratings));
            for (mean, rated) in means.iter_mut().zip(ratings) {
                mean.rating += rated.rating / orders as f64;
                mean.uncertainty += rated.uncertainty / orders as f64;
            }
        }
        means
    }
}

/// A sign test. Ratings alone blur two bots that mostly lose together to a third.
fn is_decisive(wins: u32, losses: u32) -> bool {
    f64::from(wins.abs_diff(losses)) > DECISIVE_LEAD * f64::from(wins + losses).sqrt()
}

impl Standing<'_> {
    fn overlaps(&self, other: &Self) -> bool {
        (self.rating - other.rating).abs() <= self.uncertainty + other.uncertainty
    }
}

impl fmt::Display for Standings<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let columns = self.standings.iter().map(|row| term::width(row.name)).fold(4, usize::max);
        writeln!(out, "     {}    games     wins  forfeits  rating", fit("name", columns))?;
        for (index, row) in self.standings.iter().enumerate() {
            let Standing { games, wins, forfeits, rating, uncertainty, .. } = row;
            write!(out, "{:>3}  {}  {games:>7}  {wins:>7}", index + 1, fit(row.name, columns))?;
            write!(out, "  {forfeits:>8}  {rating:>6.1} +- {uncertainty:.1}")?;
            match self.standings.get(index + 1).filter(|next| row.too_close_to.contains(&next.name))
            {
                Some(next) => writeln!(out, "  too close to call against {}", next.name)?,
                None => writeln!(out)?,
            }
        }
        let plural = if self.games == 1 { "" } else { "s" };
        writeln!(out, "{} game{plural}, with --seed {}", self.games, self.seed)
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::mazearena::entry::Bot;

    fn entries(count: usize) -> Vec<Entry> {
        let name = |index| format!("bot{index}").parse().unwrap();
        (0..count).map(|index| Entry { name: name(index), bot: Bot::BuiltIn("") }).collect()
    }

    /// Each game has one winner, drawn by these weights.
    fn play(weights: &[u32], games: u32, seed: u64) -> Results {
        let (mut results, mut dice) = (Results::default(), Xoshiro256PlusPlus::seed_from_u64(seed));
        let entries = Vec::from_iter(0..weights.len());
        for game in 0..games {
            let winner = entries.choose_weighted(&mut dice, |&it| weights[it]).unwrap();
            let scores = entries.iter().map(|it| (*it, Some((it == winner).into()))).collect();
            results.add(game, Outcome { scores, time: Duration::ZERO });
        }
        results
    }

    #[test]
    fn a_tie_has_no_winner_and_a_forfeit_loses_to_any_score() {
        let winner = |scores: &[Option<i32>]| {
            Outcome { scores: scores.iter().copied().enumerate().collect(), time: Duration::ZERO }
                .winner()
        };
        assert_eq!(winner(&[None, Some(-9)]), Some(1));
        assert_eq!(winner(&[Some(3), Some(3), Some(0)]), None);
        assert_eq!(winner(&[None, None]), None);
    }

    #[test]
    fn clear_differences_are_called_in_the_order_of_wins() {
        let entries = entries(3);
        let rows = play(&[1, 6, 3], 300, 1).standings(&entries, 0).standings;
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.name)), ["bot1", "bot2", "bot0"]);
        assert!(rows.iter().all(|row| row.games == 300 && row.too_close_to.is_empty()));
        assert_eq!(rows.iter().map(|row| row.wins).sum::<u32>(), 300);
    }

    #[test]
    fn a_lead_of_three_to_two_is_called_after_enough_games() {
        let entries = entries(2);
        let is_called = |games| {
            play(&[3, 2], games, 1).standings(&entries, 0).standings[0].too_close_to.is_empty()
        };
        assert_eq!([20, 1000].map(is_called), [false, true]);
    }

    #[test]
    fn a_bot_that_seldom_wins_is_told_from_one_that_never_does() {
        let entries = entries(3);
        let rows = play(&[0, 4, 96], 1000, 1).standings(&entries, 0).standings;
        assert!(rows[1].name == "bot1" && rows[1].overlaps(&rows[2]));
        assert!(rows[1].too_close_to.is_empty());
    }

    #[test]
    fn equal_bots_are_seldom_told_apart() {
        let entries = entries(2);
        let is_called = |&seed: &u64| {
            play(&[1, 1], 30, seed).standings(&entries, 0).standings[0].too_close_to.is_empty()
        };
        assert!((0..60).filter(is_called).count() <= 3);
    }
}
