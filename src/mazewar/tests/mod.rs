//! Real hosts on an imaginary network, with a clock that jumps to the next thing that happens.
//!
//! One seed decides everything, and the promises are checked after every step of every test.

mod bottleneck;
mod figures;
mod hostile;
mod hosting;
mod match_promises;
mod matches;
mod network;
mod news;
mod opponents;
mod play;
mod presence;
mod process;
mod promises;
mod returning;
mod robots;
mod schedules;
mod storm;
mod teams;
mod topology;

use std::time::{Duration, Instant};

use rand::{
    RngExt, SeedableRng,
    rngs::{StdRng, Xoshiro256PlusPlus},
};

use self::{
    network::Network,
    process::{Life, Process},
    promises::Audit,
    topology::{Joiner, Topology},
};
use super::{
    drivers::local_players::{Lineup, LocalPlayers},
    protocol::{
        links::{Config, Links},
        wire::Ticket,
    },
    robot::{Robot, RobotSettings},
    rules::{Command, Maze, Pose},
    view::{Event, Rat, Request, View},
};
use crate::{
    grid::{Dir, Grid, Pos},
    strength::Strength,
};

/// A player's place in [`Lan::hosts`].
type Who = usize;

const NORTH: Dir = Dir::Right;
const SOUTH: Dir = Dir::Left;

/// The date on which every simulation starts, in microseconds since 1970.
const CALENDAR_US: u64 = 1_700_000_000_000_000;

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// In the built-in maze's long corridor, where x runs from 1 to 30.
fn at(x: usize, dir: Dir) -> Pose {
    Pose::new(x, 6, dir)
}

fn maze_of(is_floor: impl Fn(Pos) -> bool) -> Maze {
    Maze::parse(&Grid::from_fn(Maze::SIZE, |pos| !is_floor(pos)).to_string()).unwrap().0
}

fn lineup(name: &str, start: Option<Pose>, bots: usize) -> Lineup {
    Lineup { name: Some(name.parse().unwrap()), start, bots, ..Lineup::default() }
}

struct Lan {
    maze: Maze,
    rng: Xoshiro256PlusPlus,
    epoch: Instant,
    now: Instant,
    hosts: Vec<Process>,
    net: Network,
    topology: Topology,
    audit: Audit,
    /// How wrong the calendar is for those who join from now on.
    clock_error_us: i64,
    /// Whether to print every datagram.
    is_traced: bool,
}

impl Lan {
    fn new(seed: u64) -> Self {
        Self::in_maze(Maze::built_in(), seed)
    }

    fn in_maze(maze: Maze, seed: u64) -> Self {
        let (mut rng, now) = (Xoshiro256PlusPlus::seed_from_u64(seed), Instant::now());
        let (net, audit) = (Network::new(rng.random()), Audit::default());
        Self {
            maze,
            rng,
            epoch: now,
            now,
            hosts: Vec::new(),
            net,
            topology: Topology::default(),
            audit,
            clock_error_us: 0,
            is_traced: false,
        }
    }

    /// A game that has been going for a while, with a rat at each of these places.
    fn with<const N: usize>(poses: [Pose; N]) -> (Self, [Who; N]) {
        let mut lan = Self::new(0);
        let mut names = ["ann", "bob", "cat", "dan"].into_iter();
        let players = poses.map(|pose| lan.join(names.next().unwrap(), Some(pose)));
        lan.run(ms(600));
        (lan, players)
    }

    fn join(&mut self, name: &str, start: Option<Pose>) -> Who {
        self.join_with_bots(name, start, 0)
    }

    fn join_with_bots(&mut self, name: &str, start: Option<Pose>, bots: usize) -> Who {
        let who = self.add_process(lineup(name, start, bots));
        self.wake(who);
        who
    }

    /// On the first LAN, with no unicast. It is not yet woken.
    fn add_process(&mut self, lineup: Lineup) -> Who {
        let who = self.hosts.len();
        let chance = (self.ticket(who), self.rng.random());
        let links = Links::new(Config::default(), &self.maze, StdRng::seed_from_u64(0), self.now);
        let host = LocalPlayers::new(&self.maze, lineup, links, chance, self.now);
        self.hosts.push(Process::new(host, self.now));
        who
    }

