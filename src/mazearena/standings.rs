//! From the games' outcomes to each entry's row. These are the fields of `--json`.

use std::{cmp::Ordering, collections::BTreeSet, time::Duration};

use serde::Serialize;

use super::{
    admission::LeftOut,
    entry::Entry,
    outcome::{Outcome, Outcomes},
    rating::Ratings,
    schedule::Schedule,
};

#[derive(Serialize)]
pub struct Standings<'contest> {
    /// Best first.
    pub standings: Vec<Standing<'contest>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versus: Option<Versus<'contest>>,
    pub games: usize,
    seconds_of_play: u64,
    pub seed: u64,
}

#[derive(Default, Serialize)]
pub struct Standing<'contest> {
    pub name: &'contest str,
    pub games: u32,
    pub wins: u32,
    pub forfeits: u32,
    pub rating: f64,
    pub uncertainty: f64,
    /// Everybody in a tier is clearly ahead of everybody in the tiers after it.
    pub tier: usize,
    /// The places that it could have, given who is clearly ahead of it and behind it.
    pub best_place: usize,
    pub worst_place: usize,
    too_close_to: Vec<&'contest str>,
}

/// One entry's record against each rival, in the games that they shared.
#[derive(Serialize)]
pub struct Versus<'contest> {
    pub name: &'contest str,
    /// From the rival that it does worst against.
    pub rivals: Vec<HeadToHead<'contest>>,
}

#[derive(Default, Serialize)]
pub struct HeadToHead<'contest> {
    pub name: &'contest str,
    pub ahead: u32,
    pub tied: u32,
    pub behind: u32,
}

impl<'contest> Versus<'contest> {
    pub fn new(outcomes: &Outcomes, entries: &'contest [Entry], subject: usize) -> Self {
        let blank =
            |entry: &'contest Entry| HeadToHead { name: &entry.name, ..HeadToHead::default() };
        let mut rivals = Vec::from_iter(entries.iter().map(blank));
        for Outcome { scores, .. } in outcomes.values() {
            let Some((_, own)) = scores.iter().find(|(entry, _)| *entry == subject) else {
                continue;
            };
            for (rival, score) in scores {
                match own.cmp(score) {
                    Ordering::Greater => rivals[*rival].ahead += 1,
                    Ordering::Equal => rivals[*rival].tied += 1,
                    Ordering::Less => rivals[*rival].behind += 1,
                }
            }
        }
        let name = rivals.remove(subject).name;
        rivals.sort_by_key(|it| i64::from(it.ahead) - i64::from(it.behind));
        Self { name, rivals }
    }
}

impl<'contest> Standings<'contest> {
    /// An entry that has played no game joins those that were left out, since it has no rating.
    pub fn new(
        mut outcomes: Outcomes,
        entries: &'contest [Entry],
        schedule: &Schedule,
        mut left_out: Vec<LeftOut>,
    ) -> Self {
        let played = outcomes.values().flat_map(|it| &it.scores).map(|&(entry, _)| entry);
        let played = Vec::from_iter(BTreeSet::from_iter(played));
        for absent in (0..entries.len()).filter(|entry| !played.contains(entry)) {
            let (name, reason) = (entries[absent].name.clone(), "it played no game".into());
            left_out.push(LeftOut { name, reason, output: String::new() });
        }
        // From here on, only those who played are numbered.
        for (entry, _) in outcomes.values_mut().flat_map(|it| &mut it.scores) {
            *entry = played.partition_point(|other| other < entry);
        }
        let entries = Vec::from_iter(played.iter().map(|&entry| &entries[entry]));
        let ratings =
            Ratings::new(&outcomes, &Schedule { entries: entries.len().max(2), ..*schedule });
        let hundredths = |number: f64| (number * 100.0).round() / 100.0;
        let everybody = || 0..entries.len();
        let row = |one: usize| {
            let is_ahead = |&other: &usize| ratings.is_clearly_ahead(other, one);
            let is_behind = |&other: &usize| ratings.is_clearly_ahead(one, other);
            let close = everybody().filter(|it| *it != one && !is_ahead(it) && !is_behind(it));
            Standing {
                name: entries[one].name.as_str(),
                rating: hundredths(ratings.rating(one)),
                uncertainty: hundredths(ratings.uncertainty(one)),
                best_place: 1 + everybody().filter(is_ahead).count(),
                worst_place: entries.len() - everybody().filter(is_behind).count(),
                too_close_to: close.map(|other| entries[other].name.as_str()).collect(),
                ..Standing::default()
            }
        };
        let mut rows = Vec::from_iter(everybody().map(row));
        for outcome in outcomes.values() {
            let winner = outcome.winner();
            for &(entry, score) in &outcome.scores {
                rows[entry].games += 1;
                rows[entry].wins += u32::from(winner == Some(entry));
                rows[entry].forfeits += u32::from(score.is_none());
            }
        }
        rows.sort_by(|one, other| {
            other.rating.total_cmp(&one.rating).then(other.wins.cmp(&one.wins))
        });
        assign_tiers(&mut rows);
        let seconds_of_play = outcomes.values().map(|it| it.time).sum::<Duration>().as_secs();
        let (games, seed) = (outcomes.len(), schedule.seed);
        Self { standings: rows, left_out, versus: None, games, seconds_of_play, seed }
    }
}

/// A new tier starts only where nobody above is too close to anybody below.
fn assign_tiers(rows: &mut [Standing]) {
    let (mut tier, mut last_row_of_tier) = (0, None);
    for index in 0..rows.len() {
        tier += usize::from(last_row_of_tier < Some(index));
        rows[index].tier = tier;
        let last_close = rows.iter().rposition(|it| rows[index].too_close_to.contains(&it.name));
        last_row_of_tier = last_row_of_tier.max(last_close);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tier_never_parts_two_bots_that_are_too_close_to_call() {
        let close = [("a", ""), ("b", "d"), ("c", ""), ("d", "b e"), ("e", "d"), ("f", "")];
        let mut rows = close.map(|(name, close)| Standing {
            name,
            too_close_to: close.split_whitespace().collect(),
            ..Standing::default()
        });
        assign_tiers(&mut rows);
        assert_eq!(rows.map(|row| row.tier), [1, 2, 2, 2, 2, 3]);
    }
}
