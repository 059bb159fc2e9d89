//! One run of the player, and the means by which a script talks to it and judges its states.

use std::{
    collections::VecDeque,
    fmt::Display,
    time::{Duration, Instant},
};

use super::{
    diagram::{self, Diagram},
    network::Network,
};
use crate::{
    grid::Dir,
    mazecheck::{
        check::{Failure, Outcome, Unmet, not_judged},
        trial::{Program, Trial},
    },
    mazewar::{
        Id, Maze, Pose, clock,
        udp::Datagram,
        wire::{DecodeError, Extensions, State, Ticket},
    },
};

pub const NAME: &str = "student";
/// In the long corridor, with walls to the left and right.
pub const START: Pose = Pose::new(13, 6, Dir::Left);

/// The scripted peers. Ann ranks before any player that has joined, and Bob and Cat after it.
pub const ANN: (Id, &str) = (Id(1), "ann");
pub const BOB: (Id, &str) = (Id(u32::MAX), "bob");
pub const CAT: (Id, &str) = (Id(u32::MAX - 1), "cat");
const NEWCOMER: (Id, &str) = (Id(u32::MAX - 2), "newcomer");

/// How long the player has for what should take 50 ms, or at most one heartbeat.
pub const PATIENCE: Duration = ms(2500);
pub const TIME_TO_START: Duration = ms(10_000);
/// If we wake this much later than we asked to, the machine is too busy to time the player.
const STALL: Duration = ms(150);
const LITTLE_ENDIAN: &str = "An integer is little-endian. Convert each with htonl or htons.";

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

/// A peer's state, before its first is sent.
pub fn peer((id, name): (Id, &str), pose: Pose) -> State {
    State {
        id,
        sequence: 0,
        maze: Maze::built_in().fingerprint(),
        score: 0,
        pose,
        leaving: false,
        loss: false,
        repeating: false,
        name: name.parse().expect("our names are valid"),
        joining: None,
        shots: Vec::new(),
        claims: Vec::new(),
        verdicts: Vec::new(),
        extensions: Extensions::default(),
    }
}

/// Runs a script. A busy machine can make a sound player late, so a failure that depends on timing
/// counts only in a second run, and only if we ourselves were never held up during it.
pub fn run(trial: &Trial, script: fn(&mut Harness) -> Outcome) -> Outcome {
    let mut harness = Harness::new(trial)?;
    let outcome = script(&mut harness);
    let Harness { has_acted, has_typed, is_timed, has_stalled, .. } = harness;
    if !matches!(outcome, Err(Unmet::Failed(_))) {
        outcome
    } else if has_acted && !has_typed {
        not_judged("The rat turned or fired by itself, like a robot.")
    } else if is_timed && has_stalled && trial.attempt > 2 {
        not_judged("The machine is too busy to time the player.")
    } else if is_timed && (has_stalled || trial.attempt == 0) {
        Err(Unmet::Again)
    } else {
        outcome
    }
}

/// Starts the student's program.
pub fn start(trial: &Trial, name: &str) -> Outcome<Program> {
    let arguments = format!("{name} {START}");
    trial.step(format!("Started the player with the arguments `{arguments}`."));
    let words = trial.subject.words.iter().cloned().chain(arguments.split(' ').map(String::from));
    trial.start(&Vec::from_iter(words))
}

pub struct Harness<'a> {
    pub trial: &'a Trial,
    pub network: Network,
    pub program: Program,
    pub maze: Maze,
    /// The player's latest state. Until the first comes, it is what that should be, with id 0.
    pub player: State,
    /// When that state reached the machine.
    pub arrived: Instant,
    /// Set it before a failure that a slow machine could cause. `expect` does so itself.
    pub is_timed: bool,
    /// Whether the player's exit is no failure for now.
    pub may_exit: bool,
    /// The chance that each datagram, either way, is lost.
    pub loss: f64,
    /// Whether the player's latest state counts as lost.
    pub is_lost: bool,
    pub diagram: Diagram,
    started: Instant,
    cause: &'static str,
    has_stalled: bool,
    /// Whether the rat has turned on the spot or fired.
    has_acted: bool,
    has_typed: bool,
    unread: VecDeque<Datagram>,
    newcomer: State,
}

