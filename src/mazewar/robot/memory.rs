//! What a robot remembers of all that it has seen: rats, missiles, and where nobody was.

use std::time::{Duration, Instant};

use super::{dodge::Threat, right_turns};
use crate::{
    grid::{Dir, Pos},
    mazewar::{
        rules::{Id, Maze, Pose, STEP_TIME, distance_in_view},
        view::{Perception, SeenRat},
    },
};

/// How long a rat is taken to be where it was last seen.
const SIGHTING_LASTS: Duration = Duration::from_secs(10);
/// After this long, a cell that was empty is as likely to hold a rat as any other.
const EMPTINESS_LASTS: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Memory {
    pub rats: Vec<Sighting>,
    pub missiles: Vec<Threat>,
    /// When each cell was last in view.
    looked: Vec<Option<Instant>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub id: Id,
    pub pose: Pose,
    pub seen: Instant,
    /// When it was first seen in this cell.
    pub arrived: Instant,
    /// Since when it has been in view, and in this cell.
    pub watched: Instant,
    /// It came to this cell by a step forward.
    pub has_advanced: bool,
    /// If it was turning on the spot, by how many right angles to the right and in how long.
    pub spin: Option<(usize, Duration)>,
    /// It stepped out of view, and this is where it must have gone.
    pub is_guess: bool,
    pub is_enemy: bool,
}

impl Sighting {
    /// Whether it was on the move when last seen.
    pub fn is_running(&self) -> bool {
        self.has_advanced && self.seen <= self.arrived + STEP_TIME
    }

    /// Whether it would be so few steps from a cell, if there were no walls.
    pub fn is_within(&self, steps: usize, Pos { x, y }: Pos) -> bool {
        self.pose.pos.x.abs_diff(x) + self.pose.pos.y.abs_diff(y) <= steps
    }

    /// Its pose at a later time, if it stays in its cell and keeps turning as it did.
    pub fn pose_at(&self, time: Instant) -> Pose {
        let Some((angle, period)) = self.spin else { return self.pose };
        let turns = (time - self.seen).div_duration_f32(period).round() as usize;
        Pose { dir: Dir::ALL[(self.pose.dir as usize + angle * (turns % 4)) % 4], ..self.pose }
    }
}

impl Memory {
    pub fn new() -> Self {
        Self { rats: Vec::new(), missiles: Vec::new(), looked: vec![None; Maze::SIZE.area()] }
    }

    pub fn enemies(&self) -> impl Iterator<Item = &Sighting> {
        self.rats.iter().filter(|rat| rat.is_enemy)
    }

    /// How long a cell has been out of view, up to a limit.
    pub fn unseen_for(&self, pos: Pos, now: Instant) -> Duration {
        let looked = self.looked[Maze::SIZE.index(pos)];
        looked.map_or(EMPTINESS_LASTS, |looked| EMPTINESS_LASTS.min(now - looked))
    }

    /// A rat that was tagged can reappear in any cell.
    pub fn forget_empty_cells(&mut self) {
        self.looked.fill(None);
    }

    /// Takes in what is in sight of the eye. True if that holds a new enemy or a new missile.
    pub fn observe(&mut self, now: Instant, maze: &Maze, seen: &Perception) -> bool {
        let Perception { me, eye, .. } = *seen;
        for pos in maze.corridor(eye).chain([me.pos]) {
            self.looked[Maze::SIZE.index(pos)] = Some(now);
        }
        let mut is_surprised = false;
        for &rat in &seen.rats {
            is_surprised |= self.see_rat(now, maze, rat);
        }
        let is_in_view = |pos| pos == me.pos || distance_in_view(maze, eye, pos).is_some();
        self.rats.retain_mut(|rat| {
            if rat.seen == now || !is_in_view(rat.pose.pos) {
                return now < rat.seen + SIGHTING_LASTS;
            }
            let hidden = maze.corridor(rat.pose).next().filter(|&pos| !is_in_view(pos));
            rat.pose.pos = hidden.unwrap_or(rat.pose.pos);
            hidden.is_some() && !std::mem::replace(&mut rat.is_guess, true)
        });

        self.missiles.retain(|threat| !threat.is_over(maze, now));
        for &missile in &seen.missiles {
            if !self.missiles.iter().any(|known| known.explains(maze, missile, now)) {
                self.missiles.push(Threat::seen(missile, now));
                is_surprised = true;
            }
        }
        is_surprised
    }

    /// True if it is an enemy that was not expected.
    fn see_rat(&mut self, now: Instant, maze: &Maze, rat: SeenRat) -> bool {
        let SeenRat { id, pose, is_enemy } = rat;
        let index = self.rats.iter().position(|known| known.id == id);
        let earlier = index.map(|index| self.rats.swap_remove(index));
        let (arrived, has_advanced) = match earlier {
            Some(it) if it.pose == pose => (it.arrived, it.has_advanced),
            Some(it) if it.pose.pos == pose.pos => (it.arrived, false),
            Some(it) => (now, distance_in_view(maze, it.pose, pose.pos).is_some()),
            None => (now, false),
        };
        let just_before =
            earlier.filter(|it| it.pose.pos == pose.pos && now <= it.seen + 2 * STEP_TIME);
        let watched = just_before.map_or(now, |it| it.watched);
        let spin = just_before
            .filter(|it| it.pose != pose && now < it.seen + STEP_TIME)
            .map(|it| (right_turns(it.pose.dir, pose.dir), now - it.seen));
        let (seen, is_guess) = (now, false);
        let sighting =
            Sighting { id, pose, seen, arrived, watched, has_advanced, spin, is_guess, is_enemy };
        self.rats.push(sighting);
        is_enemy && earlier.is_none_or(|it| it.seen + Duration::from_secs(2) < now)
    }
}
