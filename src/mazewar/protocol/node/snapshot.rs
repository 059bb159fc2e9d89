//! Builds the view of the game that front ends are given.

use std::time::{Duration, Instant};

use super::{Node, knowledge::Knowledge, peers::Peer};
use crate::{
    grid::Pos,
    mazewar::{
        rules::{self, Maze, Name, Pose, STEP_TIME, Side},
        view::{MissileInFlight, Perception, Rat, SeenRat, View},
    },
};

impl Node {
    /// The game as of the latest input.
    pub fn view(&self) -> View {
        let mut view = self.knowledge.view(Some(self.pose.pos).filter(|_| !self.is_away), self.now);
        let mine =
            self.missiles.last().and_then(|(_, missile)| missile.pose(self.maze(), self.now));
        view.missiles.splice(..0, mine.map(|pose| MissileInFlight { owner: self.me.id, pose }));
        let tally = self.ledger.tally();
        let me = Rat {
            id: self.me.id,
            name: self.me.name.clone(),
            coat: self.me.coat,
            pose: self.pose,
            score: tally.score(),
            tally: Some(tally),
            lagging: false,
            away: self.is_away,
            team: self.knowledge.matches.team(self.me.id, self.now),
        };
        View {
            me: Some(me),
            reload: self.reload(),
            step_delay: self.step_delay(self.now),
            last_hit: self.last_hit.clone(),
            ..view
        }
    }

    /// What our rat perceives, during a peek if that is given and no wall is in the way.
    pub fn perception(&self, peek: Option<Side>) -> Perception {
        let Knowledge { maze, peers, .. } = &self.knowledge;
        let eye = peek.and_then(|side| rules::peek(maze, self.pose, side)).unwrap_or(self.pose);
        let is_seen = |pose: &Pose| rules::distance_in_view(maze, eye, pose.pos).is_some();
        let rats = peers.iter().filter(|peer| !peer.is_away && is_seen(&peer.pose));
        let seen = |&Peer { ref who, pose, .. }| SeenRat {
            id: who.id,
            pose,
            is_enemy: !self.is_team_mate(who.id),
        };
        let missiles = self.knowledge.missiles().filter_map(|(owner, missile)| {
            missile.pose(maze, self.now).filter(|it| is_seen(it) && !self.is_team_mate(owner))
        });
        let shots = peers.iter().filter_map(|peer| peer.tally).map(|tally| u64::from(tally.shots));
        Perception {
            me: self.pose,
            eye,
            reload: self.reload(),
            step_delay: self.step_delay(self.now),
            rats: rats.map(seen).collect(),
            missiles: missiles.collect(),
            tags: self.ledger.tally().tags,
            others: peers.iter().count(),
            shots_by_others: shots.sum(),
        }
    }

    /// The time until the top speed allows another step. It is zero unless a match is on.
    pub fn step_delay(&self, now: Instant) -> Duration {
        let last_step = self.last_step.filter(|_| self.knowledge.matches.is_on(now));
        last_step.map_or(Duration::ZERO, |at| at + STEP_TIME - now)
    }

    /// The players whom we hear, and who do not hear us.
    pub fn unheard_by(&self) -> impl Iterator<Item = &Name> {
        let peers = self.knowledge.peers.iter();
        peers.filter(|peer| peer.cannot_hear_us(self.now)).map(|peer| &peer.who.name)
    }
}

impl Knowledge {
    /// The view of a spectator. No other rat is shown in `my_cell`.
    pub fn view(&self, my_cell: Option<Pos>, now: Instant) -> View {
        let in_flight = self.missiles().filter_map(|(owner, missile)| {
            Some(MissileInFlight { owner, pose: missile.pose(&self.maze, now)? })
        });
        let is_here = |id| Some(id) == self.me || self.peers.get(id).is_some();
        View {
            others: self.rats(my_cell, now),
            missiles: in_flight.collect(),
            strangers: self.strangers.iter().cloned().collect(),
            chat: self.chat.lines(),
            current_match: self.matches.snapshot(is_here, now),
            ..View::default()
        }
    }

    fn rats(&self, my_cell: Option<Pos>, now: Instant) -> Vec<Rat> {
        let mut placed = self.place_peers(my_cell);
        placed.sort_unstable_by_key(|&(peer, _)| (&peer.who.name, peer.who.id));
        let rat = |(peer, pos): (&Peer, Pos)| Rat {
            id: peer.who.id,
            name: peer.who.name.clone(),
            coat: peer.who.coat,
            pose: Pose { pos, ..peer.pose },
            score: peer.score,
            tally: peer.tally,
            lagging: peer.is_lagging(now),
            away: peer.is_away,
            team: self.matches.team(peer.who.id, now),
        };
        placed.into_iter().map(rat).collect()
    }

    /// Where to show each peer. One that has yet to give up a shared cell is shown where it is
    /// about to go.
    fn place_peers(&self, my_cell: Option<Pos>) -> Vec<(&Peer, Pos)> {
        let (away, mut peers): (Vec<_>, Vec<_>) = self.peers.iter().partition(|peer| peer.is_away);
        peers.sort_by_key(|peer| peer.rank());

        let cell = |pos| Maze::SIZE.index(pos);
        let [mut is_reported, mut is_shown] = [[false; Maze::SIZE.area()]; 2];
        for peer in &peers {
            is_reported[cell(peer.pose.pos)] = true;
        }
        if let Some(pos) = my_cell {
            is_shown[cell(pos)] = true;
        }
        let mut placed: Vec<_> = away.into_iter().map(|peer| (peer, peer.pose.pos)).collect();
        for peer in peers {
            let mut pos = peer.pose.pos;
            if is_shown[cell(pos)] {
                let is_taken = |pos| is_shown[cell(pos)] || is_reported[cell(pos)];
                let Some(free) = rules::nearest_free(&self.maze, pos, is_taken) else { continue };
                pos = free;
            }
            is_shown[cell(pos)] = true;
            placed.push((peer, pos));
        }
        placed
    }
}
