//! `mazearena`: a contest between bots, on a simulated clock. docs/mazearena.md is the manual.
//!
//! It holds no rule of either game. `admission` finds who can play, `schedule` says who plays in
//! each game, and `contest` plays them, each as a `heat` of one `Game`. `rating` and
//! `standings` add up the outcomes, and `report` prints them.

mod admission;
mod cli;
mod contest;
mod entry;
mod goldchase;
mod heat;
mod mazewar;
mod outcome;
mod program;
mod rating;
mod recordings;
mod remarks;
mod report;
mod schedule;
mod standings;

use std::{
    collections::BTreeSet,
    error::Error,
    io::{ErrorKind, Write, stdout},
    process::ExitCode,
};

pub use cli::Cli;
use cli::ContestOptions;
use contest::Contest;
use entry::MAX_ENTRIES;
use outcome::Outcomes;
use recordings::Recordings;
use report::OutputFormat;
use standings::{Standings, Versus};

use crate::{class::Class, plain_text::trim, workers::Workers};

const PROGRAM: &str = "mazearena";

/// Runs the contest and prints the results. It takes over the process's signals.
///
/// # Errors
///
/// Any error reads as a message for the user.
pub fn run(cli: Cli) -> Result<ExitCode, Box<dyn Error>> {
    let (options, game) = cli.load()?;
    let class = Class::open(&options.class)?;
    let given = entry::parse_all(&options.entry)?;
    let students = class.iter().flat_map(|class| &class.students).map(|it| it.name.as_str());
    let names = Vec::from_iter(given.iter().map(|it| it.name.as_str()).chain(students));
    check_names(&options, &names)?;
    let recordings = options.record.as_deref().map(Recordings::new).transpose()?;
    let seats = options.schedule(&*game, names.len())?.seats;
    let mut workers = Workers::new(options.jobs.count(), seats)?.on_a_core_each();

    let (entries, left_out) =
        admission::admit(&options, &*game, given, class.as_ref(), &mut workers)?;
    if let Some(interruption) = workers.interruption.take() {
        return interruption.into_ending();
    }
    if let Some(recordings) = &recordings {
        left_out.iter().for_each(|it| _ = recordings.save_log(&it.name, "left-out", &it.log()));
    }
    if entries.len() < 2 {
        return Err("fewer than two entries can play; try adding --entry easy".into());
    }
    let names = Vec::from_iter(entries.iter().map(|it| it.name.as_str()));
    let [lost_by, versus] = chosen_entries(&options, &names)?;
    let contest = Contest {
        game: &*game,
        entries: &entries,
        schedule: options.schedule(&*game, entries.len())?,
        time_limit: options.time_limit(),
        recordings: recordings.as_ref(),
        lost_by,
        rerun: options.rerun.map(|number| number - 1),
    };
    let (mut outcomes, mut seats, mut has_any_started) = (Outcomes::new(), Vec::new(), None);
    for finished in contest.run(&mut workers)? {
        outcomes.insert(finished.game, finished.outcome);
        seats.extend(finished.seats);
        has_any_started = has_any_started.max(finished.has_any_started);
    }

    if let Some(recordings) = &recordings {
        recordings.save("index.csv".into(), Ok(OutputFormat::Csv.seats(&seats).as_bytes()));
    }
    print(&if options.rerun.is_some() {
        options.format().seats(&seats)
    } else {
        let versus = versus.map(|subject| Versus::new(&outcomes, &entries, subject));
        let mut standings = Standings::new(outcomes, &entries, &contest.schedule, left_out);
        standings.versus = versus;
        options.format().standings(&standings)
    })?;
    let is_class_left_out = class.is_some() && !entries.iter().any(|it| it.bot.is_program());
    match (workers.interruption.take(), recordings.as_ref().and_then(|it| it.failure.get())) {
        (Some(interruption), _) => interruption.into_ending(),
        (_, Some(failure)) => Err(failure.clone().into()),
        _ if is_class_left_out || has_any_started == Some(false) => {
            Err("no program ever started".into())
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn check_names(options: &ContestOptions, names: &[&str]) -> Result<(), String> {
    if !(2..=MAX_ENTRIES).contains(&names.len()) {
        return Err(format!("a contest takes 2 to {MAX_ENTRIES} entries; try adding --entry easy"));
    }
    let mut seen = BTreeSet::new();
    if let Some(name) = names.iter().find(|name| !seen.insert(**name)) {
        return Err(format!("two entries are called {name}"));
    }
    chosen_entries(options, names).map(drop)
}

/// Where `--lost-by` and `--versus` stand among the names.
fn chosen_entries(options: &ContestOptions, names: &[&str]) -> Result<[Option<usize>; 2], String> {
    let find = |option, wanted: &Option<String>| {
        let Some(wanted) = wanted.as_deref().map(trim) else { return Ok(None) };
        let index = names.iter().position(|name| trim(name) == wanted);
        index.map(Some).ok_or_else(|| format!("{option}: nobody in the contest is called {wanted}"))
    };
    Ok([find("--lost-by", &options.lost_by)?, find("--versus", &options.versus)?])
}

/// Unlike `io::print`, this waits for a slow reader even after Ctrl-C, so that no result is lost.
fn print(text: &str) -> std::io::Result<()> {
    let written = stdout().write_all(text.as_bytes());
    written.or_else(|why| if why.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(why) })
}
