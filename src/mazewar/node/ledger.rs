//! The score, and the exchange that makes each tag count exactly once on both sides.
//!
//! The victim claims a missile until it hears a verdict. The shooter gives each missile to the
//! first claim, and repeats that verdict to every later one. So each side scores on one change of
//! its own state, which happens once however often the other's message arrives.

use std::collections::{BTreeMap, VecDeque};

use crate::mazewar::{
    player::Id,
    rules::Tally,
    wire::{Claim, MAX_CLAIMS, MAX_VERDICTS, Verdict},
};

/// How many of our latest tags we can still give a verdict on.
const MAX_VICTIMS: usize = 4096;

#[derive(Debug, Default)]
pub struct Ledger {
    tally: Tally,
    /// Whom each of our missiles tagged, by its number.
    victims: BTreeMap<u32, Id>,
    /// Missiles up to this number may have scored and been forgotten, so they score no more.
    forgotten: u32,
    unsent_verdicts: Vec<Verdict>,
    /// Oldest first. They outlast a partition, since the shooter may have taken its points.
    open_claims: VecDeque<Claim>,
}

impl Ledger {
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Pays for a missile, and returns its number.
    pub fn fire(&mut self) -> u32 {
        self.tally.shots = self.tally.shots.saturating_add(1);
        self.tally.shots
    }

    /// Answers a claim on one of our missiles. True if that scores a tag.
    pub fn judge(&mut self, number: u32, claimant: Id) -> bool {
        let is_ours = self.forgotten < number && number <= self.tally.shots;
        let is_first = is_ours && !self.victims.contains_key(&number);
        if is_first {
            self.victims.insert(number, claimant);
            self.tally.tags += 1;
        }

        let victim = self.victims.get(&number).copied().unwrap_or(Id::NOBODY);
        let verdict = Verdict { victim, number };
        if self.unsent_verdicts.len() < MAX_VERDICTS && !self.unsent_verdicts.contains(&verdict) {
            self.unsent_verdicts.push(verdict);
        }
        if self.victims.len() > MAX_VICTIMS
            && let Some((oldest, _)) = self.victims.pop_first()
        {
            self.forgotten = oldest;
        }
        is_first
    }

    /// Each is sent once: if it is lost, the claim comes again.
    pub fn take_verdicts(&mut self) -> Vec<Verdict> {
        std::mem::take(&mut self.unsent_verdicts)
    }

    pub fn open(&mut self, claim: Claim) {
        if self.open_claims.len() == MAX_CLAIMS {
            self.open_claims.pop_front();
        }
        self.open_claims.push_back(claim);
    }

    pub fn open_claims(&self) -> impl Iterator<Item = Claim> {
        self.open_claims.iter().copied()
    }

    /// Closes a claim, if it is open. True if that costs us a tag.
    pub fn close(&mut self, claim: Claim, is_upheld: bool) -> bool {
        let pays = is_upheld && self.open_claims.contains(&claim);
        self.open_claims.retain(|&open| open != claim);
        self.tally.tagged = self.tally.tagged.saturating_add(pays.into());
        pays
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forgotten_missile_cannot_score_again() {
        let mut ledger = Ledger::default();
        for _ in 0..=MAX_VICTIMS {
            let number = ledger.fire();
            assert!(ledger.judge(number, Id(7)));
        }
        assert_eq!(
            (ledger.victims.len(), ledger.take_verdicts().len()),
            (MAX_VICTIMS, MAX_VERDICTS)
        );

        assert!(!ledger.judge(1, Id(8)) && !ledger.judge(2, Id(8)));
        let victims: Vec<_> = ledger.take_verdicts().iter().map(|verdict| verdict.victim).collect();
        assert_eq!(victims, [Id::NOBODY, Id(7)]);
    }
}