impl<'a> Harness<'a> {
    fn new(trial: &'a Trial) -> Outcome<Self> {
        let (network, started) = (Network::open(trial.is_isolated())?, clock::now());
        let newcomer = peer(NEWCOMER, Pose::new(1, 14, Dir::Right));
        Ok(Self {
            program: start(trial, NAME)?,
            trial,
            network,
            maze: Maze::built_in(),
            player: peer((Id::NOBODY, NAME), START),
            arrived: started,
            is_timed: false,
            may_exit: false,
            loss: 0.0,
            is_lost: false,
            diagram: Diagram::default(),
            started,
            cause: "",
            has_stalled: false,
            has_acted: false,
            has_typed: false,
            unread: VecDeque::new(),
            newcomer: State { joining: Some(Ticket(i64::MAX as u64)), ..newcomer },
        })
    }

    /// Says what the script does next, and the likely cause if the player then fails.
    pub fn step(&mut self, what: impl Display, cause: &'static str) {
        self.trial.step(what);
        self.cause = cause;
    }

    /// Sends the peer's next state.
    pub fn send(&mut self, peer: &mut State) -> Outcome {
        peer.sequence = peer.sequence.wrapping_add(1);
        self.send_bytes(&peer.encode())
    }

    pub fn send_bytes(&mut self, datagram: &[u8]) -> Outcome {
        let is_lost = rand::random_bool(self.loss);
        let arrow = if is_lost { diagram::SENT_AND_LOST } else { diagram::SENT };
        self.diagram.add_datagram(clock::now() - self.started, arrow, datagram);
        if is_lost { Ok(()) } else { Ok(self.network.send(datagram)?) }
    }

    pub fn type_in(&mut self, keys: &str) {
        self.has_typed = true;
        self.diagram.add_typing(clock::now() - self.started, keys);
        self.program.send(keys);
    }

    /// Sends a newcomer's JOIN, which asks the player for its state.
    pub fn send_join(&mut self) -> Outcome {
        self.newcomer.sequence += 1;
        self.send_bytes(&self.newcomer.encode())
    }

