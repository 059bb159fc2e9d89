//! A rat that plays itself. It knows only what a person sees: the map, the corridor ahead, and
//! what a peek shows.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IteratorRandom};

use super::{
    rules,
    rules::{Command, Pose, Side, maze::Maze},
    view::View,
};
use crate::grid::{Dir, Pos};

// The chance of each in a turn that calls for it. They are below 1 so that a person can win.
const FIRE_CHANCE: f64 = 0.6;
const DODGE_CHANCE: f64 = 0.5;
const PEEK_CHANCE: f64 = 0.3;

#[derive(Debug)]
pub struct Robot {
    rng: Xoshiro256PlusPlus,
    interval: Duration,
    next_turn: Instant,
    /// Where it is walking to.
    goal: Option<Pos>,
    /// It spends a turn on a peek, as a player does, and acts on the next.
    peeking: Option<Pose>,
    /// A step that the top speed does not yet allow.
    delayed: Option<Command>,
}

/// All that the robot is told of the view, so it cannot cheat by accident.
#[derive(Debug)]
struct Perception {
    me: Pose,
    can_fire: bool,
    nearest_rat: Option<Pos>,
    is_under_fire: bool,
}

impl Perception {
    fn new(maze: &Maze, view: &View, eye: Pose) -> Self {
        let has_rat = |pos| view.opponents().any(|rat| rat.pose.pos == pos);
        let has_incoming = |pos| {
            let incoming = Pose { pos, dir: eye.dir.reversed() };
            view.missiles.iter().any(|shot| shot.pose == incoming && shot.owner != view.my_rat().id)
        };
        Self {
            me: view.my_rat().pose,
            can_fire: view.reload.is_zero(),
            nearest_rat: maze.corridor(eye).find(|&pos| has_rat(pos)),
            is_under_fire: maze.corridor(eye).any(has_incoming),
        }
    }
}

impl Robot {
    /// A person who presses four keys a second is quicker than this, and usually wins.
    pub const USUAL_INTERVAL_MS: u32 = 400;

    pub fn new(interval: Duration, seed: u64, now: Instant) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Robots that start together should not march in step.
        let next_turn = now + interval.mul_f64(rng.random());
        Self { rng, interval, next_turn, goal: None, peeking: None, delayed: None }
    }

    pub fn next_turn(&self) -> Instant {
        self.next_turn
    }

    /// Call it at [`Self::next_turn`].
    pub fn take_turn(&mut self, now: Instant, maze: &Maze, view: &View) -> Option<Command> {
        self.next_turn = now + self.interval;
        let command = self.delayed.take().or_else(|| self.choose(maze, view))?;
        if command.is_step() && !view.step_delay.is_zero() {
            (self.delayed, self.next_turn) = (Some(command), now + view.step_delay);
            return None;
        }
        Some(command)
    }

    fn choose(&mut self, maze: &Maze, view: &View) -> Option<Command> {
        let me = view.my_rat().pose;
        // A peek ends if the rat is tagged meanwhile.
        let peek = self.peeking.take().filter(|eye| maze.step(me.pos, me.dir) == Some(eye.pos));
        let seen = Perception::new(maze, view, peek.unwrap_or(me));
        match peek {
            Some(_) if seen.is_under_fire => None,
            Some(_) => {
                self.goal = seen.nearest_rat.or(self.goal);
                self.walk(maze, me)
            }
            None => self.act(maze, &seen),
        }
    }

    fn act(&mut self, maze: &Maze, seen: &Perception) -> Option<Command> {
        let me = seen.me;
        if seen.nearest_rat.is_some() && seen.can_fire {
            self.goal = seen.nearest_rat;
            return self.rng.random_bool(FIRE_CHANCE).then_some(Command::Fire);
        }
        if seen.is_under_fire && self.rng.random_bool(DODGE_CHANCE) {
            let is_out_of_line = |pos: &Pos| match me.dir {
                Dir::Left | Dir::Right => pos.y != me.pos.y,
                Dir::Up | Dir::Down => pos.x != me.pos.x,
            };
            self.goal = maze.reachable(me.pos).find(is_out_of_line);
        } else if seen.nearest_rat.is_none() && self.rng.random_bool(PEEK_CHANCE) {
            let peeks = [Side::Left, Side::Right].map(|side| rules::peek(maze, me, side));
            let openings =
                peeks.into_iter().flatten().filter(|&eye| maze.corridor(eye).count() > 1);
            self.peeking = openings.choose(&mut self.rng);
        }
        if self.peeking.is_some() { None } else { self.walk(maze, me) }
    }

    /// One step or turn towards the goal. On arrival it picks another.
    fn walk(&mut self, maze: &Maze, me: Pose) -> Option<Command> {
        let first_step = |goal| maze.route(me.pos, |pos| Some(pos) == goal)?.first().copied();
        let way = first_step(self.goal).or_else(|| {
            self.goal = maze.reachable(me.pos).skip(1).choose(&mut self.rng);
            first_step(self.goal)
        })?;
        Some(match way {
            _ if way == me.dir => Command::Forward,
            _ if way == me.dir.turned_left() => Command::Left,
            _ if way == me.dir.turned_right() => Command::Right,
            _ => Command::About,
        })
    }
}
