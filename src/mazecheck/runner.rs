//! Runs a game's checks on one program, each attempt in a process and a sandbox of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    process::Command,
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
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
            return Err(format!("--only: {} has no check {name}", game.program()));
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
    let (mut waiting, mut results) = (checks.to_vec(), BTreeMap::<_, CheckResult>::new());
    let (sender, finished) = mpsc::channel();
    thread::scope(|scope| {
        while results.len() < checks.len() {
            // Most checks sleep for most of their time, so the number of cores does not matter.
            let has_room = has_namespaces() || waiting.len() + results.len() == checks.len();
            let is_ready =
                |check: &&Check| check.rests_on.iter().all(|it| results.contains_key(it));
            let Some(index) = waiting.iter().position(is_ready).filter(|_| has_room) else {
                results.extend(finished.recv().map(|it: CheckResult| (it.check.number, it)));
                continue;
            };
            let (check, sender) = (waiting.remove(index), sender.clone());
            let mut supports = check.rests_on.iter().map(|number| &results[number]);
            let facts = supports.clone().flat_map(|it| it.notes.facts.clone()).collect();
            let obstacle = supports.find_map(CheckResult::root_cause);
            scope.spawn(move || {
                let mut notes = Notes { facts, ..Notes::default() };
                let verdict = match obstacle {
                    Some(root) => Verdict::RestsOn(root),
                    None => attempt_until_judged(subject, check, &mut notes, is_stopped),
                };
                sender.send(CheckResult { check, verdict, notes })
            });
        }
    });
    let results = checks.iter().filter_map(|check| results.remove(check.number)).collect();
    Report { results, is_partial: checks.len() < subject.game.checks().len(), unusable: None }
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
