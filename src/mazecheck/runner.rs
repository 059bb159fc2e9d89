//! Runs a game's checks on one program, each attempt in a process and a sandbox of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, BufWriter, Read},
    os::fd::AsFd,
    process::{Command, Stdio},
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use nix::poll::{PollFd, PollFlags, poll};

use super::{
    Game, Subject,
    check::{Check, Outcome, Unmet},
    redirect::TemporaryFiles,
    report::{CheckResult, Report, Verdict},
    trial::{Notes, Request},
};
use crate::confinement::{Namespaces, ProcessTree, has_namespaces};

/// The hidden argument that makes this program one attempt's process.
pub const TRIAL_ARGUMENT: &str = "--run-one-trial";
const MAX_ATTEMPTS: usize = 32;
const TIME_LIMIT: Duration = Duration::from_secs(60);

type Facts = BTreeMap<String, String>;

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
    let slots = Vec::from_iter(checks.iter().map(|_| OnceLock::<(CheckResult, Facts)>::new()));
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
    let results = slots.into_iter().filter_map(|slot| Some(slot.into_inner()?.0)).collect();
    Report { subject: subject.clone(), results }
}

fn judge(
    subject: &Subject,
    check: &Check,
    supports: &[&(CheckResult, Facts)],
    is_stopped: &AtomicBool,
) -> (CheckResult, Facts) {
    let mut all =
        Notes { facts: supports.iter().flat_map(|it| it.1.clone()).collect(), ..Notes::default() };
    let verdict = match supports.iter().find(|it| !matches!(it.0.verdict, Verdict::Passed)) {
        Some((support, _)) => Verdict::RestsOn(match support.verdict {
            Verdict::RestsOn(root) => root,
            _ => support.number,
        }),
        None => attempt_until_judged(subject, check, &mut all, is_stopped),
    };
    let mut seen = BTreeSet::new();
    all.advice.retain(|advice| seen.insert(advice.clone()));
    let Notes { steps, advice, facts } = all;
    (CheckResult { number: check.number, sentence: check.sentence, verdict, advice, steps }, facts)
}

fn attempt_until_judged(
    subject: &Subject,
    check: &Check,
    all: &mut Notes,
    is_stopped: &AtomicBool,
) -> Verdict {
    for attempt in (0..MAX_ATTEMPTS).take_while(|_| !is_stopped.load(Relaxed)) {
        let (outcome, notes) = run_trial(subject, check, attempt, &all.facts, is_stopped)
            .unwrap_or_else(|why| (Err(why.into()), Notes::default()));
        all.facts.extend(notes.facts);
        all.advice.extend(notes.advice);
        match outcome {
            Ok(()) => return Verdict::Passed,
            Err(Unmet::NotJudged(reason)) => return Verdict::NotJudged(reason),
            Err(Unmet::Again(reason)) => all.steps.extend(Some(reason).filter(|it| !it.is_empty())),
            Err(Unmet::Failed(failure)) => {
                all.steps.extend(notes.steps);
                return Verdict::Failed(*failure);
            }
        }
    }
    Verdict::NotJudged(format!("None of {MAX_ATTEMPTS} games gave a chance to try it."))
}

fn run_trial(
    subject: &Subject,
    check: &Check,
    attempt: usize,
    facts: &Facts,
    is_stopped: &AtomicBool,
) -> io::Result<(Outcome, Notes)> {
    // Private namespaces take their files with them, even if we are killed.
    let files = (!has_namespaces()).then(TemporaryFiles::new).transpose()?;
    let temporary = files.as_ref().map_or("/dev/shm".as_ref(), |files| files.scratch.path());
    let request = Request {
        subject: subject.clone(),
        number: check.number.into(),
        attempt,
        facts: facts.clone(),
        scratch: temporary.join("mazecheck"),
        redirection: files.as_ref().map(TemporaryFiles::redirection),
    };
    let mut command = Command::new("/proc/self/exe");
    command
        .arg(TRIAL_ARGUMENT)
        .env("TMPDIR", temporary)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let namespaces = if files.is_none() { Namespaces::WithNetwork } else { Namespaces::Shared };
    let mut trial = ProcessTree::start(command, namespaces)?;
    let pipes = trial.stdin.take().zip(trial.stdout.take());
    let (input, mut output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    serde_json::to_writer(BufWriter::new(input), &request)?;

    let start = Instant::now();
    while poll(&mut [PollFd::new(output.as_fd(), PollFlags::POLLIN)], 50u8) != Ok(1) {
        if start.elapsed() > TIME_LIMIT || is_stopped.load(Relaxed) {
            return Err(io::Error::other(format!("the check took over {TIME_LIMIT:?}")));
        }
    }
    let mut answer = Vec::new();
    output.read_to_end(&mut answer)?;
    let status = trial.wait()?;
    serde_json::from_slice(&answer).map_err(|_| io::Error::other(format!("it ended with {status}")))
}
