//! The protocol's promises, numbered as in its specification. They are judged from outside: by
//! what goes over the wire and what each player is shown.

use std::collections::{BTreeMap, BTreeSet};

use super::{Lan, Life, Who, match_promises::MatchAudit};
use crate::mazewar::{
    protocol::wire::State,
    rules::{self, Command, Id, Maze},
    view::{Event, Rat, View},
};

/// A shooter, and the number of its shot.
type MissileId = (Id, u32);

/// Every claim and verdict that was ever sent.
#[derive(Default)]
pub struct Audit {
    claimants: BTreeMap<MissileId, BTreeSet<Id>>,
    victims: BTreeMap<MissileId, Id>,
    pub matches: MatchAudit,
}

impl Audit {
    pub fn record(&mut self, state: &State) {
        self.matches.record(state);
        for claim in &state.claims {
            self.claimants.entry((claim.shooter, claim.number)).or_default().insert(state.id);
        }
        for verdict in state.verdicts.iter().filter(|verdict| verdict.victim != Id::NOBODY) {
            let first = *self.victims.entry((state.id, verdict.number)).or_insert(verdict.victim);
            assert_eq!(first, verdict.victim, "promise 1: one missile tagged two rats");
        }
    }

    /// What must hold at every moment.
    pub fn check_step(&self, maze: &Maze, view: &View) {
        let (me, tally) = (view.my_rat(), &view.my_tally());
        let claimed = self.claimants.range((me.id, 0)..=(me.id, u32::MAX)).count();
        assert!(tally.tags as usize <= claimed, "promise 1: {} scored a missile twice", me.name);
        let owed = self.victims.values().filter(|&&victim| victim == me.id).count();
        assert!(tally.tagged as usize <= owed, "promise 2: {} paid for a tag twice", me.name);
        check_screen(maze, view);
    }

    pub fn tags(&self) -> usize {
        self.victims.len()
    }

    /// How many rats were hit by a missile that scored on another.
    pub fn lost_claims(&self) -> usize {
        self.victims.keys().filter_map(|id| self.claimants.get(id)).map(|all| all.len() - 1).sum()
    }

    fn check_paid(&self, view: &View, survivors: &BTreeSet<Id>) -> Result<(), String> {
        let (Rat { id: me, name, .. }, tally) = (view.my_rat(), view.my_tally());
        let is_ours = |&(shooter, _): &MissileId| survivors.contains(&shooter);
        let mut claims = self.claimants.iter().filter(|(id, all)| is_ours(id) && all.contains(me));
        if !claims.all(|(id, _)| self.victims.contains_key(id)) {
            return Err(format!("promise 2: a hit on {name} was never scored"));
        }
        let scored = self.victims.keys().filter(|(shooter, _)| shooter == me).count();
        let owed = self.victims.iter().filter(|&(id, victim)| is_ours(id) && victim == me).count();
        if tally.tags as usize != scored || (tally.tagged as usize) < owed {
            return Err(format!(
                "promise 2: {name} has {tally:?}, not {scored} and {owed} or more"
            ));
        }
        Ok(())
    }
}

pub fn check_screen(maze: &Maze, view: &View) {
    let (me, View { others, missiles, .. }) = (view.my_rat(), view);
    let mut is_taken = [false; Maze::SIZE.area()];
    for Rat { pose, name, .. } in others.iter().chain([me]).filter(|rat| !rat.away) {
        assert!(maze.is_floor(pose.pos), "{} sees {name} in a wall", me.name);
        let was_taken = std::mem::replace(&mut is_taken[Maze::SIZE.index(pose.pos)], true);
        assert!(!was_taken, "promise 4: {} sees two rats at {pose}", me.name);
    }

    let mut in_my_cell = missiles.iter().filter(|missile| missile.pose.pos == me.pose.pos);
    assert!(
        me.away || in_my_cell.all(|it| view.is_on_my_side(it.owner)),
        "promise 5: {} was not tagged",
        me.name
    );
}

/// A command takes effect at once, whatever the network is doing.
pub fn check_obeyed(maze: &Maze, before: &View, command: Command, after: &View) {
    let expected = rules::moved(maze, before.my_rat().pose, command, |_| false);
    let is_blocked = before.others.iter().any(|rat| rat.pose.pos == expected.pos);
    let is_too_soon = command.is_step() && !before.step_delay.is_zero();
    let is_obeyed = after.my_rat().pose == expected || is_blocked || is_too_soon;
    assert!(is_obeyed, "promise 5: {command:?} was ignored");
}

impl Lan {
    /// What this player has been told of its own tags.
    pub(super) fn tag_news(&self, who: Who) -> Vec<String> {
        let is_own_tag = |event: &&Event| matches!(event, Event::Tagged(_) | Event::TaggedBy(_));
        self.hosts[who].events.iter().filter(is_own_tag).map(Event::to_string).collect()
    }

    /// Whether the survivors see each other as they are, and have settled every tag between them.
    pub(super) fn survivors_agree(&self) -> Result<(), String> {
        let views: Vec<_> = self.all(Life::Running).into_iter().map(|who| self.view(who)).collect();
        let survivors = views.iter().map(|view| view.my_rat().id).collect();
        let cells: BTreeSet<_> = views.iter().map(|view| view.my_rat().pose.pos).collect();
        if cells.len() < views.len() {
            return Err("promise 4: two rats stay in one cell".into());
        }
        for view in &views {
            self.audit.check_paid(view, &survivors)?;
            for truth in views.iter().map(View::my_rat).filter(|rat| !view.is_me(rat.id)) {
                let seen = view.others.iter().find(|rat| rat.id == truth.id);
                // A rat that has died unnoticed still takes up its cell on this screen.
                let shows_the_dead = view.others.len() >= views.len();
                if !seen.is_some_and(|seen| {
                    seen.score == truth.score
                        && !seen.lagging
                        && (shows_the_dead || seen.pose == truth.pose)
                }) {
                    return Err(format!(
                        "promise 3: {} sees {seen:?}, not {truth:?}",
                        view.my_rat().name
                    ));
                }
            }
        }
        Ok(())
    }

    /// As [`Self::survivors_agree`], and they see nobody else.
    #[track_caller]
    pub(super) fn assert_agreement(&self) {
        assert_eq!(self.survivors_agree(), Ok(()));
        let survivors = self.all(Life::Running);
        for &who in &survivors {
            let others = self.view(who).others;
            assert_eq!(
                others.len() + 1,
                survivors.len(),
                "promise 3: one too many among {others:?}"
            );
        }
    }
}
