//! The simulated driver: one match by the real rules, in memory, on a clock that jumps.
//!
//! One seed and the same answers give the same match. `mazearena` plays on it like this:
//!
//! ```text
//! let mut game = Simulation::new(&maze, length, entrants, seed);
//! game.record();                         // if wanted, and `into_recording` at the end
//! while game.advance() {
//!     for (seat, line) in game.questions() {
//!         // Write the line to that seat's program, and read until an answer is taken.
//!         game.answer(seat, &reply)?;    // or game.remove(seat), for a forfeit
//!     }
//! }
//! let scores = game.scores();
//! ```
//!
//! Programs are asked each 100 ms of the match, so no answer can stop the clock. A step waits for
//! the top speed as it does live, and its program is next asked when it has been taken. Each line is
//! that of `--headless`, less the rats and missiles that the program's rat cannot see.

use std::{
    mem,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::{local_players::LocalRat, record::GameRecorder};
pub use crate::mazewar::{
    lines::BadOrder,
    rules::{MatchLength, maze::Maze},
};
use crate::{
    mazewar::{
        lines::{ProgramSeat, WAIT_TIME},
        protocol::{
            node::{JOINING_FOR, Newcomer, Node, SEATS, Spectator},
            wire::Ticket,
        },
        robot::Robot,
        rules,
        rules::player::Name,
        view::Request,
    },
    recording::{Game, RecordError, Recorder},
};

/// The time between two questions to a program.
const TICK: Duration = WAIT_TIME;
/// Time for the verdict on a tag in the last instant.
const SETTLING_TIME: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: Name,
    /// `None` for a program, whose moves come through [`Simulation::answer`].
    pub robot: Option<Skill>,
}

/// How good a built-in robot is, which is a matter of the time between its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skill(Duration);

impl Skill {
    /// `easy`, `medium` or `hard`. The robots of `--bots` are medium.
    pub fn named(name: &str) -> Option<Self> {
        let milliseconds = match name {
            "easy" => 700,
            "medium" => Robot::USUAL_INTERVAL_MS,
            "hard" => 200,
            _ => return None,
        };
        Some(Self(Duration::from_millis(milliseconds.into())))
    }
}

pub struct Simulation {
    maze: Maze,
    seats: Vec<Seat>,
    recording: Option<RecordingSpectator>,
    /// Decides between answers that are due together, so that no seat always moves first.
    rng: Xoshiro256PlusPlus,
    now: Instant,
    /// When play starts, and when it ends.
    play: (Instant, Instant),
}

struct Seat {
    rat: LocalRat,
    is_program: bool,
    has_left: bool,
    program: ProgramSeat,
}

struct RecordingSpectator {
    spectator: Spectator,
    recorder: GameRecorder,
    since: Instant,
}

impl Simulation {
    /// How many entrants a match in this maze can have.
    pub fn seats(maze: &Maze) -> usize {
        maze.spawn_cells().take(SEATS).count()
    }

    /// Seat N goes to the Nth entrant. A seed and a seat decide a rat's first place, whoever has it.
    pub fn new(maze: &Maze, length: MatchLength, entrants: Vec<Entrant>, seed: u64) -> Self {
        let (mut rng, now) = (Xoshiro256PlusPlus::seed_from_u64(seed), Instant::now());
        let start = now + JOINING_FOR + rules::Schedule::COUNTDOWN;
        let seat = |(Entrant { name, robot }, ticket)| {
            let (seed, robot_seed) = rng.random();
            let newcomer = Newcomer { name, start: None, ticket: Ticket(ticket), seed };
            let robot = robot.map(|Skill(interval)| Robot::new(interval, robot_seed, start));
            let is_program = robot.is_none();
            let rat = LocalRat { node: Node::new(maze.clone(), newcomer, now), robot };
            Seat { rat, is_program, has_left: false, program: ProgramSeat::default() }
        };
        let mut seats: Vec<_> = entrants.into_iter().zip(0..).map(seat).collect();
        // Everybody calls it, so that it starts on time whoever is removed before then.
        for Seat { rat, .. } in &mut seats {
            rat.node.handle_request(now, Request::CallMatch(length)).expect("it is no chat");
        }
        let end = start + Duration::from_secs(length.seconds().into());
        Self { maze: maze.clone(), seats, recording: None, rng, now, play: (start, end) }
    }

