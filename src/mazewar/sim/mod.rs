//! Real nodes on an imaginary network, with a clock that jumps to the next thing that happens.
//!
//! One seed decides everything, and the promises are checked after every step of every test.

mod figures;
mod hostile;
mod network;
mod play;
mod promises;
mod robots;
mod schedules;
mod storm;

use std::{
    iter,
    rc::Rc,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use self::{network::Network, promises::Audit};
use super::{
    maze::Maze,
    node::{Newcomer, Node},
    robot::Robot,
    rules::{Command, Pose},
    wire::{State, Ticket},
    world::{Event, World},
};
use crate::grid::{Dir, Grid, Pos};

/// A player's place in [`Lan::hosts`].
type Who = usize;

const NORTH: Dir = Dir::Right;
const SOUTH: Dir = Dir::Left;

/// About what a kernel keeps for a process that is not reading.
const INBOX: usize = 256;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Life {
    Running,
    Suspended,
    Gone,
}

struct Host {
    node: Node,
    robot: Option<Robot>,
    life: Life,
    deadline: Instant,
    inbox: Vec<Rc<[u8]>>,
    events: Vec<Event>,
    bytes_sent: usize,
    datagrams_sent: usize,
}

struct Lan {
    maze: Maze,
    rng: Xoshiro256PlusPlus,
    epoch: Instant,
    now: Instant,
    hosts: Vec<Host>,
    net: Network,
    audit: Audit,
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
        Self { maze, rng, epoch: now, now, hosts: Vec::new(), net, audit, is_traced: false }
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
        let who = self.hosts.len();
        let ticket = Ticket((self.now - self.epoch).as_micros() as u64 + who as u64);
        let newcomer =
            Newcomer { name: name.parse().unwrap(), start, ticket, seed: self.rng.random() };
        self.hosts.push(Host {
            node: Node::new(self.maze.clone(), newcomer, self.now),
            robot: None,
            life: Life::Running,
            deadline: self.now,
            inbox: Vec::new(),
            events: Vec::new(),
            bytes_sent: 0,
            datagrams_sent: 0,
        });
        self.wake(who);
        who
    }

    fn automate(&mut self, who: Who, interval: Duration) {
        self.hosts[who].robot = Some(Robot::new(interval, self.rng.random(), self.now));
        self.wake(who);
    }

    fn command(&mut self, who: Who, command: Command) {
        let before = self.world(who);
        self.hosts[who].node.handle_command(self.now, command);
        let was_hit = self.collect_events(who) > 0;
        if !was_hit {
            promises::check_obeyed(&self.maze, &before, command, &self.world(who));
        }
        self.wake(who);
    }

    /// Runs to a cell in no time at all.
    fn walk(&mut self, who: Who, goal: Pos) {
        let in_the_way: Vec<_> = self.world(who).others.iter().map(|rat| rat.pose.pos).collect();
        let open = maze_of(|pos| self.maze.is_floor(pos) && !in_the_way.contains(&pos));
        for dir in open.route(self.pose(who).pos, |pos| pos == goal).unwrap() {
            while self.pose(who).dir != dir {
                self.command(who, Command::Right);
            }
            self.command(who, Command::Forward);
        }
    }

    fn quit(&mut self, who: Who) {
        for datagram in self.hosts[who].node.leave() {
            self.send(who, datagram);
        }
        self.crash(who);
    }

    fn crash(&mut self, who: Who) {
        self.hosts[who].life = Life::Gone;
    }

    fn suspend(&mut self, who: Who) {
        self.hosts[who].life = Life::Suspended;
    }

    fn resume(&mut self, who: Who) {
        self.hosts[who].life = Life::Running;
        self.wake(who);
    }

    fn world(&self, who: Who) -> World {
        self.hosts[who].node.world()
    }

    fn score(&self, who: Who) -> i32 {
        self.world(who).me.score
    }

    fn pose(&self, who: Who) -> Pose {
        self.world(who).me.pose
    }

    /// What the centre of this player's screen has said.
    fn messages(&self, who: Who) -> Vec<String> {
        self.hosts[who].events.iter().map(Event::to_string).collect()
    }

    fn all(&self, life: Life) -> Vec<Who> {
        (0..self.hosts.len()).filter(|&who| self.hosts[who].life == life).collect()
    }

    fn run(&mut self, time: Duration) {
        let end = self.now + time;
        while let Some((at, who)) = self.next_wake().filter(|&(at, _)| at <= end) {
            self.now = at;
            let host = &mut self.hosts[who];
            if let Some(datagram) = self.net.take(at, who)
                && host.life != Life::Gone
                && host.inbox.len() < INBOX
            {
                host.inbox.push(datagram);
            }
            if host.life == Life::Running {
                self.wake(who);
            }
        }
        self.now = end;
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

    fn next_wake(&self) -> Option<(Instant, Who)> {
        let running = self.hosts.iter().zip(0..).filter(|(host, _)| host.life == Life::Running);
        running.map(|(host, who)| (host.deadline, who)).chain(self.net.next_arrival()).min()
    }

    /// One turn of the loop that `Session::pump` makes.
    fn wake(&mut self, who: Who) {
        let (now, host) = (self.now, &mut self.hosts[who]);
        for datagram in host.inbox.drain(..) {
            let _ = host.node.handle_datagram(now, &datagram);
        }
        if host.node.is_turned_away() {
            return self.quit(who);
        }
        host.node.handle_timeout(now);
        if let Some(robot) = &mut host.robot {
            robot.play(&mut host.node, now);
        }
        let datagram = host.node.poll_datagram();
        let turn = host.robot.iter().map(Robot::next_turn);
        host.deadline = turn.fold(host.node.next_deadline(), Instant::min);
        assert!(host.deadline > now || host.robot.is_some(), "the real loop would spin");

        if let Some(datagram) = datagram {
            self.send(who, datagram);
        }
        self.collect_events(who);
        self.audit.check_step(self.hosts[who].node.maze(), &self.world(who));
    }

    fn collect_events(&mut self, who: Who) -> usize {
        let Host { node, events, .. } = &mut self.hosts[who];
        let before = events.len();
        events.extend(iter::from_fn(|| node.poll_event()));
        events.len() - before
    }

    fn send(&mut self, from: Who, datagram: Vec<u8>) {
        let host = &mut self.hosts[from];
        let state = State::decode_for(host.node.maze(), &datagram).expect("it sent nonsense");
        host.bytes_sent += datagram.len();
        host.datagrams_sent += 1;
        self.trace(format_args!("{state}"));
        self.audit.record(&state);

        let datagram = Rc::from(datagram);
        for to in (0..self.hosts.len()).filter(|&to| self.hosts[to].life != Life::Gone) {
            self.net.carry(self.now, (from, to), &state, &datagram);
        }
    }

    /// Hands a player bytes that no honest node sent.
    fn inject(&mut self, to: Who, datagram: &[u8]) {
        self.hosts[to].inbox.push(datagram.into());
        self.wake(to);
    }

    fn trace(&self, what: std::fmt::Arguments) {
        if self.is_traced {
            println!("{:7.3} {what}", (self.now - self.epoch).as_secs_f64());
        }
    }
}
