//! How a bot chooses its next move.

use super::{chase, plan::Plan, skill::Skill, tour};
use crate::{
    game::rules::{Format, Seat, Snapshot},
    grid::{Dir, Pos},
};

pub struct Strategy {
    skill: Skill,
    plan: Plan,
    /// The carrier that the plan reckons with. With `None`, it leads to a `G`.
    carrier: Option<Seat>,
    /// For how many more steps it has not noticed the latest news.
    unaware_for: u32,
}

impl Strategy {
    pub fn new(skill: Skill) -> Self {
        Self { skill, plan: Plan::default(), carrier: None, unaware_for: 0 }
    }

    /// Makes it keep to its plan for so many steps, whatever has happened.
    pub fn carry_on_for(&mut self, steps: u32) {
        self.unaware_for = steps;
    }

    /// `None` if there is nowhere to go, or if it is best to stand still.
    pub fn next_move(&mut self, snapshot: &Snapshot) -> Option<Dir> {
        let (here, size) = (snapshot.here()?, snapshot.settings.size);
        let is_chase = snapshot.format() == Format::Chase;
        let picks_exit = is_chase && self.skill.is_expert;
        if snapshot.am_i_carrying() && (size.way_off(here).is_some() || !picks_exit) {
            let next = snapshot.field.to_exit().path(here).nth(1);
            return size.way_off(here).or_else(|| size.direction(here, next?));
        }
        let carrier = snapshot.carrier.filter(|_| is_chase);
        let is_still_good = match carrier {
            Some(_) => self.plan.is_fresh(),
            // It keeps to one `G` for as long as that is there.
            None => self.plan.goal().is_some_and(|it| snapshot.shows_gold(it)),
        };
        let is_unaware = self.unaware_for > 0 && !snapshot.am_i_carrying();
        self.unaware_for = self.unaware_for.saturating_sub(1);
        if !(self.plan.leads_on_from(here)
            && (is_unaware || is_still_good && self.carrier == carrier))
        {
            let plan = match carrier {
                None => self.toward_gold(snapshot, here),
                Some(_) if snapshot.am_i_carrying() => chase::flee(snapshot, here),
                Some(_) if snapshot.am_i_offside() => None,
                Some(_) => chase::pursue(snapshot, here, self.skill),
            };
            (self.plan, self.carrier) = (plan?.kept_for(self.skill.reaction), carrier);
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
        let gold = if self.skill.is_expert {
            tour::first_stop(snapshot, here, nearest)
        } else if self.skill.ignores_walls {
            snapshot
                .gold
                .iter()
                .copied()
                .min_by_key(|it| it.x.abs_diff(here.x) + it.y.abs_diff(here.y))
        } else {
            nearest.next()
        };
        Plan::to(gold?, &mut from_here)
    }
}
