//! Starts a solution's processes, and takes each as far as its board.

use std::collections::BTreeSet;

use nix::sys::signal::Signal;

use super::{FIRST_COMMAND, LATER_COMMAND, Player, Session};
use crate::{
    cell::G_ANYP,
    mazecheck::{
        check::{Outcome, Unmet},
        goldchase::{maps, memory::Memory, not_judged, screen, watching::Watch},
        trial::Program,
        waiting,
    },
};

const MAX_QUESTIONS: usize = 3;
/// What a process may print before its board.
const MAX_OPENING_BYTES: usize = 256 << 10;
/// A player that is only now and then missing must not fail whichever check happens to be running.
const MISSES_TO_FAIL: usize = 3;

impl Session<'_> {
    /// Starts a process, and waits for nothing.
    pub fn spawn(&mut self) -> Outcome<usize> {
        let running = self.players.iter().filter(|it| it.program.status().is_none());
        let taken = BTreeSet::from_iter(running.map(|it| it.number));
        let number = (1..).find(|it| !taken.contains(it)).unwrap_or_default();
        let fact = if taken.is_empty() { FIRST_COMMAND } else { LATER_COMMAND };
        let command = self.trial.recall(fact).unwrap_or_default();
        let was_told_its_number = command.contains("{player}");
        let command =
            command.replace("{map}", maps::FILE_NAME).replace("{player}", &number.to_string());
        let words = Vec::from_iter(command.split('\0').map(String::from));
        self.trial.step(format!("Started process {}: {}", self.players.len() + 1, words.join(" ")));
        let program = self.trial.start(&words, &[])?;
        self.players.push(Player {
            program,
            bit: 0,
            number,
            was_told_its_number,
            earlier_screen: Vec::new(),
        });
        Ok(self.players.len() - 1)
    }

    /// Starts a process, and takes it as far as its board if it gets there.
    pub fn launch(&mut self) -> Outcome<usize> {
        let hold = self.hold_if_watching();
        let who = self.spawn()?;
        let has_got_far =
            |it: &Program| it.status().is_some() || !it.is_in_line_mode() || is_asking(it);
        self.release(who, hold, "started", has_got_far)?;
        self.answer_questions(who, || false)?;
        // A greeting that is yet to come would swallow the first move.
        if screen::has_started(self.program(who)) && waiting::is_sleeping(self.program(who).pid()) {
            self.type_keys(who, " ")?;
        }
        // A greeting may come before or after the game is made.
        if who == 0 && self.watch == Some(Watch::TakenInNotices) {
            self.scan()?;
        }
        self.read_messages(who)?;
        if who == 0 {
            self.scan()?;
        }
        Ok(who)
    }

    /// Answers what a process asks before it starts, until it has started or `is_far_enough`.
    pub fn answer_questions(&mut self, who: usize, is_far_enough: impl Fn() -> bool) -> Outcome {
        for _ in 0..MAX_QUESTIONS {
            let program = self.program(who);
            let is_over =
                || program.status().is_some() || screen::has_started(program) || is_far_enough();
            let has_stopped = waiting::until(|| {
                // At once, since reading a flood costs us more than writing it costs the process.
                if !is_over() && program.output().len() > MAX_OPENING_BYTES {
                    program.signal(Signal::SIGKILL);
                }
                is_over() || is_asking(program)
            });
            if self.has_ended(who) && program.output().len() > MAX_OPENING_BYTES {
                self.trial.step("Killed it, because it printed without end.");
            }
            if !has_stopped || is_over() {
                break;
            }
            let shown = format!("{}\n{}", program.stderr(), screen::picture(program.lines()))
                .to_lowercase();
            let question = shown.trim().lines().last().unwrap_or_default();
            let wants_number = question.contains("player")
                && !question.contains("map")
                && !question.contains("file");
            let answer = if wants_number {
                self.players[who].number.to_string()
            } else {
                maps::FILE_NAME.into()
            };
            self.players[who].was_told_its_number |= wants_number;
            self.trial.step(format!("Answered its question with {answer}."));
            self.type_keys(who, &format!("{answer}\n"))?;
        }
        Ok(())
    }

    pub fn scan(&mut self) -> Outcome {
        self.memory = Memory::scan(self.trial.shm_folder())?;
        self.location = self.memory.locate(&self.grid);
        Ok(())
    }

    pub fn require_a_board(&self, who: usize) -> Outcome {
        let program = self.program(who);
        if screen::has_started(program) {
            return Ok(());
        }
        let happened = if program.status().is_some() { "It ended." } else { "It showed no board." };
        let cause = if self.players.len() == 1 {
            "It cannot read its map or create the game. If it needs arguments, put {map} and \
             {player} in the command."
        } else {
            "It cannot open or map what the first process made."
        };
        Err(self.fail(who, "It shows the board, and waits for a key.", happened, cause))
    }

    /// Starts a process, and finds its player on the map.
    pub fn join(&mut self) -> Outcome<usize> {
        let before = self.cells();
        let who = self.launch()?;
        self.require_a_board(who)?;
        self.find_player(who, &before)?;
        Ok(who)
    }

    /// Learns a new player's bit by comparing the map with what it was.
    pub fn find_player(&mut self, who: usize, before: &[u8]) -> Outcome {
        if self.location.is_none() {
            return not_judged("The map was not to be found in the segment this time.");
        }
        let gains = || {
            let gains = self.cells().into_iter().zip(before).map(|(new, old)| new & !old & G_ANYP);
            Vec::from_iter(gains.filter(|&bits| bits != 0))
        };
        let has_arrived = || matches!(gains()[..], [bits] if bits.is_power_of_two());
        let fact = format!("misses of {} before {}", self.trial.number(), self.trial.attempt());
        if !self.soon(has_arrived) {
            let misses = self.trial.recall(&fact).and_then(|it| it.parse().ok()).unwrap_or(0) + 1;
            if misses < MISSES_TO_FAIL {
                self.trial.remember(
                    &format!(
                        "misses of {} before {}",
                        self.trial.number(),
                        self.trial.attempt() + 1
                    ),
                    misses,
                );
                return Err(Unmet::Again(String::new()));
            }
            let happened = format!("{} cells gained a player's bit.", gains().len());
            let cause = "The player's bit, one of G_PLR0 to G_PLR4, is not set in the shared map.";
            return Err(self.fail(
                who,
                "One new player appears in the segment's map.",
                happened,
                cause,
            ));
        }
        if self.trial.recall(&fact).is_some() {
            self.trial.advise("Now and then a new player is not on the map. Can its random index be out of range?");
        }
        self.players[who].bit = gains().first().copied().unwrap_or_default();
        Ok(())
    }
}

fn is_asking(program: &Program) -> bool {
    program.is_in_line_mode() && !program.has_unread_keys() && waiting::is_reading(program.pid())
}