    /// Keeps all that a spectator sees. Call it before [`Self::advance`].
    pub fn record(&mut self) {
        let spectator = Spectator::new(self.maze.clone(), self.now);
        let recorder = GameRecorder::new(Recorder::in_memory(Game::Mazewar));
        self.recording = Some(RecordingSpectator { spectator, recorder, since: self.now });
    }

    /// The file for `--replay`, if the match was recorded.
    pub fn into_recording(self) -> Option<Result<Vec<u8>, RecordError>> {
        self.recording.map(|recording| recording.recorder.file.into_bytes())
    }

    /// Carries out the answers, and lets time pass until the next questions. False once it is over.
    pub fn advance(&mut self) -> bool {
        let (start, end) = self.play;
        self.carry_out_orders();
        self.run_until(start.max(self.now + TICK));
        if end <= self.now {
            self.run_until(end + SETTLING_TIME);
            return false;
        }
        self.carry_out_orders();
        true
    }

    /// The seats whose programs must now answer, each with its line of JSON.
    pub fn questions(&self) -> Vec<(usize, String)> {
        let is_asked = |it: &Seat| it.is_program && !it.has_left && it.program.due().is_none();
        let asked = self.seats.iter().enumerate().filter(|(_, seat)| is_asked(seat));
        let question = |(index, Seat { rat, program, .. }): (usize, &Seat)| {
            let (maze, view) = (rat.node.maze(), rat.node.view());
            let line = program.line_in_sight(maze, view);
            (index, if self.now == self.play.0 { line.with_maze(maze) } else { line }.to_json())
        };
        asked.map(question).collect()
    }

    /// Takes a line that a program wrote. False if it is blank, and so no answer yet.
    pub fn answer(&mut self, seat: usize, line: &str) -> Result<bool, BadOrder> {
        let Seat { rat, program, .. } = &mut self.seats[seat];
        program.accept(self.now, line, &rat.node.view())
    }

    /// Takes a rat out of the match, as `quit` does. Its score stands.
    pub fn remove(&mut self, seat: usize) {
        if !mem::replace(&mut self.seats[seat].has_left, true) {
            for farewell in self.seats[seat].rat.node.leave() {
                self.deliver(&farewell);
            }
        }
    }

    /// Each seat's score in the match.
    pub fn scores(&self) -> Vec<i32> {
        let score = |seat: &Seat| {
            let view = seat.rat.node.view();
            let own = view.current_match.as_ref()?.standings.iter().find(|it| view.is_me(it.id))?;
            Some(own.tally.score())
        };
        self.seats.iter().map(|seat| score(seat).unwrap_or(0)).collect()
    }

    fn carry_out_orders(&mut self) {
        let now = self.now;
        let is_due = |it: &Seat| !it.has_left && it.program.due().is_some_and(|due| due <= now);
        let mut due: Vec<_> = (0..self.seats.len()).filter(|&it| is_due(&self.seats[it])).collect();
        due.shuffle(&mut self.rng);
        for index in due {
            let Seat { rat: LocalRat { node, .. }, program, .. } = &mut self.seats[index];
            // A program that talks faster than chat can be sent loses those lines.
            let _ = program.obey(|request| node.handle_request(now, request).or(Ok(())));
            if program.has_quit() {
                self.remove(index);
            } else {
                self.send_if_due(index);
            }
        }
    }

    fn run_until(&mut self, end: Instant) {
        loop {
            for index in 0..self.seats.len() {
                let seat = &mut self.seats[index];
                if !seat.has_left && (self.now == end || seat.next_deadline() <= self.now) {
                    seat.rat.handle_timeout(self.now);
                    self.send_if_due(index);
                }
            }
            if let Some(RecordingSpectator { spectator, recorder, since }) = &mut self.recording {
                spectator.handle_timeout(self.now);
                recorder.record(&self.maze, &spectator.poll_moment(*since));
            }
            if self.now == end {
                return;
            }
            let playing = self.seats.iter().filter(|seat| !seat.has_left);
            self.now = playing.map(Seat::next_deadline).fold(end, Instant::min).max(self.now);
        }
    }

