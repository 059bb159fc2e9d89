//! Making two even sides with no leader.
//!
//! Each player chooses its own side. Those who are still choosing are put in an order on which all
//! agree, and each works out what the ones before it will take. So nobody waits for anybody.

use super::Node;
use crate::mazewar::rules::{Id, Phase, Team, is_bot_name};

impl Node {
    /// Takes the smaller side, if the match has teams and it is not too late to change.
    pub(super) fn choose_team(&mut self) {
        let Some((phase, standings)) = self.knowledge.matches.team_match(self.now) else { return };
        let settled_team = |id: Id, is_joining: bool| {
            let row = standings.row(id)?;
            let is_free = row.tally.total() == 0 && (is_joining || phase == Phase::Countdown);
            row.team.filter(|_| !is_free)
        };
        if settled_team(self.me.id, self.joining.is_some()).is_some() {
            return;
        }

        // People come before robots, so that both are shared evenly.
        let our_place = (self.joining, is_bot_name(&self.me.name), self.me.id);
        let (mut sizes, mut choosing_first) = ([0; 2], 0);
        for peer in self.knowledge.peers.iter() {
            let (id, joining) = (peer.who.id, peer.joining);
            if let Some(team) = settled_team(id, joining.is_some()) {
                sizes[team as usize] += 1;
            } else if standings.row(id).is_some_and(|row| row.team.is_some()) {
                choosing_first +=
                    usize::from((joining, is_bot_name(&peer.who.name), id) < our_place);
            }
        }
        let smaller = |[red, blue]: [usize; 2]| if blue < red { Team::Blue } else { Team::Red };
        for _ in 0..choosing_first {
            sizes[smaller(sizes) as usize] += 1;
        }
        let team = Some(smaller(sizes));
        if let Some(row) = self.knowledge.matches.enter(&self.me).filter(|row| row.team != team) {
            row.team = team;
            self.pace.note_change(self.now);
        }
    }

    pub(super) fn is_team_mate(&self, id: Id) -> bool {
        let team = |id| self.knowledge.matches.team(id, self.now);
        team(id).is_some_and(|theirs| team(self.me.id) == Some(theirs))
    }
}
