//! The rats of one process, which hand their states straight to each other. A live game and a
//! simulated one both play through these, so this is the one place where robots take their turns.

use std::time::Instant;

use crate::mazewar::{
    protocol::{
        node::{ChatBacklog, Newcomer, Node, Spectator},
        wire::State,
    },
    robot::Robot,
    rules::{Command, Maze},
    view::Request,
};

#[derive(Debug)]
pub struct LocalRats {
    pub maze: Maze,
    /// A rat keeps its index when others leave.
    pub rats: Vec<LocalRat>,
    /// It hears all that the rats hear and say.
    pub spectator: Option<Spectator>,
    /// The states that have been handed round here, and have yet to go to other processes.
    pub outgoing: Vec<Vec<u8>>,
}

/// A rat's node, and the robot that steers it unless a person or a program does.
#[derive(Debug)]
pub struct LocalRat {
    pub node: Node,
    pub robot: Option<Robot>,
    pub has_left: bool,
}

impl LocalRats {
    pub fn new(maze: &Maze) -> Self {
        Self { maze: maze.clone(), rats: Vec::new(), spectator: None, outgoing: Vec::new() }
    }

    pub fn add_spectator(&mut self, now: Instant) {
        self.spectator = Some(Spectator::new(self.maze.clone(), now));
    }

    pub fn add(&mut self, newcomer: Newcomer, robot: Option<Robot>, now: Instant) {
        let node = Node::new(self.maze.clone(), newcomer, now);
        self.rats.push(LocalRat { node, robot, has_left: false });
    }

    /// Those that have not left, each with its index.
    pub fn playing(&self) -> impl Iterator<Item = (usize, &LocalRat)> {
        self.rats.iter().enumerate().filter(|(_, rat)| !rat.has_left)
    }

    /// A node ignores its own states, so every one can be given every state.
    pub fn handle_datagram(&mut self, now: Instant, arrived: Instant, datagram: &[u8]) {
        let decoded = State::decode_for(&self.maze, datagram);
        for rat in self.rats.iter_mut().filter(|rat| !rat.has_left) {
            rat.node.handle_state(now, arrived, &decoded);
        }
        if let Some(spectator) = &mut self.spectator {
            spectator.handle_state(now, arrived, &decoded);
        }
    }

    /// Lets time pass for one rat.
    pub fn handle_timeout(&mut self, index: usize, now: Instant) {
        if !self.rats[index].has_left {
            self.rats[index].node.handle_timeout(now);
            self.send_if_due(index, now);
        }
    }

    pub fn handle_request(
        &mut self,
        index: usize,
        now: Instant,
        request: Request,
    ) -> Result<(), ChatBacklog> {
        self.rats[index].node.handle_request(now, request)?;
        self.send_if_due(index, now);
        Ok(())
    }

    pub fn handle_command(&mut self, index: usize, now: Instant, command: Command) {
        self.rats[index].node.handle_command(now, command);
        self.send_if_due(index, now);
    }

    /// What each robot whose turn has come wants to do. All choose before any acts, so that none
    /// gains by its place in the list.
    pub fn poll_robots(&mut self, now: Instant) -> Vec<(usize, Command)> {
        let turn = |(index, LocalRat { node, robot, has_left }): (usize, &mut LocalRat)| {
            let robot = robot.as_mut().filter(|robot| !*has_left && robot.next_turn() <= now)?;
            let perception = node.perception(robot.peek());
            Some((index, robot.take_turn(now, node.maze(), &perception)?))
        };
        self.rats.iter_mut().enumerate().filter_map(turn).collect()
    }

    pub fn leave(&mut self, index: usize, now: Instant) {
        if !std::mem::replace(&mut self.rats[index].has_left, true) {
            for farewell in self.rats[index].node.leave() {
                self.send(now, farewell);
            }
        }
    }

    fn send_if_due(&mut self, index: usize, now: Instant) {
        if let Some(state) = self.rats[index].node.poll_datagram() {
            self.send(now, state);
        }
    }

    fn send(&mut self, now: Instant, state: Vec<u8>) {
        self.handle_datagram(now, now, &state);
        self.outgoing.push(state);
    }
}
