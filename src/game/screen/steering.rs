//! Turns a player's keys into steps, in a game with rounds.
//!
//! A terminal reports no key release, so a run goes on until something ends it, as in Pac-Man. At
//! top speed a cell passes in a tenth of a second, so a turn that is a little off is helped.

use std::collections::VecDeque;

use crate::{
    game::rules::Snapshot,
    grid::{Dir, Pos},
};

/// How many cells ahead a turn into a wall is remembered for.
const EARLY_CELLS: usize = 4;
/// An opening this near ahead is preferred to one that has just been passed.
const NEAR_CELLS: usize = 2;
/// Taps of one key that may wait for the top speed. One more shows that the key is held.
const MAX_TAPS: usize = 3;
/// Changes of direction that may wait. More are the mashing of keys, of which the last counts.
const MAX_TURNS: usize = 2;
const MAX_WAITING: usize = 64;

/// What a key asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steer {
    Run(Dir),
    Step(Dir),
    Stop,
}

#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// Keys that wait for the next step.
    waiting: VecDeque<Steer>,
    /// Whether a step key repeats. It then runs on by one step at most when it is let go.
    is_held: bool,
    /// The direction of the latest run, which may have ended.
    heading: Option<Dir>,
    is_running: bool,
    /// A turn to be taken at the first opening.
    turn: Option<Dir>,
    /// After a turn in the open, the sides on which lies a line that the player may have meant.
    leeway: Vec<Dir>,
}

impl Steering {
    pub fn press(&mut self, steer: Steer) {
        match steer {
            Steer::Stop => *self = Self { heading: self.heading, ..Self::default() },
            Steer::Run(_) => {
                self.waiting.retain(|it| matches!(it, Steer::Run(_)));
                if self.waiting.back() != Some(&steer) {
                    self.waiting.truncate(MAX_TURNS - 1);
                    self.waiting.push_back(steer);
                }
            }
            Steer::Step(_) => {
                self.waiting.retain(|it| matches!(it, Steer::Step(_)));
                (self.heading, self.is_running, self.turn) = (None, false, None);
                let alike = self.waiting.iter().rev().take_while(|&&it| it == steer).count();
                self.is_held |= alike >= MAX_TAPS;
                if (alike == 0 || !self.is_held) && self.waiting.len() < MAX_WAITING {
                    self.waiting.push_back(steer);
                }
            }
        }
    }

    /// Before a round starts, only the last key counts.
    pub fn press_early(&mut self, steer: Steer) {
        *self = Self::default();
        self.press(steer);
    }

    /// Whether [`Self::next_move`] should be called when a step is next allowed.
    pub fn is_active(&self) -> bool {
        self.is_running || self.is_held || !self.waiting.is_empty()
    }

    /// The step to make now. It is never one into a wall.
    pub fn next_move(&mut self, snapshot: &Snapshot) -> Option<Dir> {
        let here = Spot { snapshot, pos: snapshot.here()? };
        if let Some(turn) = self.turn.filter(|&turn| here.is_open(turn)) {
            return Some(self.run(turn));
        }
        while let Some(steer) = self.waiting.pop_front() {
            match steer {
                Steer::Step(dir) if here.is_open(dir) => return Some(dir),
                Steer::Run(dir) => {
                    if let Some(step) = self.change_course(here, dir) {
                        return Some(step);
                    }
                }
                Steer::Step(_) | Steer::Stop => {}
            }
        }
        self.is_held = false;
        let heading = self.heading.filter(|_| self.is_running)?;
        let step = self.side_step(here, heading).or(Some(heading).filter(|&it| here.is_open(it)));
        self.is_running = step.is_some();
        step
    }

    fn run(&mut self, dir: Dir) -> Dir {
        (self.heading, self.is_running, self.turn) = (Some(dir), true, None);
        self.leeway.clear();
        dir
    }

