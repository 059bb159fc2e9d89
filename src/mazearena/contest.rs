//! Plays the schedule, one game on each thread at a time, while the main thread hears signals.

use std::{
    io, iter,
    os::fd::{AsFd, BorrowedFd},
    process::ExitCode,
    sync::{
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    entry::{Bot, Entry},
    game::{Game, Mover, Played, Player, Terms},
    outcome::{Outcome, Outcomes},
    process::Limits,
    program::{Cause, Forfeit, Program},
    progress::Progress,
    recordings::Recordings,
    schedule::Schedule,
};
use crate::io::{Interest, Poller};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub struct Contest {
    pub game: Box<dyn Game>,
    pub entries: Vec<Entry>,
    pub schedule: Schedule,
    pub limits: Limits,
    pub jobs: usize,
    pub recordings: Option<Recordings>,
}

/// How a contest ended. Whatever it says, the games that were finished count.
pub type Ending = Result<ExitCode, String>;

struct Report {
    game: u32,
    outcome: Outcome,
    /// With the index of each entry.
    forfeits: Vec<(usize, Forfeit)>,
    recording_failure: Option<String>,
}

impl Contest {
    pub fn confines_anybody(&self) -> bool {
        self.limits.is_confined && self.entries.iter().any(|it| matches!(it.bot, Bot::Command(_)))
    }

    pub fn run(&self) -> io::Result<(Outcomes, Ending)> {
        // Before the threads, which then inherit the blocked signals.
        let mut poller = Poller::new()?;
        // Closing a pipe wakes everybody who polls it, so one stops the workers and one awaits them.
        let ((stop, stopper), (finished, working)) = (io::pipe()?, io::pipe()?);
        let (next_game, mut results) = (AtomicU32::new(0), Outcomes::default());
        let is_stopped = &AtomicBool::new(false);
        let ending = thread::scope(|scope| {
            let (sender, reports) = mpsc::channel();
            for _ in 0..self.jobs {
                let (sender, working) = (sender.clone(), working.try_clone()?);
                let (next_game, stop) = (&next_game, stop.as_fd());
                thread::Builder::new().spawn_scoped(scope, move || {
                    let _working = working;
                    let games = iter::repeat_with(|| next_game.fetch_add(1, Relaxed));
                    let games = games.take_while(|&game| game < self.schedule.games);
                    // Sending fails once the contest has been stopped.
                    games
                        .map(|game| self.play(game, stop, is_stopped))
                        .all(|it| sender.send(it).is_ok());
                })?;
            }
            drop(working);
            let ending = self.collect(&mut poller, finished.as_fd(), reports, &mut results);
            // The flag is for the workers that compute, and the pipe for those that wait for a bot.
            is_stopped.store(true, Relaxed);
            drop(stopper);
            ending
        })?;
        Ok((results, ending))
    }

    fn collect(
        &self,
        poller: &mut Poller,
        finished: BorrowedFd,
        reports: Receiver<Result<Report, String>>,
        results: &mut Outcomes,
    ) -> io::Result<Ending> {
        let mut progress = Progress::new(self.schedule.games, &self.entries);
        loop {
            let deadline = Instant::now() + PROGRESS_INTERVAL;
            let ready = poller.wait([Interest::Read(finished)], Some(deadline))?;
            for report in reports.try_iter() {
                let Report { game, outcome, forfeits, recording_failure } = match report {
                    Ok(report) => report,
                    Err(why) => return Ok(Err(why)),
                };
                results.insert(game, outcome);
                progress.count_game(game, &forfeits, recording_failure);
            }
            if let Some(stop) = ready.stop {
                return Ok(Ok(stop.into()));
            }
            if ready.has(finished) {
                return Ok(Ok(ExitCode::SUCCESS));
            }
        }
    }

    /// Every program is started afresh, so that no game depends on which came before it.
    fn play(&self, game: u32, stop: BorrowedFd, is_stopped: &AtomicBool) -> Result<Report, String> {
        let heat = self.schedule.heat(game);
        let seat = |&index: &usize| {
            let Entry { name, bot } = &self.entries[index];
            let mover = match bot {
                Bot::BuiltIn(bot) => Mover::BuiltIn(bot),
                Bot::Command(command) => Program::start(command, self.limits, stop)
                    .map(|program| Mover::Program(Box::new(program)))
                    .map_err(|why| format!("cannot start {name}: {why}"))?,
            };
            Ok(Player { name: name.clone(), mover })
        };
        let mut players = heat.entries.iter().map(seat).collect::<Result<Vec<_>, String>>()?;
        let recordings = self.recordings.as_ref().filter(|it| it.may_want(&heat.entries));
        let terms = Terms { seed: heat.seed, is_recorded: recordings.is_some(), is_stopped };
        let Played { scores, time, recording } = self.game.play(&mut players, terms)?;
        if is_stopped.load(Relaxed) {
            return Err(Cause::Stopped.to_string());
        }

        let (mut outcome, mut forfeits) = (Outcome { scores: Vec::new(), time }, Vec::new());
        for ((entry, player), score) in heat.entries.into_iter().zip(players).zip(scores) {
            let forfeit = match player.mover {
                Mover::Program(program) => program.finish(),
                Mover::BuiltIn(_) => None,
            };
            outcome.scores.push((entry, forfeit.is_none().then_some(score)));
            forfeits.extend(forfeit.map(|forfeit| (entry, forfeit)));
        }
        let saved = recordings.zip(recording).map(|(it, file)| it.save(game, &outcome, file));
        Ok(Report { game, outcome, forfeits, recording_failure: saved.and_then(Result::err) })
    }
}
