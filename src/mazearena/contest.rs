//! Plays the games of the schedule, and keeps what was asked for of each.

use std::{
    io,
    sync::{Mutex, atomic::AtomicBool},
};

use indicatif::ProgressBar;
use serde::Serialize;

use super::{
    entry::Entry,
    game::Game,
    heat,
    outcome::{Outcome, Outcomes},
    program::Handling,
    recordings::Recordings,
    remarks::Remarks,
    schedule::Schedule,
};
use crate::{
    confinement::TimeLimit,
    workers::{Workers, progress_bar},
};

/// For each program in each game. A class of 30 may then fill 750 MiB.
const LOG_BYTES: usize = 256 << 10;
const RERUN_LOG_BYTES: usize = 64 << 20;

pub struct Contest<'a> {
    pub game: &'a dyn Game,
    pub entries: &'a [Entry],
    pub schedule: Schedule,
    pub time_limit: Option<TimeLimit>,
    pub recordings: Option<&'a Recordings>,
    /// The index of the entry whose lost games alone are recorded.
    pub lost_by: Option<usize>,
    /// The one game to play, counting from 0.
    pub rerun: Option<u32>,
}

/// The games that were finished.
#[derive(Default)]
pub struct Results<'a> {
    pub outcomes: Outcomes,
    /// Empty unless the contest is recorded, or is a rerun.
    pub seats: Vec<SeatResult<'a>>,
    /// Whether any program got as far as its first turn. `None` if only built-in bots played.
    pub has_any_started: Option<bool>,
}

/// A row of the index. Games and seats count from 1.
#[derive(Serialize)]
pub struct SeatResult<'a> {
    game: u32,
    pub seat: usize,
    pub name: &'a str,
    pub score: Option<i32>,
    pub won: bool,
    forfeit: Option<String>,
    recording: Option<String>,
    log: Option<String>,
}

impl<'a> Contest<'a> {
    pub fn run(&self, workers: &mut Workers) -> io::Result<Results<'a>> {
        let (games, bar) = match self.rerun {
            Some(game) => (vec![game], ProgressBar::hidden()),
            None => (
                Vec::from_iter(0..self.schedule.games),
                progress_bar(self.schedule.games as usize, "games"),
            ),
        };
        let (remarks, results) = (Remarks::new(&bar), Mutex::default());
        workers.map(&games, &bar, |&game, is_stopped| {
            self.play(game, &remarks, &results, is_stopped)
        })?;
        let mut results = results.into_inner().expect("no worker panics");
        results.seats.sort_by_key(|it| it.game);
        Ok(results)
    }

    fn play(
        &self,
        game: u32,
        remarks: &Remarks,
        results: &Mutex<Results<'a>>,
        is_stopped: &AtomicBool,
    ) -> Result<(), String> {
        let heat = self.schedule.heat(game);
        let entries = Vec::from_iter(heat.entries.iter().map(|&index| &self.entries[index]));
        let may_keep = self.lost_by.is_none_or(|loser| heat.entries.contains(&loser));
        let recordings = self.recordings.filter(|it| may_keep && it.failure.get().is_none());
        let is_rerun = self.rerun.is_some();
        let handling = Handling {
            time_limit: self.time_limit,
            max_turns: usize::MAX,
            log_bytes: recordings.map(|_| if is_rerun { RERUN_LOG_BYTES } else { LOG_BYTES }),
            shows_errors: is_rerun,
            is_stopped,
        };
        let (played, conducts) = heat::play(self.game, &entries, heat.seed, handling)?;
        let scores = played.scores.iter().zip(&conducts);
        let scores = scores.map(|(&score, conduct)| conduct.forfeit.is_none().then_some(score));
        let outcome =
            Outcome { scores: heat.entries.into_iter().zip(scores).collect(), time: played.time };

        let (number, winner) = (game + 1, outcome.winner());
        let recordings = recordings.filter(|_| self.lost_by.is_none() || winner != self.lost_by);
        // The zeroes make the files' names sort.
        let stem = format!("{number:0digits$}", digits = self.schedule.games.to_string().len());
        let recording = recordings.zip(played.recording).and_then(|(recordings, bytes)| {
            recordings.save(format!("{stem}.rec"), bytes.as_deref().map_err(|why| why.to_string()))
        });
        let (mut seats, mut has_started) = (Vec::new(), None);
        for (seat, (&(index, score), conduct)) in (1..).zip(outcome.scores.iter().zip(conducts)) {
            let entry = &self.entries[index];
            remarks.on_game(number, &entry.name, &conduct);
            has_started = has_started.max(entry.is_program().then(|| conduct.has_started()));
            if self.recordings.is_some() || is_rerun {
                let log = recordings.zip(conduct.log);
                seats.push(SeatResult {
                    game: number,
                    seat,
                    name: &entry.name,
                    score,
                    won: winner == Some(index),
                    forfeit: conduct.forfeit.map(|it| it.cause.to_string()),
                    recording: recording.clone(),
                    log: log
                        .and_then(|(it, log)| it.save_log(&entry.name, &stem, &log.to_string())),
                });
            }
        }
        let mut results = results.lock().expect("no worker panics");
        results.outcomes.insert(game, outcome);
        results.seats.extend(seats);
        results.has_any_started = results.has_any_started.max(has_started);
        Ok(())
    }
}