    fn send_if_due(&mut self, seat: usize) {
        if let Some(state) = self.seats[seat].rat.node.poll_datagram() {
            self.deliver(&state);
        }
    }

    fn deliver(&mut self, state: &[u8]) {
        const VALID: &str = "a node sends only valid states";
        for seat in self.seats.iter_mut().filter(|seat| !seat.has_left) {
            seat.rat.node.handle_datagram(self.now, self.now, state).expect(VALID);
        }
        if let Some(RecordingSpectator { spectator, .. }) = &mut self.recording {
            spectator.handle_datagram(self.now, self.now, state).expect(VALID);
        }
    }
}

impl Seat {
    fn next_deadline(&self) -> Instant {
        let LocalRat { node, robot } = &self.rat;
        robot.iter().map(Robot::next_turn).fold(node.next_deadline(), Instant::min)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::grid::Pos;

    /// Plays a match in which the entrants that are no robot's name give these answers in turn.
    /// Returns the scores, and the lines that seat 0 was sent.
    fn play(names: &[&str], answers: &[&str], length: &str, seed: u64) -> (Vec<i32>, Vec<Value>) {
        let entrant =
            |name: &&str| Entrant { name: name.parse().unwrap(), robot: Skill::named(name) };
        let entrants = names.iter().map(entrant).collect();
        let mut game = Simulation::new(&Maze::built_in(), length.parse().unwrap(), entrants, seed);
        let (mut answers, mut lines) = (answers.iter().cycle(), Vec::new());
        while game.advance() {
            for (seat, line) in game.questions() {
                lines.extend((seat == 0).then(|| serde_json::from_str::<Value>(&line).unwrap()));
                while !game.answer(seat, answers.next().unwrap()).unwrap() {}
            }
        }
        (game.scores(), lines)
    }

    #[test]
    fn a_seed_decides_the_match() {
        let answers = ["forward", "fire", "left", "forward", "wait"];
        let game = |seed| play(&["ann", "hard", "bob", "easy"], &answers, "30s", seed);
        assert_eq!(game(1), game(1));
        assert_ne!(game(1), game(2));
    }

    #[test]
    fn every_answer_takes_time_and_a_step_keeps_to_the_top_speed() {
        for (answer, turns) in [("wait", 100), ("left", 100), ("say hi", 100), ("back", 51)] {
            let (_, lines) = play(&["ann"], &["", answer], "10s", 0);
            assert_eq!(lines.len(), turns, "{answer}");
            assert!(lines.iter().zip(0..).all(|(line, count)| line["commands"] == count));
            assert!(lines.iter().all(|line| line["match"]["phase"] == "playing"));
            assert_eq!(lines.iter().rposition(|line| line.get("maze").is_some()), Some(0));
        }
        assert_eq!(play(&["ann"], &["fire", "quit"], "10s", 0).0, [-1]);
    }

    #[test]
    fn a_program_is_told_only_what_is_straight_ahead() {
        let (_, lines) = play(&["ann", "hard", "hard", "hard"], &["left", "forward"], "2m", 0);
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let cell = |it: &Value| Pos::new(number(&it["x"]), number(&it["y"]));
        let mut sightings = 0;
        for line in &lines {
            let facing = |dir: &_| {
                line["me"]["dir"] == crate::mazewar::rules::maze::compass(*dir).to_string()
            };
            let dir = crate::grid::Dir::ALL.into_iter().find(facing).unwrap();
            let eye = rules::Pose { pos: cell(&line["me"]), dir };
            for seen in ["others", "missiles"].iter().flat_map(|it| line[it].as_array().unwrap()) {
                assert!(Maze::built_in().corridor(eye).any(|pos| pos == cell(seen)), "{line}");
                sightings += 1;
            }
        }
        assert!(sightings > 0);
    }

    #[test]
    fn a_hard_robot_beats_an_easy_one_from_either_seat() {
        let lead = |names: [_; 2]| {
            let scores = (0..3).map(|seed| play(&names, &[], "5m", seed).0);
            scores.map(|scores| scores[0] - scores[1]).sum::<i32>()
        };
        assert!(lead(["hard", "easy"]) > 0 && lead(["easy", "hard"]) < 0);
    }
}