    /// Reads the player's states until one meets the condition, and says whether one did in time.
    pub fn wait(&mut self, time: Duration, mut is_it: impl FnMut(&State) -> bool) -> Outcome<bool> {
        let deadline = clock::now() + time;
        while let Some(Datagram { bytes, arrived, .. }) = self.next_datagram(deadline)? {
            self.is_lost = rand::random_bool(self.loss);
            let arrow = if self.is_lost { diagram::RECEIVED_AND_LOST } else { diagram::RECEIVED };
            self.diagram.add_datagram(arrived - self.started, arrow, &bytes);
            let state = State::decode_for(&self.maze, &bytes).map_err(|why| self.invalid(&why))?;
            let (old, new) = (self.player.pose, state.pose);
            let has_turned = state.id == self.player.id && old.pos == new.pos && old != new;
            self.has_acted |= !state.shots.is_empty() || (has_turned && state.claims.is_empty());
            (self.player, self.arrived) = (state, arrived);
            if is_it(&self.player) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn pause(&mut self, time: Duration) -> Outcome {
        self.wait(time, |_| false).map(drop)
    }

    /// Like `wait`, but keeps asking for a state, so that nothing hides until the next heartbeat.
    pub fn ask(&mut self, time: Duration, mut is_it: impl FnMut(&State) -> bool) -> Outcome<bool> {
        let deadline = clock::now() + time;
        while !self.wait((deadline - clock::now()).min(ms(100)), &mut is_it)? {
            if clock::now() >= deadline {
                return Ok(false);
            }
            self.send_join()?;
        }
        Ok(true)
    }

    /// Fails unless such a state comes.
    pub fn expect(&mut self, expected: impl Display, is_it: impl FnMut(&State) -> bool) -> Outcome {
        let has_come = self.ask(PATIENCE, is_it)?;
        self.require_in_time(has_come, expected)
    }

    /// Fails if any state breaks the rule, for so long.
    pub fn hold(&mut self, time: Duration, rule: &str, holds: impl Fn(&State) -> bool) -> Outcome {
        let is_broken = self.ask(time, |state| !holds(state))?;
        self.require(!is_broken, rule)
    }

    /// Fails, blaming the latest state, unless the condition is met.
    pub fn require(&self, is_met: bool, expected: impl Display) -> Outcome {
        if is_met { Ok(()) } else { Err(self.fail(expected, format!("It sent {}", self.player))) }
    }

    pub fn require_in_time(&mut self, is_met: bool, expected: impl Display) -> Outcome {
        if is_met {
            return Ok(());
        }
        self.is_timed = true;
        Err(self.fail(expected, format!("That did not come in time. It last sent {}", self.player)))
    }

    /// Begins every script but the first, which has shown that the player does start.
    pub fn begin(&mut self) -> Outcome {
        let has_started = self.wait(TIME_TO_START, |_| true)?;
        if has_started { Ok(()) } else { not_judged("The player was too slow to start this time.") }
    }

    /// Like `begin`, and lets the player finish joining.
    pub fn begin_joined(&mut self) -> Outcome {
        self.begin()?;
        self.wait(PATIENCE, |state| state.joining.is_none()).map(drop)
    }

    pub fn fail(&self, expected: impl Display, happened: impl Display) -> Unmet {
        let State { score, shots, claims, verdicts, .. } = &self.player;
        let mut integers = (shots.iter().map(|it| it.number))
            .chain(claims.iter().map(|it| it.number))
            .chain(verdicts.iter().map(|it| it.number))
            .chain([*score as u32]);
        let is_small = |integer: u32| (-128..128).contains(&(integer as i32));
        let is_swapped = integers.any(|it| !is_small(it) && is_small(it.swap_bytes()));
        self.failure(expected, happened, if is_swapped { LITTLE_ENDIAN } else { self.cause })
    }

    pub fn failure(&self, expected: impl Display, happened: impl Display, cause: &str) -> Unmet {
        let mut failure = Failure::new(format!("{expected}."), format!("{happened}."), cause);
        if !self.diagram.is_empty() {
            failure = failure.showing("The datagrams", &self.diagram);
        }
        self.program.explain(failure).into()
    }

    fn invalid(&self, why: &DecodeError) -> Unmet {
        let swapped = self.maze.fingerprint().swap_bytes();
        let cause = match *why {
            DecodeError::OtherMaze { fingerprint, .. } if fingerprint == swapped => LITTLE_ENDIAN,
            DecodeError::OtherMaze { .. } => "The fingerprint is not f8626305 (section 2).",
            DecodeError::InWall(_) => "The rat's cell is not tested, or x and y are swapped.",
            _ => "A field has the wrong size or place, as when a struct is sent with its padding.",
        };
        self.failure("A valid state", format!("It sent a datagram that is discarded: {why}"), cause)
    }

    /// The kernel stamps each datagram, so our own delays make none late.
    fn next_datagram(&mut self, deadline: Instant) -> Outcome<Option<Datagram>> {
        while self.unread.is_empty() {
            let (before, has_exited) = (clock::now(), self.program.status().is_some());
            let timeout = (deadline - before).min(ms(50));
            self.unread.extend(self.network.receive(timeout)?);
            self.has_stalled |= clock::now() > before + timeout + STALL;
            if self.unread.is_empty() && has_exited && !self.may_exit {
                return Err(self.fail("The player goes on running", "It ended"));
            } else if before >= deadline {
                break;
            }
        }
        let is_in_time = self.unread.front().is_some_and(|datagram| datagram.arrived <= deadline);
        Ok(if is_in_time { self.unread.pop_front() } else { None })
    }
}
