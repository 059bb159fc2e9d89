//! A model of a person at the keys, to measure the steering with.
//!
//! They see the board late, work out where their keys have taken them since, and aim each press at
//! the middle of the step before its turn. Their timing is off by a normal error.

use std::{collections::VecDeque, f64::consts::TAU, time::Duration};

use rand::{RngExt, SeedableRng};

use crate::{
    game::{
        drivers::agent::{Agent, Choice},
        rules::{Command, Dice, Event, Format, Reply, STEP, Snapshot, Time},
        screen::steering::{Steer, Steering},
    },
    grid::{Dir, Distances, Grid, Pos},
};

const REACTION: Duration = Duration::from_millis(250);
/// The standard deviation.
const TIMING_ERROR: Duration = Duration::from_millis(40);
/// A gap counts as entered at the first try if that is no more steps late than this, which is too
/// soon for a second try.
const GAP_STEPS: usize = 3;

/// Their time is counted in turns, each the time of one step.
pub struct Person {
    /// How many turns old the board is when a key that was pressed for it takes effect.
    lag: usize,
    dice: Dice,
    /// The game's, which their keys reach.
    steering: Steering,
    /// As it was before each turn.
    history: Vec<(Snapshot, Steering)>,
    /// Each key, and the turn that it was meant for.
    pressed: Vec<(usize, Dir)>,
    /// Each key on its way, and the turn at which it arrives.
    in_flight: VecDeque<(usize, Dir)>,
    route: Option<Route>,
    /// Each first try at a one-cell gap, and the turn at which they expected to enter.
    tries: Vec<(usize, Pos)>,
    due: Time,
    /// When and where they started, and then reached each goal.
    pub arrivals: Vec<(Time, Pos)>,
}

impl Person {
    pub fn new(round_trip: Duration, seed: u64) -> Self {
        Self {
            // A press is decided a step and a half ahead, so that it can come early.
            lag: (REACTION + round_trip + STEP * 3 / 2).div_duration_f64(STEP).ceil() as usize,
            dice: Dice::seed_from_u64(seed),
            steering: Steering::default(),
            history: Vec::new(),
            pressed: Vec::new(),
            in_flight: VecDeque::new(),
            route: None,
            tries: Vec::new(),
            due: Time::ZERO,
            arrivals: Vec::new(),
        }
    }

    /// How many gaps they entered at the first try, and how many they tried.
    pub fn gaps(&self) -> (usize, usize) {
        let judged =
            self.tries.iter().filter(|(turn, _)| turn + GAP_STEPS + 1 < self.history.len());
        let was_entered = |&&(turn, gap): &&(usize, Pos)| {
            let around = &self.history[turn.saturating_sub(1)..=turn + GAP_STEPS + 1];
            around.iter().any(|(snapshot, _)| snapshot.here() == Some(gap))
        };
        (judged.clone().filter(was_entered).count(), judged.count())
    }

    /// Decides whether a key is needed at this turn.
    fn plan(&mut self, turn: usize) -> Option<()> {
        let (expected, steering) = self.expect(turn);
        let (here, grid) = (expected.here()?, &expected.field.grid);
        let by_itself = steering.clone().next_move(&expected);
        let goal = self.goal(&expected, here)?;
        let route = self.route.take().filter(|route| route.goal == goal);
        let route = self.route.insert(route.unwrap_or_else(|| Route::to(goal, grid)));
        let way_off = grid.size().way_off(here).filter(|_| expected.am_i_carrying());
        let dir = way_off.or_else(|| route.next(grid, here, by_itself))?;

        let next = grid.step(here, dir);
        if let Some(gap) =
            next.filter(|&it| is_narrow(grid, it, dir) && !is_narrow(grid, here, dir))
        {
            // Until they see how it went, they may aim at the same gap again.
            let mut unseen = self.tries.iter().rev().take_while(|it| it.0 + self.lag + 1 >= turn);
            if !unseen.any(|it| it.1 == gap) {
                self.tries.push((turn, gap));
            }
        }
        if by_itself != Some(dir) {
            self.press(turn, dir);
        }
        Some(())
    }

    /// The board before this turn, if every key has landed as it was meant to since they last saw it.
    fn expect(&self, turn: usize) -> (Snapshot, Steering) {
        let seen = turn.saturating_sub(self.lag);
        let (mut expected, mut steering) = self.history[seen].clone();
        for then in seen..turn {
            for &(_, dir) in self.pressed.iter().filter(|key| key.0 == then) {
                steering.press(Steer::Run(dir));
            }
            let dir = steering.next_move(&expected);
            let to =
                dir.zip(expected.here()).and_then(|(dir, at)| expected.field.grid.step(at, dir));
            let seat = expected.me;
            if let Some((to, me)) =
                to.zip(expected.players.iter_mut().find(|it| Some(it.who.seat) == seat))
            {
                me.pos = to;
                // Most gold is fool's gold, so they go on to the next without waiting to see.
                expected.gold = expected.gold.iter().copied().filter(|&gold| gold != to).collect();
            }
        }
        (expected, steering)
    }

