//! A rat that plays itself. It knows only what a program in the arena is told: the map, the scores,
//! and what is straight ahead or in a peek.
//!
//! In each turn it adds what it sees to its `memory`, decides how best to `hunt`, and does that
//! unless it must `dodge`. Its `skill` says how quickly and how carefully.

mod dodge;
mod hunt;
mod memory;
mod skill;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use self::{
    dodge::{Dodger, Threat},
    hunt::{POINT_BLANK, PREDICTABLE_FOR, Plan},
    memory::{Memory, Sighting},
    skill::Skill,
};
use super::{
    rules::{self, Command, Maze, Pose, STEP_TIME, Side, distance_in_view},
    view::Perception,
};
use crate::{grid::Dir, strength::Strength};

/// A corridor that was in view this recently is not worth a peek.
const JUST_SEEN: Duration = Duration::from_millis(700);
/// With more other rats than this, an unseen shot is most likely aimed at somebody else.
const FEW_OTHERS: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct RobotSettings {
    pub strength: Strength,
    /// The time between its moves, in place of the usual time for its strength.
    pub interval: Option<Duration>,
}

#[derive(Debug)]
pub struct Robot {
    skill: Skill,
    /// The least time between its steps, even when no match is on.
    step_time: Duration,
    rng: Xoshiro256PlusPlus,
    next_turn: Instant,
    can_step: Instant,
    /// Until then it has yet to react to the last rat or missile that came into view.
    hesitates_until: Instant,
    memory: Memory,
    plan: Option<Plan>,
    peek: Option<Side>,
    /// How many shots the others have fired, and how many rats it has tagged.
    counts: (u64, u32),
    /// When somebody last fired out of its sight.
    alarmed: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
enum Choice {
    Do(Command),
    Peek(Side),
    Wait,
}

impl Robot {
    pub fn new(settings: RobotSettings, seed: u64, now: Instant) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let usual = Skill::of(settings.strength);
        let skill = Skill { interval: settings.interval.unwrap_or(usual.interval), ..usual };
        Self {
            skill,
            step_time: settings.interval.unwrap_or(STEP_TIME),
            // Robots that start together should not march in step.
            next_turn: now + skill.interval.mul_f64(rng.random()),
            rng,
            can_step: now,
            hesitates_until: now,
            memory: Memory::new(),
            plan: None,
            peek: None,
            counts: (0, 0),
            alarmed: None,
        }
    }

    pub fn next_turn(&self) -> Instant {
        self.next_turn
    }

    /// The peek that it began in its last turn, which its next perception is to show.
    pub fn peek(&self) -> Option<Side> {
        self.peek
    }

    /// Call it at [`Self::next_turn`].
    pub fn take_turn(&mut self, now: Instant, maze: &Maze, seen: &Perception) -> Option<Command> {
        let me = seen.me;
        let peek = self.peek.take();
        self.next_turn = now + self.skill.interval;
        self.can_step = self.can_step.max(now + seen.step_delay);

        let is_surprised = self.memory.observe(now, maze, seen);
        self.read_scores(now, seen);
        if is_surprised && self.hesitates_until <= now {
            self.hesitates_until =
                now + self.skill.reaction.mul_f64(self.rng.random_range(0.5..1.5));
        }
        let choice = match now < self.hesitates_until {
            true if !self.skill.anticipates => return None,
            true => peek.map_or(Choice::Wait, Choice::Peek),
            false => self.choose(now, maze, seen),
        };
        self.peek = if let Choice::Peek(side) = choice { Some(side) } else { None };
        let wish = if let Choice::Do(command) = choice { Some(command) } else { None };
        let mut command = self.make_safe(now, maze, me, wish);
        if self.rng.random_bool(self.skill.clumsiness) {
            let keys = [Command::Forward, Command::Left, Command::Right, Command::Fire];
            command = keys.choose(&mut self.rng).copied();
        }
        if command.is_some_and(Command::is_step) {
            if now < self.can_step {
                self.next_turn = self.can_step;
                return None;
            }
            self.can_step = now + self.step_time;
        }
        command
    }

    /// The scores tell of shots and tags that were not seen.
    fn read_scores(&mut self, now: Instant, seen: &Perception) {
        let counts = (seen.shots_by_others, seen.tags);
        if self.skill.anticipates && counts.0 > self.counts.0 && seen.others <= FEW_OTHERS {
            self.alarmed = Some(now).filter(|_| self.memory.missiles.is_empty());
        }
        if counts.1 > self.counts.1 {
            self.memory.forget_empty_cells();
        }
        self.counts = counts;
    }

