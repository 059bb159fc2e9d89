//! The score, and the exchange that makes each tag count exactly once on both sides.
//!
//! The victim claims a missile until it hears a verdict. The shooter gives each missile to the
//! first claim, and repeats that verdict to every later one. So each side scores on one change of
//! its own state, which happens once however often the other's message arrives.
//!
//! The verdict also says in which match the tag counts, so the two sides need no common clock.

use std::{
    cmp,
    collections::{BTreeMap, VecDeque},
};

use crate::mazewar::{
    protocol::wire::{Claim, MAX_CLAIMS, MAX_VERDICTS, Ticket, Verdict},
    rules::{Id, Tally},
};

/// How many of our latest tags we can still give a verdict on.
const MAX_AWARDS: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct OpenClaim {
    pub claim: Claim,
    /// The match that was in play when we were hit.
    pub during: Option<Ticket>,
}

#[derive(Debug, Default)]
pub struct Ledger {
    tally: Tally,
    /// The number of our latest missile.
    last_number: u32,
    /// Missiles up to this number were fired before the latest match started.
    last_before_match: u32,
    /// Missiles up to this number may have scored and been forgotten, so they score no more.
    last_forgotten: u32,
    /// The verdict on each of our missiles that has tagged somebody, by its number.
    awards: BTreeMap<u32, Verdict>,
    unsent_verdicts: Vec<Verdict>,
    /// Oldest first. They outlast a partition, since the shooter may have taken its points.
    open_claims: VecDeque<OpenClaim>,
}

impl Ledger {
    /// Its missiles are numbered from the next number up.
    pub fn after(number: u32) -> Self {
        Self { last_number: number, last_forgotten: number, ..Self::default() }
    }

    /// Goes on from the tally that we had before we left.
    pub fn restore(&mut self, tally: Tally) {
        self.tally = cmp::max_by_key(self.tally, tally, |it| it.total());
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Pays for a missile, and returns its number.
    pub fn fire(&mut self) -> u32 {
        self.tally.shots = self.tally.shots.saturating_add(1);
        self.last_number = self.last_number.saturating_add(1);
        self.last_number
    }

    /// Keeps the missiles fired so far from counting in the match that starts now.
    pub fn start_match(&mut self) {
        self.last_before_match = self.last_number;
    }

    /// Answers a claim on one of our missiles. Returns the verdict if that scores a tag.
    pub fn judge(&mut self, number: u32, claimant: Id, in_play: Option<Ticket>) -> Option<Verdict> {
        let was_fired = self.last_forgotten < number && number <= self.last_number;
        let is_first = was_fired && !self.awards.contains_key(&number);
        if is_first {
            let in_match = in_play.filter(|_| number > self.last_before_match);
            self.awards.insert(number, Verdict { victim: claimant, number, in_match });
            self.tally.tags = self.tally.tags.saturating_add(1);
        }

        let nobody = Verdict { victim: Id::NOBODY, number, in_match: None };
        let verdict = self.awards.get(&number).copied().unwrap_or(nobody);
        self.queue(verdict);
        if self.awards.len() > MAX_AWARDS
            && let Some((oldest, _)) = self.awards.pop_first()
        {
            self.last_forgotten = oldest;
        }
        is_first.then_some(verdict)
    }

    /// Puts a verdict in the next state.
    pub fn queue(&mut self, verdict: Verdict) {
        if self.unsent_verdicts.len() < MAX_VERDICTS && !self.unsent_verdicts.contains(&verdict) {
            self.unsent_verdicts.push(verdict);
        }
    }

    /// Each is sent once: if it is lost, the claim comes again.
    pub fn take_verdicts(&mut self) -> Vec<Verdict> {
        std::mem::take(&mut self.unsent_verdicts)
    }

    pub fn open(&mut self, open: OpenClaim) {
        self.open_claims.retain(|earlier| earlier.claim != open.claim);
        if self.open_claims.len() == MAX_CLAIMS {
            self.open_claims.pop_front();
        }
        self.open_claims.push_back(open);
    }

    pub fn open_claims(&self) -> impl Iterator<Item = Claim> {
        self.open_claims.iter().map(|open| open.claim)
    }

    /// Closes a claim, if it is open. Returns it if that costs us a tag.
    pub fn close(&mut self, claim: Claim, is_upheld: bool) -> Option<OpenClaim> {
        let index = self.open_claims.iter().position(|open| open.claim == claim)?;
        let upheld = self.open_claims.remove(index).filter(|_| is_upheld)?;
        self.tally.tagged = self.tally.tagged.saturating_add(1);
        Some(upheld)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forgotten_missile_cannot_score_again() {
        let mut ledger = Ledger::default();
        for _ in 0..=MAX_AWARDS {
            let number = ledger.fire();
            assert!(ledger.judge(number, Id(7), None).is_some());
        }
        assert_eq!((ledger.awards.len(), ledger.take_verdicts().len()), (MAX_AWARDS, MAX_VERDICTS));

        assert_eq!([1, 2].map(|number| ledger.judge(number, Id(8), None)), [None, None]);
        let victims: Vec<_> = ledger.take_verdicts().iter().map(|verdict| verdict.victim).collect();
        assert_eq!(victims, [Id::NOBODY, Id(7)]);
    }
}
