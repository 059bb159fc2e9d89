//! How each game ended.

use std::{collections::BTreeMap, time::Duration};

/// By the game's number, so that the order in which the games finished makes no difference.
pub type Outcomes = BTreeMap<u32, Outcome>;

pub struct Outcome {
    /// The index of the entry in each seat, and its score unless it forfeited.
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

    /// Each pair of entries in which the first finished ahead. A forfeit is behind any score.
    pub fn decided_pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.scores.iter().flat_map(|&(ahead, score)| {
            let behind = self.scores.iter().filter(move |&&(_, other)| other < score);
            behind.map(move |&(behind, _)| (ahead, behind))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(scores: &[Option<i32>]) -> Outcome {
        Outcome { scores: scores.iter().copied().enumerate().collect(), time: Duration::ZERO }
    }

    #[test]
    fn a_tie_has_no_winner_and_a_forfeit_loses_to_any_score() {
        assert_eq!(outcome(&[None, Some(-9)]).winner(), Some(1));
        assert_eq!(outcome(&[Some(3), Some(3), Some(0)]).winner(), None);
        assert_eq!(outcome(&[None, None]).winner(), None);
    }

    #[test]
    fn a_tie_decides_nothing_between_those_who_tie() {
        let pairs = Vec::from_iter(outcome(&[Some(0), Some(0), None, None]).decided_pairs());
        assert_eq!(pairs, [(0, 2), (0, 3), (1, 2), (1, 3)]);
    }
}
