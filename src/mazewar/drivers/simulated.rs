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
//! that of `--headless`, less the rats and missiles that the program's rat cannot see. Robots choose
//! at the same moments as programs, from the same information.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::{local_rats::LocalRats, record::GameRecorder};
use crate::{
    mazewar::{
        lines::{BadOrder, ProgramSeat, WAIT_TIME},
        protocol::{
            node::{self, JOINING_FOR, Newcomer},
            wire::Ticket,
        },
        robot::{Robot, RobotSettings},
        rules::{Command, Name, Schedule},
        view::Request,
    },
    recording::{Game, RecordError, Recorder},
};

pub use crate::{
    mazewar::rules::{MatchLength, Maze},
    strength::Strength,
};

/// The time between two questions to a program.
const TICK: Duration = WAIT_TIME;
/// Time for the verdict on a tag in the last instant.
const SETTLING_TIME: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: Name,
    /// `None` for a program, whose moves come through [`Simulation::answer`].
    pub robot: Option<Strength>,
}

pub struct Simulation {
    local: LocalRats,
    /// One for each rat, or `None` where a robot plays.
    programs: Vec<Option<ProgramSeat>>,
    recorder: Option<GameRecorder>,
    /// Decides between moves that are due together, so that no seat always moves first.
    rng: Xoshiro256PlusPlus,
    now: Instant,
    schedule: Schedule,
}

impl Simulation {
    /// How many entrants a match in this maze can have.
    pub fn seats(maze: &Maze) -> usize {
        node::seats(maze)
    }

    /// Seat N goes to the Nth entrant. A seed and a seat decide a rat's first place, whoever has it.
    pub fn new(maze: &Maze, length: MatchLength, entrants: Vec<Entrant>, seed: u64) -> Self {
        let (mut rng, now) = (Xoshiro256PlusPlus::seed_from_u64(seed), Instant::now());
        let schedule = Schedule::new(now + JOINING_FOR, length);
        let (mut local, mut programs) = (LocalRats::new(maze), Vec::new());
        for (seat, Entrant { name, robot }) in entrants.into_iter().enumerate() {
            let (ticket, (seed, robot_seed)) = (Ticket(seat as u64), rng.random());
            let robot = robot.map(|strength| {
                Robot::new(RobotSettings { strength, interval: None }, robot_seed, schedule.start)
            });
            programs.push(robot.is_none().then(ProgramSeat::default));
            local.add(Newcomer { name, start: None, ticket, id: None, seed }, robot, now);
            // Everybody calls it, so that it starts on time whoever is removed before then.
            let call = Request::CallMatch(length.into());
            local.rats[seat].node.handle_request(now, call).expect("it is no chat");
        }
        Self { local, programs, recorder: None, rng, now, schedule }
    }

    /// Keeps all that a spectator sees. Call it before [`Self::advance`].
    pub fn record(&mut self) {
        self.local.add_spectator(self.now);
        self.recorder = Some(GameRecorder::new(Recorder::in_memory(Game::Mazewar)));
    }

    /// The file for `--replay`, if the match was recorded.
    pub fn into_recording(self) -> Option<Result<Vec<u8>, RecordError>> {
        self.recorder.map(|recorder| recorder.file.into_bytes())
    }

    /// Carries out the answers, and lets time pass until the next questions. False once it is over.
    pub fn advance(&mut self) -> bool {
        let commands = self.local.poll_robots(self.now);
        self.carry_out_moves(commands);
        self.tick();
        while self.now < self.schedule.start {
            self.tick();
        }
        if self.now < self.schedule.end {
            self.carry_out_moves(Vec::new());
            return true;
        }
        while self.now < self.schedule.end + SETTLING_TIME {
            self.tick();
        }
        false
    }

    /// The seats whose programs must now answer, each with its line of JSON. Once the match is
    /// over these are the last lines, with the final scores, and they need no answer.
    pub fn questions(&self) -> Vec<(usize, String)> {
        let (maze, is_over) = (&self.local.maze, self.schedule.end <= self.now);
        let questions = self.local.playing().filter_map(|(seat, rat)| {
            let program =
                self.programs[seat].as_ref().filter(|it| is_over || it.due().is_none())?;
            let line = program.line_in_sight(maze, rat.node.view());
            let is_first = self.now == self.schedule.start;
            Some((seat, if is_first { line.with_maze(maze) } else { line }.to_json()))
        });
        questions.collect()
    }

