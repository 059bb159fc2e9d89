//! Firing, being hit and scoring: the node's part in a tag, as the shooter and as the victim.

use std::time::Duration;

use super::{Node, ledger::OpenClaim, peers::Peer};
use crate::mazewar::{
    protocol::wire::{Claim, State, Verdict},
    rules::{Id, Missile},
    view::{Event, Hit},
};

impl Node {
    /// The time until our missile meets the wall.
    pub(super) fn reload(&self) -> Duration {
        let Some((_, missile)) = self.missiles.last() else { return Duration::ZERO };
        missile.meets_wall(self.maze()).saturating_duration_since(self.now)
    }

    pub(super) fn fire(&mut self) {
        if !self.reload().is_zero() {
            return;
        }
        let (maze, now) = (&self.knowledge.maze, self.now);
        self.missiles.retain(|(_, missile)| !missile.has_expired(maze, now));
        let (number, missile) = (self.ledger.fire(), Missile { origin: self.pose, fired: now });
        // A shot at a wall directly ahead costs its point, but never flies.
        if now < missile.meets_wall(maze) {
            self.missiles.push((number, missile));
        }
        let matches = &mut self.knowledge.matches;
        matches.count(matches.in_play(now), &self.me, |tally| &mut tally.shots, now);
        self.pace.note_change(now);
    }

    pub(super) fn take_hits(&mut self) {
        while let Some((claim, hit)) = self.find_hit(self.knowledge.peers.iter()) {
            self.take_hit(claim, hit);
        }
    }

    /// Looks at one shooter's missiles only, so that a datagram costs little in any crowd.
    pub(super) fn take_hit_from(&mut self, shooter: Id) {
        if let Some((claim, hit)) = self.find_hit(self.knowledge.peers.get(shooter)) {
            self.take_hit(claim, hit);
            self.take_hits();
        }
    }

    /// Answers a claim on one of our missiles.
    pub(super) fn judge(&mut self, number: u32, claimant: &State) {
        let (now, matches) = (self.now, &mut self.knowledge.matches);
        self.pace.note_question();
        if let Some(verdict) = self.ledger.judge(number, claimant.id, matches.in_play(now)) {
            matches.count(verdict.in_match, &self.me, |tally| &mut tally.tags, now);
            self.missiles.retain(|&(fired, _)| fired != number);
            self.last_award = Some((verdict, now));
            self.knowledge.report(Event::Tagged(claimant.identity()));
            self.pace.note_change(now);
        }
    }

    /// Closes our claim on the missile, if we have one, and pays if the tag was ours.
    pub(super) fn accept_verdict(&mut self, verdict: Verdict, shooter: &State) {
        let (now, matches) = (self.now, &mut self.knowledge.matches);
        let claim = Claim { shooter: shooter.id, number: verdict.number };
        let Some(upheld) = self.ledger.close(claim, verdict.victim == self.me.id) else { return };
        // A shooter that plays no matches cannot say whether the tag counts in ours, so we do.
        let in_match = match shooter.extensions.match_report {
            None if upheld.during == matches.in_play(now) => verdict.in_match.or(upheld.during),
            _ => verdict.in_match,
        };
        matches.count(in_match, &self.me, |tally| &mut tally.tagged, now);
        self.pace.note_change(now);
    }

    /// A rat that is hit reappears at once and settles the score later, so it waits for nobody.
    fn take_hit(&mut self, claim: Claim, hit: Hit) {
        self.knowledge.peers.mark_claimed(claim);
        self.ledger.open(OpenClaim { claim, during: self.knowledge.matches.in_play(self.now) });
        self.last_hit = Some(hit.clone());
        self.knowledge.report(Event::TaggedBy(hit));
        self.respawn();
    }

    fn find_hit<'a>(&self, shooters: impl IntoIterator<Item = &'a Peer>) -> Option<(Claim, Hit)> {
        let (maze, now, lanes) = (self.maze(), self.now, self.trail.lanes());
        let hits = |missile: &Missile| {
            !self.is_away
                && missile.has_touched(maze, &self.trail, now)
                && !missile.has_expired(maze, now)
        };
        for peer in shooters.into_iter().filter(|peer| peer.lanes & lanes != 0) {
            if let Some((claim, Missile { origin, .. })) = peer.missiles().find(|(_, it)| hits(it))
                && !self.is_team_mate(claim.shooter)
            {
                return Some((claim, Hit { shooter: peer.who.clone(), origin, victim: self.pose }));
            }
        }
        None
    }
}