    /// What it would do if no missile were coming.
    fn choose(&mut self, now: Instant, maze: &Maze, seen: &Perception) -> Choice {
        let me = seen.me;
        let ways = [me.dir, me.dir.turned_left(), me.dir.turned_right(), me.dir.reversed()];
        let is_good_shot = |&dir: &Dir| {
            self.memory.enemies().any(|rat| hunt::would_hit(maze, now, Pose { dir, ..me }, rat))
        };
        if let Some(dir) = ways.into_iter().filter(|_| seen.reload.is_zero()).find(is_good_shot) {
            return Choice::Do(turn_towards(me.dir, dir).unwrap_or(Command::Fire));
        }
        // After a shot that it did not see, it looks every way from which a missile could come.
        let may_hide_missile = |&dir: &Dir| {
            let unseen_since = |pos| now - self.memory.unseen_for(pos, now);
            let next = maze.step(me.pos, dir);
            next.zip(self.alarmed).is_some_and(|(pos, alarmed)| unseen_since(pos) < alarmed)
        };
        let suspect = ways.into_iter().find(may_hide_missile);
        if let Some(turn) = suspect.and_then(|dir| turn_towards(me.dir, dir)) {
            return Choice::Do(turn);
        }
        self.alarmed = None;
        // With no missile to fire, it goes no nearer to an enemy.
        let is_near = |rat: &Sighting| rat.is_within(POINT_BLANK + 1, me.pos);
        if self.skill.anticipates && !seen.reload.is_zero() && self.memory.enemies().any(is_near) {
            return Choice::Wait;
        }
        self.ambush(now, maze, me).unwrap_or_else(|| self.walk(now, maze, me))
    }

    /// Keeps watching a rat that it has just found round the corner, if that may be coming or is
    /// near. One that comes is then shot as it steps into the junction.
    fn ambush(&self, now: Instant, maze: &Maze, me: Pose) -> Option<Choice> {
        let patience = 2 * STEP_TIME + self.skill.reaction;
        let is_worth_watching = |eye: Pose, rat: &Sighting| {
            let distance = distance_in_view(maze, eye, rat.pose.pos);
            now < rat.watched + patience
                && distance
                    .is_some_and(|it| it <= POINT_BLANK || rat.pose.dir == eye.dir.reversed())
        };
        let side = [Side::Left, Side::Right].into_iter().find(|&side| {
            let eye = rules::peek(maze, me, side);
            eye.is_some_and(|eye| self.memory.enemies().any(|rat| is_worth_watching(eye, rat)))
        });
        side.map(Choice::Peek)
    }

    /// One move of its plan. It plans again once that is done, and whenever it knows of a rat.
    fn walk(&mut self, now: Instant, maze: &Maze, me: Pose) -> Choice {
        if let Some(Plan { route, .. }) = &mut self.plan {
            route.pop_if(|pos| *pos == me.pos);
        }
        let way = |Plan { route, goal }: &Plan| match route.last() {
            Some(&next) => Some((Maze::SIZE.direction(me.pos, next)?, true)),
            None => (goal.pos == me.pos).then_some((goal.dir, false)),
        };
        let is_due =
            |plan: &Plan| way(plan).is_none() || (plan.route.is_empty() && plan.goal == me);
        if self.plan.as_ref().is_none_or(is_due) || !self.memory.rats.is_empty() {
            self.plan = hunt::plan(maze, now, me.pos, &self.memory, self.skill.anticipates);
        }
        let Some((dir, is_step)) = self.plan.as_ref().and_then(way) else { return Choice::Wait };
        if let Some(turn) = turn_towards(me.dir, dir) {
            return Choice::Do(turn);
        }
        let is_unseen = |&side: &Side| {
            let first = rules::peek(maze, me, side).and_then(|eye| maze.corridor(eye).next());
            first.is_some_and(|pos| self.memory.unseen_for(pos, now) > JUST_SEEN)
        };
        match [Side::Left, Side::Right].into_iter().find(is_unseen) {
            Some(side) if self.rng.random_bool(self.skill.caution) => Choice::Peek(side),
            _ if is_step => Choice::Do(Command::Forward),
            _ => Choice::Wait,
        }
    }

    /// The wish, or else the first move of an escape if the wish would leave none.
    fn make_safe(
        &mut self,
        now: Instant,
        maze: &Maze,
        me: Pose,
        wish: Option<Command>,
    ) -> Option<Command> {
        let is_attentive = self.rng.random_bool(self.skill.attention);
        let missiles = if is_attentive { &self.memory.missiles[..] } else { &[] };
        let mut dodger =
            Dodger::new(maze, &self.memory.rats, (me, self.can_step), (now, self.skill.interval));
        let interval = dodger.interval;
        // It fears a shot from any near enemy that faces it, or is about to.
        let feared = self.memory.enemies().filter(|rat| {
            self.skill.anticipates
                && rat.is_within(3 * POINT_BLANK, me.pos)
                && wish != Some(Command::Fire)
                && now < rat.seen + PREDICTABLE_FOR
        });
        let unfired = feared.flat_map(|rat| {
            let times = [now + interval, now + 2 * interval].into_iter();
            let times = times.take(if rat.spin.is_some() { 2 } else { 1 });
            times.filter_map(|time| Threat::fired(maze, rat.pose_at(time), time))
        });
        let wish = wish.filter(|command| !command.is_step() || self.can_step <= now);
        let fired = || missiles.iter().copied();
        // If it cannot escape the shots that it fears, it still tries to escape the real ones.
        let safest = dodger.safe_move(wish, fired().chain(unfired));
        safest.or_else(|| dodger.safe_move(wish, fired())).unwrap_or(wish)
    }
}

/// `None` if it faces that way already.
fn turn_towards(facing: Dir, wanted: Dir) -> Option<Command> {
    [None, Some(Command::Right), Some(Command::About), Some(Command::Left)]
        [right_turns(facing, wanted)]
}

fn right_turns(from: Dir, to: Dir) -> usize {
    (to as usize + 4 - from as usize) % 4
}
