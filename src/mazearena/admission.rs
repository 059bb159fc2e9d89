//! Lets a class in: builds each submission, and gives each program a short trial. One that cannot
//! play is left out, so that nobody waits out its time limits in every heat.

use std::{
    env, io,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use indicatif::ProgressBar;
use serde::Serialize;

use super::{
    PROGRAM,
    cli::ContestOptions,
    entry::{Bot, Entry},
    heat::{self, Game, HeatSettings},
    program::Conduct,
    remarks::say,
};
use crate::{
    class::Class,
    confinement::{SandboxFactory, TimeLimit},
    plain_text::printable,
    strength::Strength,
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
    pub output: String,
}

impl LeftOut {
    fn announced(mut self, bar: &ProgressBar, hint: Option<&str>) -> Self {
        let Self { name, reason, output } = &mut self;
        say(bar, &format!("{name} is left out: {reason}"), name, output, hint);
        reason.extend(hint.map(|hint| format!(". {hint}")));
        self
    }

    pub fn log(&self) -> String {
        self.output.lines().chain([&*self.reason]).map(|line| printable(line) + "\n").collect()
    }
}

/// Returns the entries that will play, each in its sandbox, and those that cannot.
pub fn admit(
    options: &ContestOptions,
    game: &dyn Game,
    given: Vec<Entry<String>>,
    class: Option<&Class>,
    workers: &mut Workers,
) -> io::Result<(Vec<Entry>, Vec<LeftOut>)> {
    if class.is_some() || given.iter().any(|entry| entry.bot.is_program()) {
        options.sandbox.warn_of_shortfall(PROGRAM);
    }
    let folder = env::current_dir()?;
    let programs = Vec::from_iter(given.iter().map(|entry| entry.files(&folder)));
    let secrets = options.record.iter().cloned().chain(class.into_iter().flat_map(Class::secrets));
    let sandboxes = SandboxFactory::new(&options.sandbox, &programs, &Vec::from_iter(secrets));
    let mut entries = Vec::from_iter(given.into_iter().map(|it| it.confine(&folder, &sandboxes)));
    let Some(class) = class else { return Ok((entries, Vec::new())) };

    let mut left_out = Vec::new();
    for built in build(class, &sandboxes, workers)? {
        match built {
            Ok(entry) => entries.push(entry),
            Err(unusable) => left_out.push(unusable),
        }
    }
    left_out.extend(hold_trials(game, &entries, options.time_limit(), workers)?);
    left_out.sort_by(|one, other| one.name.cmp(&other.name));
    entries.retain(|entry| left_out.iter().all(|it| it.name != entry.name));
    Ok((entries, left_out))
}

fn build(
    class: &Class,
    sandboxes: &SandboxFactory,
    workers: &mut Workers,
) -> io::Result<Vec<Result<Entry, LeftOut>>> {
    let bar = progress_bar(class.students.len(), "builds");
    workers.map(&class.students, &bar, |student, is_stopped| {
        let name = student.name.clone();
        Ok(match class.prepare(student, sandboxes, is_stopped) {
            Ok(submission) => Ok(Entry { name, bot: Bot::Program(submission) }),
            Err(why) if is_stopped.load(Relaxed) => return Err(why.reason),
            Err(why) => {
                Err(LeftOut { name, reason: why.reason, output: why.output }.announced(&bar, None))
            }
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
    let programs = Vec::from_iter(entries.iter().filter(|entry| entry.bot.is_program()));
    let opponent = Entry { name: Strength::Easy.to_string(), bot: Bot::BuiltIn(Strength::Easy) };
    let bar = progress_bar(programs.len(), "trials");
    let try_out = |entry: &&Entry, is_stopped: &AtomicBool| {
        let settings = HeatSettings {
            seed: TRIAL_SEED,
            time_limit,
            max_turns: TRIAL_TURNS,
            log_bytes: None,
            shows_errors: false,
            is_stopped,
        };
        let Conduct { forfeit, answers, bad_lines, first_bad_line, .. } =
            heat::play(game, &[entry, &opponent], settings)?.1.swap_remove(0);
        let (reason, output, hint) =
            match (forfeit, first_bad_line.filter(|_| bad_lines == answers)) {
                (Some(it), _) => (it.cause.to_string(), it.error_tail, it.hint),
                (_, Some(line)) => ("none of its lines was a command".into(), line, None),
                _ => return Ok(None),
            };
        Ok(Some(
            LeftOut { name: entry.name.clone(), reason, output }.announced(&bar, hint.as_deref()),
        ))
    };
    Ok(workers.map(&programs, &bar, try_out)?.into_iter().flatten().collect())
}
