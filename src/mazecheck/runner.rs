//! Runs a game's checks on one program, each attempt in a process and a sandbox of its own.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    process::Command,
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Game, Subject,
    check::{Check, Outcome, Unmet},
    redirect::TemporaryFiles,
    report::{self, CheckResult, Report, Verdict},
    trial::{Notes, Trial},
};
use crate::confinement::{Namespaces, ProcessTree, has_namespaces};

/// The hidden argument that makes this program one attempt's process.
pub const TRIAL_ARGUMENT: &str = "--run-one-trial";
const MAX_ATTEMPTS: usize = 32;
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The checks with these numbers or of these rules, and all that they rest on. No number means all.
pub fn select(game: Game, only: &[String]) -> Result<Vec<&'static Check>, String> {
    let mut wanted = BTreeSet::new();
    for name in only {
        let is_named = |number: &&str| number == name || number.starts_with(&format!("{name}."));
        let named = Vec::from_iter(game.checks().iter().map(|it| it.number).filter(is_named));
        if named.is_empty() {
            return Err(format!("--only: {game} has no check {name}"));
        }
        wanted.extend(named);
    }
    for check in game.checks().iter().rev() {
        if only.is_empty() || wanted.contains(check.number) {
            wanted.extend(check.rests_on.iter().chain([&check.number]));
        }
    }
    Ok(game.checks().iter().filter(|check| wanted.contains(check.number)).collect())
}

/// Starts each check as soon as those that it rests on have ended. Once `is_stopped` is set
/// it returns soon, with verdicts that mean nothing.
pub fn run(subject: &Subject, checks: &[&'static Check], is_stopped: &AtomicBool) -> Report {
    let slots = Vec::from_iter(checks.iter().map(|_| OnceLock::<CheckResult>::new()));
    let next = AtomicUsize::new(0);
    let work = || {
        while let index = next.fetch_add(1, Relaxed)
            && let Some(check) = checks.get(index)
        {
            let earlier = checks[..index].iter().zip(&slots);
            let supports = earlier.filter(|(earlier, _)| check.rests_on.contains(&earlier.number));
            let supports = Vec::from_iter(supports.map(|(_, slot)| slot.wait()));
            slots[index].get_or_init(|| judge(subject, check, &supports, is_stopped));
        }
    };
    // Most checks sleep for most of their time, so the number of cores does not matter.
    let workers = if has_namespaces() { checks.len() } else { 1 };
    thread::scope(|scope| {
        for _ in 1..workers {
            // With fewer threads it only takes longer.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let results = slots.into_iter().filter_map(OnceLock::into_inner).collect();
    Report { results, is_partial: checks.len() < subject.game.checks().len(), unusable: None }
}

fn judge(
    subject: &Subject,
    check: &'static Check,
    supports: &[&CheckResult],
    is_stopped: &AtomicBool,
) -> CheckResult {
    let facts = supports.iter().flat_map(|it| it.notes.facts.clone()).collect();
    let mut notes = Notes { facts, ..Notes::default() };
    let verdict = match supports.iter().find(|it| !matches!(it.verdict, Verdict::Passed)) {
        Some(CheckResult { verdict: Verdict::RestsOn(root), .. }) => Verdict::RestsOn(root),
        Some(support) => Verdict::RestsOn(support.check.number),
        None => attempt_until_judged(subject, check, &mut notes, is_stopped),
    };
    CheckResult { check, verdict, notes }
}

fn attempt_until_judged(
    subject: &Subject,
    check: &Check,
    notes: &mut Notes,
    is_stopped: &AtomicBool,
) -> Verdict {
    let mut tried = Vec::new();
    for attempt in (0..MAX_ATTEMPTS).take_while(|_| !is_stopped.load(Relaxed)) {
        notes.steps.clone_from(&tried);
        match run_trial(subject, check, attempt, notes, is_stopped) {
            Ok(()) => return Verdict::Passed,
            Err(Unmet::NotJudged(reason)) => return Verdict::NotJudged(reason),
            Err(Unmet::Again) => {}
            Err(Unmet::Tried(step)) => tried.push(step),
            Err(Unmet::Failed(failure)) => {
                let command = subject.command_for(check.number);
                return Verdict::Failed(report::describe(&failure, &notes.steps, &command));
            }
        }
    }
    Verdict::NotJudged(format!("None of {MAX_ATTEMPTS} games gave a chance to try it."))
}

fn run_trial(
    subject: &Subject,
    check: &Check,
    attempt: usize,
    notes: &mut Notes,
    is_stopped: &AtomicBool,
) -> Outcome {
    // Private namespaces take their files with them, even if we are killed.
    let files = (!has_namespaces()).then(TemporaryFiles::new).transpose()?;
    let temporary = files.as_ref().map_or("/dev/shm".as_ref(), |files| files.scratch.path());
    let trial = Trial {
        subject: subject.clone(),
        number: check.number.into(),
        attempt,
        scratch: temporary.join("mazecheck"),
        redirection: files.as_ref().map(TemporaryFiles::redirection),
        notes: notes.clone().into(),
        launcher: Default::default(),
    };
    let ((stdin, mut input), (output, stdout)) = (io::pipe()?, io::pipe()?);
    let mut command = Command::new("/proc/self/exe");
    command.arg(TRIAL_ARGUMENT).env("TMPDIR", temporary).stdin(stdin).stdout(stdout);
    let namespaces = if files.is_none() { Namespaces::WithNetwork } else { Namespaces::Shared };
    let mut process = ProcessTree::start(command, namespaces)?;
    input.write_all(&serde_json::to_vec(&trial).map_err(io::Error::from)?)?;
    drop(input);

    let (deadline, mut answer) = (Instant::now() + TIME_LIMIT, Vec::new());
    let status = process.read_to_end(output, &mut answer, |_, _| {
        let is_late = Instant::now() > deadline || is_stopped.load(Relaxed);
        if is_late {
            Err(io::Error::other(format!("the check took over {TIME_LIMIT:?}")))
        } else {
            Ok(())
        }
    })?;
    let outcome;
    (outcome, *notes) = serde_json::from_slice(&answer)
        .map_err(|_| io::Error::other(format!("it ended with {status}")))?;
    outcome
}
