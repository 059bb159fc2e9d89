//! The table of one match: everybody who has taken part, and their tallies.
//!
//! Only its owner changes a tally, and only by counting up. So anybody may pass one on, and two
//! tables merge by keeping the larger tally of each player, in whatever order the news comes.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::mazewar::{
    protocol::wire::StandingReport,
    rules::{
        Tally,
        player::{Id, Name},
    },
    view::{Identity, Standing},
};

const MAX_PLAYERS: usize = 256;
const MAX_RELAYED_IN_STATE: usize = 4;

#[derive(Debug, Default)]
pub struct Standings {
    rows: BTreeMap<Id, (Name, Tally)>,
    /// Where the next relay starts, so that every row gets its turn.
    next_relayed: u32,
}

impl Standings {
    pub fn tally(&self, id: Id) -> Option<Tally> {
        self.rows.get(&id).map(|&(_, tally)| tally)
    }

    /// Our own row, which is added if need be, however full the table is.
    pub fn own_tally(&mut self, me: &Identity) -> &mut Tally {
        &mut self.rows.entry(me.id).or_insert_with(|| (me.name.clone(), Tally::default())).1
    }

    /// Takes in news of a player. True if it changes the table.
    pub fn merge(&mut self, id: Id, name: &Name, tally: Tally) -> bool {
        let is_news = match self.tally(id) {
            Some(known) => known.total() < tally.total(),
            None => self.rows.len() < MAX_PLAYERS,
        };
        if is_news {
            self.rows.insert(id, (name.clone(), tally));
        }
        is_news
    }

    /// Tables that differ almost surely differ in this, because ids are random.
    pub fn checksum(&self) -> u32 {
        self.rows.iter().fold(0, |sum: u32, (id, (_, tally))| {
            // The sum is modulo 2^32, so the total may be too.
            sum.wrapping_add(id.0.wrapping_mul((tally.total() + 1) as u32))
        })
    }

    /// The next few rows of the players who do not report their own.
    pub fn poll_relayed(&mut self, reports_own: impl Fn(Id) -> bool) -> Vec<StandingReport> {
        let start = Id(self.next_relayed);
        let in_turn = self.rows.range(start..).chain(self.rows.range(..start));
        let relayed: Vec<_> = in_turn
            .filter(|&(&id, _)| !reports_own(id))
            .take(MAX_RELAYED_IN_STATE)
            .map(|(&id, (name, tally))| StandingReport { id, tally: *tally, name: name.clone() })
            .collect();
        if let Some(last) = relayed.last() {
            self.next_relayed = last.id.0.wrapping_add(1);
        }
        relayed
    }

    /// Best first. Equal scores go by tags, then by name and id, so that every player agrees.
    pub fn ranked(&self, is_here: impl Fn(Id) -> bool) -> Vec<Standing> {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by_key(|&(id, (name, tally))| (Reverse((tally.score(), tally.tags)), name, id));
        let standing = |(&id, (name, tally)): (&Id, &(Name, Tally))| Standing {
            id,
            name: name.clone(),
            tally: *tally,
            has_left: !is_here(id),
        };
        rows.into_iter().map(standing).collect()
    }
}
