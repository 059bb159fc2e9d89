//! The table of one match: everybody who has taken part, and their tallies.
//!
//! Only its owner changes a tally, and only by counting up. So anybody may pass one on, and two
//! tables merge by keeping the larger tally of each player, in whatever order the news comes.

use std::{cmp::Reverse, collections::BTreeMap, mem};

use crate::mazewar::{
    protocol::wire::{StandingReport, State},
    rules::{Id, Name, Tally, Team},
    view::{Identity, Standing},
};

const MAX_PLAYERS: usize = 256;
const MAX_RELAYED_IN_STATE: usize = 4;

#[derive(Debug, Default)]
pub struct Standings {
    rows: BTreeMap<Id, Standing>,
    /// Where the next relay starts, so that every row gets its turn.
    next_relayed: u32,
}

impl Standings {
    pub fn row(&self, id: Id) -> Option<&Standing> {
        self.rows.get(&id)
    }

    /// Our own row, which is added if need be, however full the table is. We may change its team
    /// only while its tally is zero.
    pub fn own_row(&mut self, me: &Identity) -> &mut Standing {
        self.rows.entry(me.id).or_insert_with(|| new_row(me.id, &me.name, Tally::default(), None))
    }

    /// Takes in what a state says of one player. True if it changes the table.
    pub fn merge(&mut self, state: &State, id: Id, name: &Name, tally: Tally) -> bool {
        let team = state.extensions.teams.iter().find(|it| it.0 == id).map(|&(_, team)| team);
        let has_room = self.rows.len() < MAX_PLAYERS;
        match self.rows.get_mut(&id) {
            Some(row) if row.tally.total() < tally.total() => {
                (row.tally, row.team) = (tally, team.or(row.team));
            }
            Some(row) if team.is_some() && id == state.id => {
                return mem::replace(&mut row.team, team) != team;
            }
            // Tables may differ on a player who left while it could still change sides. Blue then
            // wins over red in all of them, so that they agree.
            Some(row) if team > row.team && (row.team.is_none() || row.tally.total() == 0) => {
                row.team = team;
            }
            None if has_room => drop(self.rows.insert(id, new_row(id, name, tally, team))),
            _ => return false,
        }
        true
    }

    /// Forgets those who left before play began.
    pub fn keep_starters(&mut self, is_here: impl Fn(Id) -> bool) {
        self.rows.retain(|&id, row| row.tally.total() > 0 || is_here(id));
    }

    /// Tables that differ almost surely differ in this, because ids are random.
    pub fn checksum(&self) -> u32 {
        self.rows.iter().fold(0, |sum: u32, (id, Standing { tally, .. })| {
            // The sum is modulo 2^32, so the total may be too.
            sum.wrapping_add(id.0.wrapping_mul((tally.total() + 1) as u32))
        })
    }

    /// The next few rows of the players who do not report their own.
    pub fn poll_relayed(&mut self, reports_own: impl Fn(Id) -> bool) -> Vec<StandingReport> {
        let start = Id(self.next_relayed);
        let in_turn = self.rows.range(start..).chain(self.rows.range(..start)).map(|(_, row)| row);
        let silent = in_turn.filter(|row| !reports_own(row.id)).take(MAX_RELAYED_IN_STATE);
        let report =
            |it: &Standing| StandingReport { id: it.id, tally: it.tally, name: it.name.clone() };
        let relayed: Vec<_> = silent.map(report).collect();
        if let Some(last) = relayed.last() {
            self.next_relayed = last.id.0.wrapping_add(1);
        }
        relayed
    }

    /// Best first. Equal scores go by tags, then by name and id, so that every player agrees.
    pub fn ranked(&self, is_here: impl Fn(Id) -> bool) -> Vec<Standing> {
        let standing = |row: &Standing| Standing { has_left: !is_here(row.id), ..row.clone() };
        let mut rows: Vec<_> = self.rows.values().map(standing).collect();
        let merit = |row: &Standing| Reverse((row.tally.score(), row.tally.tags));
        rows.sort_by(|a, b| (merit(a), &a.name, a.id).cmp(&(merit(b), &b.name, b.id)));
        rows
    }
}

fn new_row(id: Id, name: &Name, tally: Tally, team: Option<Team>) -> Standing {
    Standing { id, name: name.clone(), tally, team, has_left: false }
}