    /// `None` leaves the step to the run that is going on, if there is one.
    fn change_course(&mut self, here: Spot, dir: Dir) -> Option<Dir> {
        self.turn = None;
        if self.is_running && self.heading == Some(dir) {
            return None;
        }
        // A turn at a piece of gold that comes a cell early would lose the piece.
        if let Some(heading) = self.heading.filter(|_| self.is_running)
            && here.has_gold_on(heading)
            && here.has_opening(heading, dir)
            && !here.has_gold_on(dir)
        {
            self.turn = Some(dir);
            return Some(heading);
        }
        let (across, was_running) =
            (self.heading.filter(|&it| is_across(it, dir)), self.is_running);
        if here.is_open(dir) {
            self.run(dir);
            let sides =
                across.filter(|_| was_running).into_iter().flat_map(|it| [it, it.reversed()]);
            self.leeway.extend(sides.filter(|&side| here.has_opening(side, dir)));
            return Some(dir);
        }
        let Some(heading) = across else {
            self.is_running = false;
            return None;
        };
        let reach = if was_running { EARLY_CELLS } else { 1 };
        let ahead = here.line(heading).take(reach).position(|spot| spot.is_open(dir));
        let is_late = here.has_opening(heading.reversed(), dir);
        // Stepping back costs the time that it takes, so it is fair to the others.
        let way = match ahead {
            Some(cells) if cells < NEAR_CELLS || !is_late => heading,
            _ if is_late => heading.reversed(),
            _ => return None,
        };
        self.run(way);
        self.turn = Some(dir);
        Some(way)
    }

    /// One step onto the line beside ours, for gold or a door that our own line misses.
    fn side_step(&mut self, here: Spot, heading: Dir) -> Option<Dir> {
        let side = self.leeway.iter().copied().find(|&side| {
            let is_gold_beside = here.has_gold_on(side);
            let is_door_beside = !here.is_open(heading) && here.has_opening(side, heading);
            is_door_beside || is_gold_beside && !here.line(heading).any(Spot::has_gold)
        })?;
        self.leeway.clear();
        Some(side)
    }
}

fn is_across(one: Dir, other: Dir) -> bool {
    one != other && one != other.reversed()
}

/// A cell, as a place to steer from.
#[derive(Clone, Copy)]
struct Spot<'a> {
    snapshot: &'a Snapshot,
    pos: Pos,
}

impl Spot<'_> {
    fn next(self, dir: Dir) -> Option<Self> {
        Some(Self { pos: self.snapshot.field.map.step(self.pos, dir)?, ..self })
    }

    /// The cells that way, up to the first wall.
    fn line(self, dir: Dir) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next(dir), move |spot| spot.next(dir))
    }

    /// The edge of the map is open to the carrier.
    fn is_open(self, dir: Dir) -> bool {
        let is_edge = self.snapshot.settings.size.neighbour(self.pos, dir).is_none();
        self.next(dir).is_some() || is_edge && self.snapshot.am_i_carrying()
    }

    /// Once the real gold is found, the rest is not worth a step.
    fn has_gold(self) -> bool {
        self.snapshot.carrier.is_none() && self.snapshot.shows_gold(self.pos)
    }

    fn has_gold_on(self, side: Dir) -> bool {
        self.next(side).is_some_and(Self::has_gold)
    }

    /// Whether the way is open from the cell on that side.
    fn has_opening(self, side: Dir, way: Dir) -> bool {
        self.next(side).is_some_and(|spot| spot.is_open(way))
    }
}

#[cfg(test)]
mod tests {
    use super::{Steer::*, *};
    use crate::{
        game::{
            drivers::simulated::MemoryGame,
            maps::level::Level,
            rules::{Format, Kind},
        },
        grid::Dir::*,
    };

    /// A corridor with a gap at x = 6, over a room with a door at x = 9.
    const MAP: &str = "1\n**************\n*            *\n****** *******\n*            *\n\
                       *            *\n*            *\n********* ****\n*            *\n**************";

