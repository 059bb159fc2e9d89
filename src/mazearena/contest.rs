//! Plays the games of the schedule, and keeps what was asked for of each.

use std::{io, sync::atomic::AtomicBool};

use indicatif::ProgressBar;
use serde::Serialize;

use super::{
    entry::Entry,
    heat::{self, Game, HeatSettings},
    outcome::Outcome,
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

pub struct FinishedGame<'a> {
    /// It counts from 0.
    pub game: u32,
    pub outcome: Outcome,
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
    pub fn run(&self, workers: &mut Workers) -> io::Result<Vec<FinishedGame<'a>>> {
        let (games, bar) = match (self.rerun, self.schedule.games) {
            (Some(game), _) => (vec![game], ProgressBar::hidden()),
            (None, all) => (Vec::from_iter(0..all), progress_bar(all as usize, "games")),
        };
        let remarks = Remarks::new(&bar);
        workers.map(&games, &bar, |&game, is_stopped| self.play(game, &remarks, is_stopped))
    }

    fn play(
        &self,
        game: u32,
        remarks: &Remarks,
        is_stopped: &AtomicBool,
    ) -> Result<FinishedGame<'a>, String> {
        let heat = self.schedule.heat(game);
        let entries = Vec::from_iter(heat.entries.iter().map(|&index| &self.entries[index]));
        let may_keep = self.lost_by.is_none_or(|loser| heat.entries.contains(&loser));
        let recordings = self.recordings.filter(|it| may_keep && it.failure.get().is_none());
        let is_rerun = self.rerun.is_some();
        let settings = HeatSettings {
            seed: heat.seed,
            time_limit: self.time_limit,
            max_turns: usize::MAX,
            log_bytes: recordings.map(|_| if is_rerun { RERUN_LOG_BYTES } else { LOG_BYTES }),
            shows_errors: is_rerun,
            is_stopped,
        };
        let (played, conducts) = heat::play(self.game, &entries, settings)?;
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
        let (mut seats, mut has_any_started) = (Vec::new(), None);
        for (seat, (&(index, score), conduct)) in (1..).zip(outcome.scores.iter().zip(conducts)) {
            let entry = &self.entries[index];
            remarks.on_game(number, &entry.name, &conduct);
            has_any_started =
                has_any_started.max(entry.bot.is_program().then(|| conduct.has_started()));
            if self.recordings.is_some() || is_rerun {
                let log = recordings.zip(conduct.log);
                let log =
                    log.and_then(|(it, log)| it.save_log(&entry.name, &stem, &log.to_string()));
                seats.push(SeatResult {
                    game: number,
                    seat,
                    name: &entry.name,
                    score,
                    won: winner == Some(index),
                    forfeit: conduct.forfeit.map(|it| it.cause.to_string()),
                    recording: recording.clone(),
                    log,
                });
            }
        }
        Ok(FinishedGame { game, outcome, seats, has_any_started })
    }
}
