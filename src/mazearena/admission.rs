//! Lets a class in: builds each submission, and gives each program a short trial. One that cannot
//! play is left out, so that nobody waits out its time limits in every heat.

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use indicatif::ProgressBar;
use serde::Serialize;

use super::{
    PROGRAM,
    cli::ContestOptions,
    entry::{self, Bot, Candidate, Entry},
    game::Game,
    heat,
    program::{Conduct, Handling},
    remarks::say,
};
use crate::{
    class::{Class, Student},
    confinement::{SandboxOptions, TimeLimit, shortfall},
    io::warn,
    plain_text::printable,
    workers::{Workers, progress_bar},
};

/// Few enough that a program which crashes only now and then gets to play its other games.
const TRIAL_TURNS: usize = 50;
/// The same in every contest, so that `--rerun` finds the same entries.
const TRIAL_SEED: u64 = 0;

#[derive(Serialize)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
    /// What its build printed, or the end of its standard error.
    #[serde(skip)]
    output: String,
}

impl LeftOut {
    fn announce(
        bar: &ProgressBar,
        name: &str,
        reason: String,
        output: String,
        hint: Option<&str>,
    ) -> Self {
        say(bar, &format!("{name} is left out: {reason}"), name, &output, hint);
        let reason = hint.map_or(reason.clone(), |hint| format!("{reason}. {hint}"));
        Self { name: name.into(), reason, output }
    }

    pub fn log(&self) -> String {
        self.output.lines().chain([&*self.reason]).map(|line| printable(line) + "\n").collect()
    }
}

/// Returns the entries that will play, each in its sandbox, and those that cannot.
pub fn admit(
    options: &ContestOptions,
    game: &dyn Game,
    mut candidates: Vec<Candidate>,
    class: Option<&Class>,
    workers: &mut Workers,
) -> io::Result<(Vec<Entry>, Vec<LeftOut>)> {
    let has_programs = class.is_some() || candidates.iter().any(Entry::is_program);
    if has_programs
        && !options.sandbox.unconfined
        && let Some(shortfall) = shortfall()
    {
        warn(PROGRAM, format_args!("warning: {shortfall}"));
    }
    let mut secrets = Vec::from_iter(options.record.clone());
    let Some(class) = class else {
        return Ok((entry::confine(candidates, &options.sandbox, &secrets)?, Vec::new()));
    };
    secrets.extend(class.secrets());
    let mut left_out = Vec::new();
    for built in build(class, &options.sandbox, workers)? {
        match built {
            Ok(candidate) => candidates.push(candidate),
            Err(unusable) => left_out.push(unusable),
        }
    }
    let mut entries = entry::confine(candidates, &options.sandbox, &secrets)?;
    left_out.extend(hold_trials(game, &entries, options.time_limit(), workers)?);
    left_out.sort_by(|one, other| one.name.cmp(&other.name));
    entries.retain(|entry| left_out.iter().all(|it| it.name != entry.name));
    Ok((entries, left_out))
}

fn build(
    class: &Class,
    sandbox: &SandboxOptions,
    workers: &mut Workers,
) -> io::Result<Vec<Result<Candidate, LeftOut>>> {
    let bar = progress_bar(class.students.len(), "builds");
    workers.map(&class.students, &bar, |student: &Student, is_stopped| {
        Ok(match class.prepare(student, sandbox, is_stopped) {
            Ok(submission) => {
                Ok(Entry { name: student.name.clone(), bot: Bot::Program(submission) })
            }
            Err(why) if is_stopped.load(Relaxed) => return Err(why.reason),
            Err(why) => Err(LeftOut::announce(&bar, &student.name, why.reason, why.output, None)),
        })
    })
}

/// Each program plays its first turns against the weakest built-in bot.
fn hold_trials(
    game: &dyn Game,
    entries: &[Entry],
    time_limit: Option<TimeLimit>,
    workers: &mut Workers,
) -> io::Result<Vec<LeftOut>> {
    let programs = Vec::from_iter(entries.iter().filter(|entry| entry.is_program()));
    let weakest = game.built_in_bots()[0];
    let opponent = Entry { name: weakest.into(), bot: Bot::BuiltIn(weakest) };
    let bar = progress_bar(programs.len(), "trials");
    let try_out = |entry: &&Entry, is_stopped: &AtomicBool| {
        let handling = Handling {
            time_limit,
            max_turns: TRIAL_TURNS,
            log_bytes: None,
            shows_errors: false,
            is_stopped,
        };
        let (_, mut conducts) = heat::play(game, &[entry, &opponent], TRIAL_SEED, handling)?;
        let (reason, output, hint) = match conducts.swap_remove(0) {
            Conduct { forfeit: Some(it), .. } => (it.cause.to_string(), it.error_tail, it.hint),
            Conduct { first_bad_line: Some(line), bad_lines, answers, .. }
                if bad_lines == answers =>
            {
                ("none of its lines was a command".into(), line, None)
            }
            _ => return Ok(None),
        };
        Ok(Some(LeftOut::announce(&bar, &entry.name, reason, output, hint.as_deref())))
    };
    Ok(workers.map(&programs, &bar, try_out)?.into_iter().flatten().collect())
}
