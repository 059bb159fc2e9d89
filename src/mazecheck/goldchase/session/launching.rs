//! Starts a solution's processes, and takes each as far as its board.

use std::collections::BTreeSet;

use nix::sys::signal::Signal;

use super::{FIRST_COMMAND, LATER_COMMAND, Player, Session};
use crate::{
    cell::G_ANYP,
    mazecheck::{
        check::{Outcome, Unmet, not_judged},
        goldchase::{maps, memory::Memory, screen, watching::Watch},
        waiting,
    },
};

const MAX_QUESTIONS: usize = 3;
/// What a process may print before its board.
const MAX_OPENING_BYTES: usize = 256 << 10;
/// A player that is only now and then missing must not fail whichever check happens to be running.
const MISSES_TO_FAIL: usize = 3;

impl Session<'_> {
    /// Starts a process, with the words of any `wrapper` before its command, and waits for nothing.
    pub fn spawn(&mut self, wrapper: &[&str]) -> Outcome<usize> {
        let running = self.players.iter().filter(|it| it.program.status().is_none());
        let taken = BTreeSet::from_iter(running.map(|it| it.number));
        let number = (1..).find(|it| !taken.contains(it)).unwrap_or_default();
        let fact = if taken.is_empty() { FIRST_COMMAND } else { LATER_COMMAND };
        let command: Vec<String> = self.trial.recall(fact);
        let was_told_its_number = command.concat().contains("{player}");
        let fill_in = |it: &String| {
            it.replace("{map}", maps::FILE_NAME).replace("{player}", &number.to_string())
        };
        let mut words = Vec::from_iter(command.iter().map(fill_in));
        self.trial.step(format!("Started process {}: {}", self.players.len() + 1, words.join(" ")));
        words.splice(..0, wrapper.iter().map(|word| word.to_string()));
        let (program, earlier_screen) = (self.trial.start(&words)?, Vec::new());
        self.players.push(Player { program, bit: 0, number, was_told_its_number, earlier_screen });
        Ok(self.players.len() - 1)
    }

    /// Starts a process, and takes it as far as its board if it gets there.
    pub fn launch(&mut self) -> Outcome<usize> {
        let hold = self.hold_if_watching();
        let who = self.spawn(&[])?;
        self.release(who, hold, "started", screen::is_past_starting)?;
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
                is_over() || screen::is_asking(program)
            });
            if self.has_ended(who) && program.output().len() > MAX_OPENING_BYTES {
                self.trial.step("Killed it, because it printed without end.");
            }
            if !has_stopped || is_over() {
                break;
            }
            let shown = format!("{}\n{}", program.stderr(), screen::picture(program.lines()));
            let question = shown.trim().lines().last().unwrap_or_default().to_lowercase();
            let [player, map, file] = ["player", "map", "file"].map(|it| question.contains(it));
            let (wants_number, number) = (player && !map && !file, self.players[who].number);
            let answer = if wants_number { number.to_string() } else { maps::FILE_NAME.into() };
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
        let happened = if self.has_ended(who) { "It ended." } else { "It showed no board." };
        let cause = if self.players.len() == 1 {
            "It cannot read its map or create the game. If it needs arguments, put {map} and \
             {player} in the command."
        } else {
            "It cannot open or map what the first process made."
        };
        let expected = "It shows the board, and waits for a key.";
        self.require(screen::has_started(self.program(who)), who, [expected, happened, cause])
    }

    /// Starts a process, and finds its player on the map.
    pub fn join(&mut self) -> Outcome<usize> {
        let before = self.cells();
        let who = self.launch()?;
        self.require_a_board(who)?;
        self.find_player(who, &before)?;
        Ok(who)
    }

    pub fn join_several(&mut self, count: usize) -> Outcome {
        (0..count).try_for_each(|_| self.join().map(drop))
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
        let (trial, fact) =
            (self.trial, |attempt| format!("misses of {} before {attempt}", self.trial.number));
        let misses: usize = trial.recall(&fact(trial.attempt));
        if !self.soon(has_arrived) {
            if misses + 1 < MISSES_TO_FAIL {
                trial.remember(&fact(trial.attempt + 1), misses + 1);
                return Err(Unmet::Again);
            }
            let expected = "One new player appears in the segment's map.";
            let happened = format!("{} cells gained a player's bit.", gains().len());
            let cause = "The player's bit, one of G_PLR0 to G_PLR4, is not set in the shared map.";
            return Err(self.fail(who, expected, happened, cause));
        } else if misses > 0 {
            trial.advise("Now and then a new player is not on the map. Can its random index be out of range?");
        }
        self.players[who].bit = gains().first().copied().unwrap_or_default();
        Ok(())
    }
}
