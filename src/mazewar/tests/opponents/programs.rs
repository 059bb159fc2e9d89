//! Simple programs, and a model of a person. They play by lines of JSON, as entries in the arena do,
//! and share no tactics with the robots.

use std::collections::VecDeque;

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IteratorRandom};
use serde::Deserialize;

use crate::{
    grid::{Dir, Pos},
    mazewar::rules::{Maze, Pose, from_compass},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Turns on the spot, and fires at any rat ahead.
    Spinner,
    /// Walks to one random cell after another, and fires at any rat ahead.
    Hunter,
    /// Stands still, fires at any rat ahead, and steps out of a missile's way.
    Dodger,
    /// A spinner that dodges.
    Sentry,
    /// A hunter that dodges.
    Veteran,
    /// A veteran who sees everything 300 ms late, presses four keys a second, looks down half of the
    /// side corridors, and fails to dodge a third of the missiles.
    Person,
}

#[derive(Clone, Deserialize)]
struct Line {
    me: Thing,
    others: Vec<Thing>,
    missiles: Vec<Thing>,
    missile: Option<serde::de::IgnoredAny>,
}

#[derive(Clone, Copy, Deserialize)]
struct Thing {
    x: usize,
    y: usize,
    dir: char,
}

impl Thing {
    fn pose(&self) -> Pose {
        Pose::new(self.x, self.y, from_compass(self.dir).unwrap())
    }
}

pub struct Program {
    style: Style,
    maze: Maze,
    rng: Xoshiro256PlusPlus,
    /// The lines that a person has yet to react to.
    unread: VecDeque<Line>,
    turns_to_next_key: u32,
    goal: Option<Pos>,
    /// The path of the last missile that it saw, and for how many more turns it keeps clear of that.
    danger: (Vec<Pos>, usize),
    is_heeding_missiles: bool,
    last_junction: Option<Pos>,
}

impl Program {
    pub fn new(style: Style, maze: &Maze, seed: u64) -> Self {
        Self {
            style,
            maze: maze.clone(),
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            unread: VecDeque::new(),
            turns_to_next_key: 0,
            goal: None,
            danger: (Vec::new(), 0),
            is_heeding_missiles: true,
            last_junction: None,
        }
    }

    pub fn answer(&mut self, line: &str) -> &'static str {
        let mut line: Line = serde_json::from_str(line).unwrap();
        let me = line.me.pose();
        if self.style == Style::Person {
            self.unread.push_back(line.clone());
            if self.unread.len() <= 3 {
                return "wait";
            }
            line = self.unread.pop_front().unwrap();
            if line.missiles.is_empty() && self.danger.1 == 0 {
                self.is_heeding_missiles = self.rng.random_ratio(2, 3);
            }
        }
        self.take_in(&line);
        if self.turns_to_next_key > 0 {
            self.turns_to_next_key -= 1;
            return "wait";
        }
        if self.style == Style::Person {
            self.turns_to_next_key = self.rng.random_range(1..=2);
        }
        self.choose(me, &line)
    }

    fn take_in(&mut self, line: &Line) {
        self.danger.1 = self.danger.1.saturating_sub(1);
        let incoming = line.missiles.iter().map(Thing::pose);
        if let Some(missile) =
            incoming.into_iter().find(|it| it.dir == line.me.pose().dir.reversed())
        {
            let path: Vec<_> =
                [missile.pos].into_iter().chain(self.maze.corridor(missile)).collect();
            self.danger = (path.clone(), 2 * path.len());
        }
        if self.style == Style::Person {
            self.goal = line.others.first().map(|rat| rat.pose().pos).or(self.goal);
        }
    }

    fn choose(&mut self, me: Pose, line: &Line) -> &'static str {
        let dodges =
            !matches!(self.style, Style::Spinner | Style::Hunter) && self.is_heeding_missiles;
        let danger = if dodges && self.danger.1 > 0 { self.danger.0.clone() } else { Vec::new() };
        if danger.contains(&me.pos)
            && let Some(route) = self.maze.route(me.pos, |pos| !danger.contains(&pos))
        {
            return ["forward", "right", "back", "left"][right_turns(me.dir, route[0])];
        }
        let is_ahead = |rat: &Thing| self.maze.corridor(me).any(|pos| pos == rat.pose().pos);
        if line.missile.is_none() && line.others.iter().any(is_ahead) {
            return "fire";
        }
        match self.style {
            Style::Spinner | Style::Sentry => "left",
            Style::Dodger if self.maze.step(me.pos, me.dir).is_none() => "left",
            Style::Dodger => "wait",
            Style::Hunter | Style::Veteran | Style::Person => self.walk(me, &danger),
        }
    }

    fn walk(&mut self, me: Pose, danger: &[Pos]) -> &'static str {
        let is_open = |dir| self.maze.step(me.pos, dir).is_some();
        let sides = [("left", me.dir.turned_left()), ("right", me.dir.turned_right())];
        if self.style == Style::Person
            && self.last_junction.replace(me.pos) != Some(me.pos)
            && let Some((turn, _)) =
                sides.into_iter().filter(|it| is_open(it.1)).choose(&mut self.rng)
            && self.rng.random()
        {
            // They look for long enough to see what is there.
            self.turns_to_next_key = 3;
            return turn;
        }
        let goal = self.goal.filter(|&goal| goal != me.pos);
        self.goal = goal.or_else(|| self.maze.reachable(me.pos).skip(1).choose(&mut self.rng));
        let way = self.maze.route(me.pos, |pos| Some(pos) == self.goal).unwrap()[0];
        if self.maze.step(me.pos, way).is_some_and(|next| danger.contains(&next)) {
            return "wait";
        }
        ["forward", "right", "about", "left"][right_turns(me.dir, way)]
    }
}

fn right_turns(from: Dir, to: Dir) -> usize {
    (to as usize + 4 - from as usize) % 4
}