    fn goal(&self, expected: &Snapshot, here: Pos) -> Option<Pos> {
        let to_exit = || expected.field.to_exit().path(here).last();
        match expected.carrier {
            Some(_) if expected.am_i_carrying() => to_exit(),
            Some(carrier) if expected.format() == Format::Chase => {
                // They allow for how far the carrier has gone since they looked.
                let way_out = expected.field.to_exit().path(expected.position(carrier)?);
                way_out.take(self.lag + 1).last()
            }
            _ => {
                let kept =
                    self.route.as_ref().map(|it| it.goal).filter(|&it| expected.shows_gold(it));
                let nearest =
                    || expected.field.grid.reachable(here).find(|&it| expected.shows_gold(it));
                // With none left, the last piece was the real one.
                kept.or_else(nearest).or_else(to_exit)
            }
        }
    }

    fn press(&mut self, turn: usize, dir: Dir) {
        let [radius, angle]: [f64; 2] = self.dice.random();
        let normal = (-2.0 * (1.0 - radius).ln()).sqrt() * (TAU * angle).cos();
        let slip = (normal * TIMING_ERROR.div_duration_f64(STEP)).round() as isize;
        // The first key is pressed in the countdown. No key overtakes another.
        let arrival = if turn == 0 { 0 } else { turn.saturating_add_signed(slip) };
        let last = self.in_flight.back().map_or(0, |key| key.0);
        self.in_flight.push_back((arrival.max(last), dir));
        self.pressed.push((turn, dir));
    }
}

impl Agent for Person {
    fn start(&mut self, _: &Snapshot) {}

    fn handle_event(&mut self, event: &Event, snapshot: &Snapshot) {
        let at = match event {
            Event::Reply(Reply::Found(at, _)) => Some(*at),
            Event::Reply(Reply::Won) => self.history.last().and_then(|(before, _)| before.here()),
            _ => None,
        };
        self.arrivals.extend(at.map(|at| (snapshot.now, at)));
    }

    fn due(&self) -> Option<Time> {
        Some(self.due)
    }

    fn choose(&mut self, snapshot: &Snapshot) -> Choice {
        let turn = self.history.len();
        self.history.push((snapshot.clone(), self.steering.clone()));
        if turn == 0 {
            self.arrivals.extend(snapshot.here().map(|at| (snapshot.now, at)));
            self.plan(0);
        }
        self.plan(turn + 1);
        while self.in_flight.front().is_some_and(|key| key.0 <= turn) {
            let (_, dir) = self.in_flight.pop_front().unwrap();
            self.steering.press(Steer::Run(dir));
        }
        self.due = snapshot.now + STEP;
        self.steering
            .next_move(snapshot)
            .map_or(Choice::Pass, |dir| Choice::Play(Command::Move(dir)))
    }
}

/// Whether there is a wall on both sides of somebody who goes that way.
fn is_narrow(grid: &Grid, pos: Pos, dir: Dir) -> bool {
    [dir.turned_left(), dir.turned_right()].iter().all(|&side| grid.step(pos, side).is_none())
}

/// Of the shortest ways to a goal, those with the fewest turns.
struct Route {
    goal: Pos,
    distances: Distances,
    /// For each cell and each first step from it, the turns that are left.
    turns: Vec<[u32; 4]>,
}

impl Route {
    fn to(goal: Pos, grid: &Grid) -> Self {
        let (size, distances) = (grid.size(), grid.distances([goal]));
        let mut turns = vec![[u32::MAX / 2; 4]; size.area()];
        turns[size.index(goal)] = [0; 4];
        for pos in grid.reachable(goal).skip(1) {
            for dir in Dir::ALL {
                if let Some(next) =
                    grid.step(pos, dir).filter(|&it| distances.get(it) < distances.get(pos))
                {
                    let onward = turns[size.index(next)];
                    let cost = |then: Dir| onward[then as usize] + u32::from(then != dir);
                    turns[size.index(pos)][dir as usize] =
                        Dir::ALL.map(cost).into_iter().min().unwrap();
                }
            }
        }
        Self { goal, distances, turns }
    }

    fn next(&self, grid: &Grid, here: Pos, heading: Option<Dir>) -> Option<Dir> {
        self.distances.get(here).filter(|&steps| steps > 0)?;
        let turns = self.turns[grid.size().index(here)];
        Dir::ALL.into_iter().min_by_key(|&dir| {
            (turns[dir as usize] + u32::from(Some(dir) != heading), Some(dir) != heading)
        })
    }
}