    /// Takes a line that a program wrote. False if it is blank, and so no answer yet.
    pub fn answer(&mut self, seat: usize, line: &str) -> Result<bool, BadOrder> {
        let program = self.programs[seat].as_mut().expect("only a program is asked");
        program.accept(self.now, line, &self.local.rats[seat].node.view())
    }

    /// Takes a rat out of the match, as `quit` does. Its score stands.
    pub fn remove(&mut self, seat: usize) {
        self.local.leave(seat, self.now);
    }

    /// Each seat's score in the match.
    pub fn scores(&self) -> Vec<i32> {
        let scores = self.local.rats.iter().map(|rat| {
            let view = rat.node.view();
            let own = view.current_match.as_ref()?.standings.iter().find(|it| view.is_me(it.id))?;
            Some(own.tally.score())
        });
        scores.map(|score| score.unwrap_or(0)).collect()
    }

    /// Carries out these commands of robots, and the programs' orders that are due, in random order.
    fn carry_out_moves(&mut self, commands: Vec<(usize, Command)>) {
        let Self { local, programs, now, .. } = self;
        let is_due = |seat: &usize| {
            programs[*seat].as_ref().and_then(ProgramSeat::due).is_some_and(|due| due <= *now)
        };
        let orders = local.playing().map(|(seat, _)| seat).filter(is_due).map(|seat| (seat, None));
        let commands = commands.into_iter().map(|(seat, command)| (seat, Some(command)));
        let mut moves: Vec<_> = orders.chain(commands).collect();
        moves.sort_by_key(|&(seat, _)| seat);
        moves.shuffle(&mut self.rng);
        for (seat, command) in moves {
            if let Some(command) = command {
                local.handle_command(seat, *now, command);
            } else if let Some(program) = &mut programs[seat] {
                // A program that talks faster than chat can be sent loses those lines.
                let _ =
                    program.obey(|request| local.handle_request(seat, *now, request).or(Ok(())));
                if program.has_quit() {
                    local.leave(seat, *now);
                }
            }
        }
    }

    /// Rats and missiles move only on a tick, so between ticks a rat is woken only to send.
    fn tick(&mut self) {
        let end = self.now + TICK;
        loop {
            for seat in 0..self.programs.len() {
                if self.now == end || self.local.rats[seat].node.next_send() <= self.now {
                    self.local.handle_timeout(seat, self.now);
                }
            }
            // There is no other process to send to.
            self.local.outgoing.clear();
            if let Some((spectator, recorder)) =
                self.local.spectator.as_mut().zip(self.recorder.as_mut())
            {
                spectator.handle_timeout(self.now);
                recorder.record(&self.local.maze, &spectator.poll_moment());
            }
            if self.now == end {
                return;
            }
            let sends = self.local.playing().map(|(_, rat)| rat.node.next_send());
            self.now = sends.fold(end, Instant::min).max(self.now);
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;
    use serde_json::Value;

    use super::*;
    use crate::{grid::Pos, mazewar::rules};

    /// Plays a match in which the entrants that are no robot's name give these answers in turn.
    /// Returns the scores, and the lines that seat 0 was sent.
    fn play(names: &[&str], answers: &[&str], length: &str, seed: u64) -> (Vec<i32>, Vec<Value>) {
        let robot = |name: &str| Strength::from_str(name, false).ok();
        let entrant = |name: &&str| Entrant { name: name.parse().unwrap(), robot: robot(name) };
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
            let facing =
                |dir: &_| line["me"]["dir"] == crate::mazewar::rules::compass(*dir).to_string();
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
    fn the_last_line_has_the_final_scores_even_for_a_program_whose_step_is_delayed() {
        let entrants = vec![Entrant { name: "ann".parse().unwrap(), robot: None }];
        let mut game = Simulation::new(&Maze::built_in(), "1s".parse().unwrap(), entrants, 0);
        let mut answers = ["fire"].into_iter().chain(["back"; 9]);
        while game.advance() {
            for (seat, _) in game.questions() {
                game.answer(seat, answers.next().unwrap()).unwrap();
            }
        }
        let last: Value = serde_json::from_str(&game.questions()[0].1).unwrap();
        assert_eq!(last["match"]["phase"], "over");
        assert_eq!(last["match"]["standings"][0]["score"], -1);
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