    /// Where the player stands in the end. Each key is pressed before the step with its number.
    fn walk(
        from: (usize, usize),
        gold: &[(usize, usize)],
        keys: &[(usize, Steer)],
    ) -> (usize, usize) {
        let mut game = MemoryGame::new(&Level::parse(MAP).unwrap(), Format::Rounds, None, 1);
        let id = game.join(Kind::Human, None).unwrap();
        let mut snapshot = game.snapshot(Some(id));
        snapshot.gold = gold.iter().map(|&(x, y)| Pos::new(x, y)).collect();
        let (mut steering, mut pos) = (Steering::default(), Pos::new(from.0, from.1));
        for step in 0..30 {
            for &(_, steer) in keys.iter().filter(|key| key.0 == step) {
                steering.press(steer);
            }
            snapshot.players[0].pos = pos;
            if let Some(dir) = steering.next_move(&snapshot) {
                pos = snapshot.field.map.step(pos, dir).expect("a step into a wall");
            }
            if snapshot.shows_gold(pos) {
                break;
            }
        }
        (pos.x, pos.y)
    }

    #[test]
    fn a_run_lasts_until_a_wall_a_stop_or_a_step_and_turns_back_at_once() {
        assert_eq!(walk((1, 1), &[], &[(0, Run(Right))]), (12, 1));
        assert_eq!(walk((1, 1), &[], &[(0, Run(Right)), (3, Stop)]), (4, 1));
        assert_eq!(walk((1, 1), &[], &[(0, Run(Right)), (3, Step(Left))]), (3, 1));
        assert_eq!(walk((1, 1), &[], &[(0, Run(Right)), (3, Run(Left)), (4, Stop)]), (3, 1));
    }

    #[test]
    fn a_turn_takes_a_gap_from_four_cells_early_to_one_late() {
        let turn_at = |x: usize| walk((1, 1), &[], &[(0, Run(Right)), (x - 1, Run(Down))]);
        assert_eq!([2, 5, 6, 7, 8].map(turn_at), [(6, 5), (6, 5), (6, 5), (6, 5), (12, 1)]);
        assert_eq!(walk((12, 1), &[], &[(0, Run(Left)), (1, Run(Down))]), (1, 1));
    }

    #[test]
    fn another_key_withdraws_a_turn_that_is_remembered() {
        assert_eq!(walk((1, 1), &[], &[(0, Run(Right)), (2, Run(Down)), (3, Run(Right))]), (12, 1));
    }

    #[test]
    fn two_turns_within_one_step_both_count() {
        assert_eq!(walk((1, 3), &[], &[(0, Run(Right)), (2, Run(Down)), (2, Run(Right))]), (12, 4));
    }

    #[test]
    fn a_turn_in_the_open_that_is_a_cell_off_still_reaches_gold_or_a_door() {
        let turn_at =
            |x: usize, gold: &[_]| walk((1, 3), gold, &[(0, Run(Right)), (x - 1, Run(Down))]);
        assert_eq!([2, 3, 4, 5, 6].map(|x| turn_at(x, &[(4, 5)]).0), [2, 4, 4, 4, 6]);
        assert_eq!([7, 8, 9, 10, 11].map(|x| turn_at(x, &[]).1), [5, 7, 7, 7, 5]);
        assert_eq!(turn_at(3, &[(4, 4), (3, 5)]), (3, 5), "it left a line that has gold");
    }

    #[test]
    fn a_turn_just_before_gold_takes_the_gold_first() {
        let turn_at = |x: usize| walk((1, 3), &[(5, 3)], &[(0, Run(Right)), (x - 1, Run(Down))]);
        assert_eq!([3, 4].map(turn_at), [(3, 5), (5, 3)]);
    }

    #[test]
    fn a_run_from_a_standstill_keeps_to_its_line() {
        assert_eq!(walk((8, 3), &[(7, 4)], &[(0, Run(Down))]), (8, 5));
    }

    #[test]
    fn three_taps_wait_but_a_held_step_key_runs_on_by_one_at_most() {
        assert_eq!(walk((1, 1), &[], &[(0, Step(Right)); 3]), (4, 1));
        let held = Vec::from_iter((0..21).map(|press| (press / 3, Step(Right))));
        assert_eq!(walk((1, 1), &[], &held), (8, 1));
    }
}
