//! The storms again, on networks where players depend on links, relays and bridges.
//!
//! `MAZEWAR_SEEDS` picks the seeds here too. Each seed has one of the four layouts.

use std::{collections::BTreeSet, ops::Range};

use rand::{RngExt, seq::IndexedRandom};

use super::{Reach, Site};
use crate::mazewar::{
    rules::Pose,
    tests::{Lan, Life, Who, storm},
};

const QUICK_BATCH: Range<u64> = 0..12;

/// The first process of a game, which outlives the storm unless the layout is a full mesh.
const FOUNDER: Who = 0;
/// The second, which everybody joins in [`Layout::DyingRelay`].
const DOOMED_RELAY: Who = 1;

/// Where a storm puts each newcomer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Everybody is on one LAN, with no unicast.
    #[default]
    OneLan,
    /// No multicast, but every two players can link directly, though some must punch a hole.
    FullMesh,
    /// Only the founder can be reached, so it relays for all.
    Star,
    /// Most players use multicast alone. A few on either LAN link to the founder, making loops.
    TwoLans,
    /// As a star, but around a relay that dies. The others know the founder only by introduction.
    DyingRelay,
}

const LAYOUTS: [Layout; 4] = [Layout::FullMesh, Layout::Star, Layout::TwoLans, Layout::DyingRelay];

#[test]
fn storms_heal_in_every_layout() {
    let seeds = storm::chosen_seeds().unwrap_or(QUICK_BATCH);
    let (mut tags, mut survivors, mut stranded) = (0, 0, 0);
    for seed in seeds.clone() {
        let layout = LAYOUTS[seed as usize % LAYOUTS.len()];
        let _replay = storm::ReplayHint { seed, test: "storms_heal_in_every_layout" };
        let mut lan = storm::rage(seed, layout, seeds.clone().count() == 1);
        stranded += lan.remove_the_stranded();
        storm::heal_and_check(&mut lan);
        tags += lan.audit.tags();
        survivors += lan.all(Life::Running).len();
    }
    println!("seeds {seeds:?}: {tags} tags; {survivors} survivors agree; {stranded} were stranded");
    assert!(seeds != QUICK_BATCH || (tags > 100 && survivors > 30), "the storms are too tame");
}

impl Lan {
    pub(in crate::mazewar::tests) fn join_as_laid_out(
        &mut self,
        name: &str,
        start: Option<Pose>,
    ) -> Who {
        let who = self.hosts.len();
        let alone = |reach| Site { lan: who, reach };
        let (site, listener) = match self.topology.layout {
            Layout::OneLan => return self.join(name, start),
            _ if who == FOUNDER => (alone(Reach::Open), None),
            Layout::FullMesh => {
                let mut listeners = self.all(Life::Running);
                listeners.retain(|&other| self.hosts[other].site.reach == Reach::Open);
                let listener = listeners.choose(&mut self.rng).copied();
                let is_open = listener.is_none() || self.rng.random();
                (alone(if is_open { Reach::Open } else { Reach::ConeNat }), listener)
            }
            Layout::Star => (alone(Reach::SymmetricNat), Some(FOUNDER)),
            Layout::TwoLans if who == 1 => (alone(Reach::ConeNat), Some(FOUNDER)),
            Layout::TwoLans => {
                let reach = if self.rng.random_bool(0.4) { Reach::ConeNat } else { Reach::LanOnly };
                (Site { lan: self.rng.random_range(0..2), reach }, Some(FOUNDER))
            }
            Layout::DyingRelay if who == DOOMED_RELAY => (alone(Reach::Open), Some(FOUNDER)),
            Layout::DyingRelay if self.hosts[DOOMED_RELAY].life == Life::Gone => {
                (alone(Reach::SymmetricNat), Some(FOUNDER))
            }
            Layout::DyingRelay => (alone(Reach::SymmetricNat), Some(DOOMED_RELAY)),
        };
        self.join_at(site, listener.as_slice(), name, start)
    }

    /// Whether the layout needs this process, so that the storm must not end it.
    pub(in crate::mazewar::tests) fn is_indispensable(&self, who: Who) -> bool {
        who == FOUNDER && !matches!(self.topology.layout, Layout::OneLan | Layout::FullMesh)
    }

    pub(in crate::mazewar::tests) fn end_the_doomed_relay(&mut self) {
        if self.topology.layout == Layout::DyingRelay {
            self.crash(DOOMED_RELAY);
        }
    }

    /// Ends those that no protocol could bring back, and counts them: every host whose address they
    /// had validated is gone. Only the largest connected group stays, and nobody who is still joining.
    fn remove_the_stranded(&mut self) -> usize {
        for who in self.all(Life::Joining) {
            self.crash(who);
        }
        let alive = [self.all(Life::Running), self.all(Life::Suspended)].concat();
        let groups = alive.iter().map(|&who| self.connected_to(who, &alive));
        let largest = groups.max_by_key(BTreeSet::len).unwrap_or_default();
        for &who in alive.iter().filter(|who| !largest.contains(who)) {
            self.crash(who);
        }
        alive.len() - largest.len()
    }

    fn connected_to(&self, start: Who, alive: &[Who]) -> BTreeSet<Who> {
        let (mut group, mut unvisited) = (BTreeSet::from([start]), vec![start]);
        while let Some(one) = unvisited.pop() {
            for &other in alive {
                let shares_a_lan = self.hosts[one].site.lan == self.hosts[other].site.lan;
                if (shares_a_lan || self.have_linked(one, other)) && group.insert(other) {
                    unvisited.push(other);
                }
            }
        }
        group
    }
}
