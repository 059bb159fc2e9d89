//! Where our rat is: its moves, and where it goes when it is tagged, comes back or must give way.

use std::{mem, time::Instant};

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

use super::{Node, knowledge::Knowledge};
use crate::{
    grid::Pos,
    mazewar::rules::{self, Command, Maze, Pose, Trail},
};

impl Node {
    pub fn handle_command(&mut self, now: Instant, command: Command) {
        self.now = now;
        self.set_away(false);
        self.follow_match();
        self.take_hits();
        if command == Command::Fire {
            return self.fire();
        }
        let is_taken = |pos| self.knowledge.peers.is_occupied(pos);
        self.move_to(rules::moved(self.maze(), self.pose, command, is_taken));
        if command.is_step() {
            self.last_step = Some(now);
            self.take_hits();
        }
    }

    /// A rat comes back to its cell, or to the nearest one that is free and safe.
    pub(super) fn set_away(&mut self, is_away: bool) {
        if mem::replace(&mut self.is_away, is_away) != is_away {
            let (maze, from) = (self.maze(), self.pose.pos);
            let free = self.find_place(|is_taken| rules::nearest_free(maze, from, is_taken));
            self.pose.pos = free.filter(|_| !is_away).unwrap_or(from);
            self.trail = Trail::new(self.pose.pos, self.now);
            self.pace.note_change(self.now);
        }
    }

    fn move_to(&mut self, pose: Pose) {
        if pose != self.pose {
            self.pose = pose;
            self.trail.move_to(pose.pos, self.now);
            self.pace.note_change(self.now);
        }
    }

    /// Puts the rat in a random cell that is free and safe. It starts a new trail there.
    pub(super) fn respawn(&mut self) {
        let mut rng = Xoshiro256PlusPlus::from_rng(&mut self.rng);
        let place = self.find_place(|is_taken| {
            rules::spawn(self.maze(), |pos| pos == self.pose.pos || is_taken(pos), &mut rng)
        });
        self.pose = place.unwrap_or(self.pose);
        self.trail = Trail::new(self.pose.pos, self.now);
        self.pace.note_change(self.now);
    }

    /// Lets `choose` pick a cell with no rat, which is in no missile's path if there is such a cell.
    fn find_place<T>(
        &self,
        mut choose: impl FnMut(&dyn Fn(Pos) -> bool) -> Option<T>,
    ) -> Option<T> {
        let Knowledge { maze, peers, .. } = &self.knowledge;
        let mut is_unsafe = [false; Maze::SIZE.area()];
        let paths = self.knowledge.missiles().flat_map(|(_, missile)| missile.path(maze, self.now));
        for pos in paths.chain(peers.iter().filter(|it| !it.is_away).map(|it| it.pose.pos)) {
            is_unsafe[Maze::SIZE.index(pos)] = true;
        }
        choose(&|pos| is_unsafe[Maze::SIZE.index(pos)])
            .or_else(|| choose(&|pos| peers.is_occupied(pos)))
    }

    /// Steps aside if a peer that ranks ahead of us is in our cell.
    pub(super) fn give_way(&mut self) {
        let Pose { pos, dir } = self.pose;
        let is_taken = |pos| self.knowledge.peers.is_occupied(pos);
        if !self.is_away
            && self.peers_ranked_ahead().any(|peer| peer.occupies(pos))
            && let Some(pos) = rules::nearest_free(self.maze(), pos, is_taken)
        {
            self.move_to(Pose { pos, dir });
        }
    }
}
