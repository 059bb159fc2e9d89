//! What the node shows of itself.

use super::Node;
use crate::mazewar::{
    maze::Maze,
    rules::{self, Pose},
    world::{MissileInFlight, Rat, World},
};

impl Node {
    /// The game as of the latest input.
    pub fn world(&self) -> World {
        let tally = self.ledger.tally();
        let (id, name) = (self.rank.id, self.name.clone());
        let in_flight = self.all_missiles().filter_map(|(owner, missile)| {
            Some(MissileInFlight { owner, pose: missile.pose(&self.maze, self.now)? })
        });
        World {
            me: Rat { id, name, pose: self.pose, score: tally.score(), lagging: false },
            tally,
            others: self.others(),
            missiles: in_flight.collect(),
            strangers: self.strangers.iter().cloned().collect(),
        }
    }

    /// A peer that has yet to give up a shared cell is shown where it is about to go.
    fn others(&self) -> Vec<Rat> {
        let mut peers: Vec<_> = self.peers.iter().collect();
        peers.sort_by_key(|peer| peer.rank);

        let cell = |pos| Maze::SIZE.index(pos);
        let [mut is_reported, mut is_shown] = [[false; Maze::SIZE.area()]; 2];
        peers.iter().for_each(|peer| is_reported[cell(peer.pose.pos)] = true);
        is_shown[cell(self.pose.pos)] = true;
        let mut others = Vec::with_capacity(peers.len());
        for peer in peers {
            let mut pos = peer.pose.pos;
            if is_shown[cell(pos)] {
                let is_taken = |pos| is_shown[cell(pos)] || is_reported[cell(pos)];
                let Some(free) = rules::nearest_free(&self.maze, pos, is_taken) else { continue };
                pos = free;
            }
            is_shown[cell(pos)] = true;
            others.push(Rat {
                id: peer.rank.id,
                name: peer.name.clone(),
                pose: Pose { pos, ..peer.pose },
                score: peer.score,
                lagging: peer.is_lagging(self.now),
            });
        }
        others.sort_by(|one, other| (&one.name, one.id).cmp(&(&other.name, other.id)));
        others
    }
}