    fn ticket(&self, who: Who) -> Ticket {
        let calendar = CALENDAR_US + (self.now - self.epoch).as_micros() as u64 + who as u64;
        Ticket(calendar.saturating_add_signed(self.clock_error_us))
    }

    fn automate(&mut self, who: Who, interval: Duration) {
        self.automate_with(
            who,
            RobotSettings { strength: Strength::Hard, interval: Some(interval) },
        );
    }

    fn automate_with(&mut self, who: Who, robots: RobotSettings) {
        if let Some(Joiner { lineup, .. }) = &mut self.hosts[who].joiner {
            (lineup.is_robot, lineup.robots) = (true, robots);
            return;
        }
        let robot = Robot::new(robots, self.rng.random(), self.now);
        self.hosts[who].host.local.rats[0].robot = Some(robot);
        self.wake(who);
    }

    fn stop_robots(&mut self) {
        for process in &mut self.hosts {
            process.host.local.rats[0].robot = None;
            if let Some(joiner) = &mut process.joiner {
                joiner.lineup.is_robot = false;
            }
        }
    }

    fn command(&mut self, who: Who, command: Command) {
        let before = self.view(who);
        self.hosts[who].host.handle_request(self.now, Request::Command(command)).unwrap();
        self.flush(who);
        let moves_rat = |event: &Event| matches!(event, Event::TaggedBy(_) | Event::MatchStarted);
        if !self.collect_events(who).iter().any(moves_rat) {
            promises::check_obeyed(&self.maze, &before, command, &self.view(who));
        }
        self.wake(who);
    }

    /// Runs to a cell in no time at all.
    fn walk(&mut self, who: Who, goal: Pos) {
        let in_the_way: Vec<_> = self.view(who).others.iter().map(|rat| rat.pose.pos).collect();
        let open = maze_of(|pos| self.maze.is_floor(pos) && !in_the_way.contains(&pos));
        for dir in open.route(self.pose(who).pos, |pos| pos == goal).unwrap() {
            while self.pose(who).dir != dir {
                self.command(who, Command::Right);
            }
            self.command(who, Command::Forward);
        }
    }

    fn quit(&mut self, who: Who) {
        self.hosts[who].host.leave(self.now);
        self.flush(who);
        self.crash(who);
    }

    fn crash(&mut self, who: Who) {
        self.hosts[who].life = Life::Gone;
    }

    fn suspend(&mut self, who: Who) {
        self.hosts[who].life = Life::Suspended;
    }

    /// As a suspension, but the whole machine stops, so nothing is kept for the process.
    fn sleep(&mut self, who: Who) {
        self.suspend(who);
        self.hosts[who].is_asleep = true;
    }

    fn resume(&mut self, who: Who) {
        (self.hosts[who].life, self.hosts[who].is_asleep) = (Life::Running, false);
        self.wake(who);
    }

    fn view(&self, who: Who) -> View {
        self.hosts[who].host.player().unwrap().view()
    }

    fn rat(&self, who: Who) -> Rat {
        self.view(who).my_rat().clone()
    }

    fn score(&self, who: Who) -> i32 {
        self.rat(who).score
    }

    fn pose(&self, who: Who) -> Pose {
        self.rat(who).pose
    }

    /// All that this player has been told.
    fn messages(&self, who: Who) -> Vec<String> {
        self.hosts[who].events.iter().map(Event::to_string).collect()
    }

    fn all(&self, life: Life) -> Vec<Who> {
        (0..self.hosts.len()).filter(|&who| self.hosts[who].life == life).collect()
    }

    /// How long it takes for the condition to hold, to the millisecond.
    #[track_caller]
    fn time_until(&mut self, mut condition: impl FnMut(&Self) -> bool) -> Duration {
        let start = self.now;
        while !condition(self) {
            assert!(self.now - start < ms(30_000), "it never happened");
            self.run(ms(1));
        }
        self.now - start
    }

    fn trace(&self, what: std::fmt::Arguments) {
        if self.is_traced {
            println!("{:7.3} {what}", (self.now - self.epoch).as_secs_f64());
        }
    }
}
