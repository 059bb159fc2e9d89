//! How a bot chooses its next move.

use std::time::Duration;

use super::{chase, plan::Plan, tour};
use crate::{
    game::rules::{Format, STEP, Seat, Snapshot},
    grid::{Dir, Pos},
    strength::Strength,
};

impl Strength {
    /// The time between its steps.
    pub fn pace(self) -> Duration {
        match self {
            Self::Easy => STEP * 5,
            Self::Medium => STEP * 2,
            Self::Hard | Self::Expert => STEP,
        }
    }
}

pub struct Strategy {
    strength: Strength,
    plan: Plan,
    /// The carrier that the plan reckons with. With `None`, it leads to a `G`.
    carrier: Option<Seat>,
}

impl Strategy {
    pub fn new(strength: Strength) -> Self {
        Self { strength, plan: Plan::default(), carrier: None }
    }

    /// `None` if there is nowhere to go, or if it is best to stand still.
    pub fn next_move(&mut self, snapshot: &Snapshot) -> Option<Dir> {
        let (here, size) = (snapshot.here()?, snapshot.settings.size);
        let is_chase = snapshot.format() == Format::Chase;
        let is_cunning = is_chase && self.strength != Strength::Easy;
        if snapshot.am_i_carrying() && (size.way_off(here).is_some() || !is_cunning) {
            let next = snapshot.field.to_exit().path(here).nth(1);
            return size.way_off(here).or_else(|| size.direction(here, next?));
        }
        let carrier = snapshot.carrier.filter(|_| is_chase);
        let is_still_good = match carrier {
            Some(_) => self.plan.is_fresh(),
            // It keeps to one `G` for as long as that is there.
            None => self.plan.goal().is_some_and(|it| it != here && snapshot.shows_gold(it)),
        };
        if !(is_still_good && self.carrier == carrier && self.plan.starts_at(here)) {
            self.plan = match carrier {
                None => self.toward_gold(snapshot, here),
                Some(_) if snapshot.am_i_carrying() => chase::flee(snapshot, here),
                Some(_) => chase::pursue(snapshot, here, is_cunning),
            }?;
            self.carrier = carrier;
        }
        size.direction(here, self.plan.advance()?)
    }

    fn toward_gold(&self, snapshot: &Snapshot, here: Pos) -> Option<Plan> {
        let mut from_here = snapshot.field.grid.search([here]);
        if snapshot.shows_gold(here) {
            // Gold dropped underfoot is picked up by stepping off and on again.
            return Some(Plan::along(vec![from_here.nth(1)?, here]));
        }
        let mut nearest =
            from_here.by_ref().filter(|&pos| snapshot.shows_gold(pos)).take(snapshot.gold.len());
        let gold = match self.strength {
            Strength::Hard | Strength::Expert => tour::first_stop(snapshot, here, nearest),
            Strength::Easy | Strength::Medium => nearest.next(),
        };
        Plan::to(gold?, &mut from_here)
    }
}
