//! A game in progress: nodes joined to the real socket and the real clock.
//!
//! Every front end is the same loop. Sleep until the session's fd is readable or its deadline has
//! come, call [`Session::pump`], pass on any commands, and show the world.

use std::{
    iter,
    os::fd::{AsFd, BorrowedFd},
    time::{Duration, Instant, SystemTime},
};

use super::{
    maze::Maze,
    node::{Newcomer, Node},
    player::Name,
    robot::Robot,
    rules::{Command, Pose},
    socket::Socket,
    wire::Ticket,
    world::{Event, World},
};

/// Waking up costs more than reading a datagram, so in a crowd they are left to gather this long.
const REST: Duration = Duration::from_millis(10);

/// Who plays in this process.
#[derive(Clone, Debug)]
pub struct Lineup {
    pub name: Name,
    pub start: Option<Pose>,
    /// Whether a robot steers the player's own rat.
    pub is_robot: bool,
    pub bots: usize,
    pub robot_interval: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("the game is full: it has {0} players")]
pub struct GameFull(usize);

/// Dropping it leaves the game, bots and all.
#[derive(Debug)]
pub struct Session {
    socket: Socket,
    me: Player,
    /// Ordinary peers, which hear us and each other only through the network.
    bots: Vec<Player>,
    resting_until: Option<Instant>,
}

impl Session {
    /// Nothing is sent until the first [`Self::pump`], which is due at once.
    pub fn join(socket: Socket, maze: &Maze, lineup: Lineup) -> Self {
        let now = Instant::now();
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        let player = |place: usize, name, start, is_robot: bool| {
            let ticket = Ticket(started + place as u64);
            let newcomer = Newcomer { name, start, ticket, seed: rand::random() };
            let robot = is_robot.then(|| Robot::new(lineup.robot_interval, rand::random(), now));
            Player { node: Node::new(maze.clone(), newcomer, now), robot }
        };
        let bot = |place| player(place, Name::numbered("bot", place), None, true);
        let bots = (1..=lineup.bots).map(bot).collect();
        let me = player(0, lineup.name, lineup.start, lineup.is_robot);
        Self { socket, me, bots, resting_until: None }
    }

    pub fn maze(&self) -> &Maze {
        self.me.node.maze()
    }

    /// Such as "no network: playing on loopback".
    pub fn note(&self) -> Option<&'static str> {
        self.socket.note()
    }

    /// Whether a datagram is worth waking up for. If not, the deadline is near.
    pub fn is_listening(&self) -> bool {
        self.resting_until.is_none()
    }

    /// The latest time for the next [`Self::pump`]. Every step of a missile is one.
    pub fn next_deadline(&self) -> Instant {
        let deadline = |Player { node, robot }: &Player| {
            let network = self.resting_until.unwrap_or_else(|| node.next_deadline());
            robot.iter().map(Robot::next_turn).fold(network, Instant::min)
        };
        self.bots.iter().map(deadline).fold(deadline(&self.me), Instant::min)
    }

    /// Reads what has arrived, lets time pass and sends what is due. It never blocks.
    ///
    /// It can fail only in the first half second, and the front end then ends with that error.
    pub fn pump(&mut self) -> Result<(), GameFull> {
        let Self { socket, me, bots, resting_until } = self;
        let now = Instant::now();
        resting_until.take_if(|until| *until <= now);
        socket.receive(|datagram, _| {
            resting_until.get_or_insert(now + REST);
            for player in iter::once(&mut *me).chain(&mut *bots) {
                // Stray datagrams are no concern of a player's. `--sniff` explains them.
                let _ = player.node.handle_datagram(now, datagram);
            }
        });
        if me.node.is_turned_away() {
            return Err(GameFull(me.node.seats()));
        }
        for mut bot in bots.extract_if(.., |bot| bot.node.is_turned_away()) {
            bot.leave(socket);
        }
        iter::once(me).chain(bots).for_each(|player| player.advance(socket, now));
        Ok(())
    }

    /// Applies a command, and tells the others.
    pub fn command(&mut self, command: Command) {
        self.me.node.handle_command(Instant::now(), command);
        self.me.flush(&self.socket);
    }

    pub fn world(&self) -> World {
        self.me.node.world()
    }

    /// What has happened since the last call, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        iter::from_fn(|| self.me.node.poll_event())
    }
}

impl AsFd for Session {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.socket.as_fd()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        iter::once(&mut self.me)
            .chain(&mut self.bots)
            .for_each(|player| player.leave(&self.socket));
    }
}

#[derive(Debug)]
struct Player {
    node: Node,
    robot: Option<Robot>,
}

impl Player {
    fn advance(&mut self, socket: &Socket, now: Instant) {
        self.node.handle_timeout(now);
        if let Some(robot) = &mut self.robot {
            robot.play(&mut self.node, now);
        }
        self.flush(socket);
    }

    fn flush(&mut self, socket: &Socket) {
        if let Some(datagram) = self.node.poll_datagram() {
            socket.send(&datagram);
        }
    }

    fn leave(&mut self, socket: &Socket) {
        self.node.leave().iter().for_each(|datagram| socket.send(datagram));
    }
}
