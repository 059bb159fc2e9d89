//! Promises 7 to 9, on matches and chat. Like the others, they are judged from outside.

use std::collections::{BTreeMap, BTreeSet};

use super::{Lan, Life, Who, ms};
use crate::mazewar::{
    protocol::wire::{State, Ticket, Verdict},
    rules::{Id, Phase, Tally},
    view::{Event, Match, View},
};

/// What the wire has said about matches.
#[derive(Default)]
pub struct MatchAudit {
    /// The match that each player last reported, and the sequence number of that report.
    latest: BTreeMap<Id, (u32, Ticket)>,
    /// By shooter and number.
    awards: BTreeMap<(Id, u32), Verdict>,
}

impl MatchAudit {
    pub fn record(&mut self, state: &State) {
        if let Some(report) = state.extensions.match_report {
            let this = (state.sequence, report.ticket);
            self.latest.entry(state.id).and_modify(|it| *it = this.max(*it)).or_insert(this);
        }
        for verdict in state.verdicts.iter().filter(|verdict| verdict.victim != Id::NOBODY) {
            let first = self.awards.entry((state.id, verdict.number)).or_insert(*verdict);
            assert_eq!(first, verdict, "promise 8: a shooter changed its mind");
        }
    }

    /// How many tags counted in a match.
    pub fn tags(&self) -> usize {
        self.awards.values().filter(|verdict| verdict.in_match.is_some()).count()
    }

    pub fn ticket(&self, view: &View) -> Option<Ticket> {
        self.latest.get(&view.my_rat().id).map(|&(_, ticket)| ticket)
    }

    /// A dead shooter's verdict may or may not have reached the victim.
    fn assert_counted(&self, ticket: Ticket, me: Id, tally: Tally, survivors: &BTreeSet<Id>) {
        let tags = self.awards.iter().filter(|(_, verdict)| verdict.in_match == Some(ticket));
        let tags: Vec<_> = tags.map(|(&(shooter, _), verdict)| (shooter, verdict.victim)).collect();
        let scored = tags.iter().filter(|&&(shooter, _)| shooter == me).count();
        let suffered = || tags.iter().filter(|&&(_, victim)| victim == me);
        let owed = suffered().filter(|(shooter, _)| survivors.contains(shooter)).count();
        assert!(
            tally.tags as usize == scored
                && (owed..=suffered().count()).contains(&(tally.tagged as usize)),
            "promise 8: {me} has {tally:?}, not {scored} and {owed}"
        );
    }
}

impl Lan {
    /// Promises 7 and 8, for a network that has been clean for a while.
    #[track_caller]
    pub(super) fn assert_matches_agree(&mut self) {
        // A view is as of its player's last wake-up, and the clocks are to be compared now.
        let running = self.all(Life::Running);
        for &who in &running {
            self.wake(who);
        }
        let views: Vec<_> = running.into_iter().map(|who| self.view(who)).collect();
        let survivors = views.iter().map(|view| view.my_rat().id).collect();
        let audit = &self.audit.matches;
        for view in &views {
            let Some((ticket, mine)) = audit.ticket(view).zip(view.current_match.as_ref()) else {
                continue;
            };
            let own =
                mine.standings.iter().find(|standing| standing.id == view.my_rat().id).unwrap();
            audit.assert_counted(ticket, own.id, own.tally, &survivors);
            for other in &views {
                if audit.ticket(other) == Some(ticket) {
                    assert_same(mine, other.current_match.as_ref().unwrap());
                } else {
                    assert_eq!(
                        mine.phase,
                        Phase::Over,
                        "promise 7: {} is left out",
                        other.my_rat().name
                    );
                }
            }
        }
    }

    /// Promise 9. Returns how many lines this player was shown.
    #[track_caller]
    pub(super) fn assert_chat_in_order(&self, who: Who) -> usize {
        let (mut last_numbers, mut lines) = (BTreeMap::new(), 0);
        for event in &self.hosts[who].events {
            if let Event::Chat(line) = event {
                let last = last_numbers.insert(line.from.id, line.number);
                assert!(last < Some(line.number), "promise 9: {line:?} came after {last:?}");
                lines += 1;
            }
        }
        lines
    }
}

#[track_caller]
fn assert_same(one: &Match, other: &Match) {
    assert_eq!(one.standings, other.standings, "promise 7: the standings differ");
    // Once a match is over its clock is no longer reported, and no longer matters.
    let skew = one.remaining.abs_diff(other.remaining);
    // Each hop between the two may add its delay, and a millisecond of rounding.
    assert!(skew <= ms(10), "promise 7: the clocks differ by {skew:?}");
}
