//! Works on several threads, while the main one hears signals.

use std::{
    error::Error,
    io,
    os::fd::AsFd,
    process::ExitCode,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::io::{Interest, Poller, Stop};

/// A running program holds three. The rest are for starting one, and for saving results.
const DESCRIPTORS_FOR_A_PROGRAM: usize = 3;
const SPARE_DESCRIPTORS: usize = 16;
const REDRAW_INTERVAL: Duration = Duration::from_secs(1);

/// Why the work ended early.
pub enum Interruption {
    Signal(Stop),
    Failure(String),
}

impl Interruption {
    pub fn into_ending(self) -> Result<ExitCode, Box<dyn Error>> {
        match self {
            Self::Signal(stop) => Ok(stop.into()),
            Self::Failure(why) => Err(why.into()),
        }
    }
}

pub struct Workers {
    poller: Poller,
    jobs: usize,
    pub interruption: OnceLock<Interruption>,
}

impl Workers {
    /// Each job runs so many `programs`. There are fewer jobs if they would need too many descriptors.
    pub fn new(jobs: usize, programs: usize) -> io::Result<Self> {
        let (_, limit) = getrlimit(Resource::RLIMIT_NOFILE)?;
        setrlimit(Resource::RLIMIT_NOFILE, limit, limit)?;
        let available =
            usize::try_from(limit).unwrap_or(usize::MAX).saturating_sub(SPARE_DESCRIPTORS);
        let jobs =
            jobs.min(available / (programs * DESCRIPTORS_FOR_A_PROGRAM + SPARE_DESCRIPTORS)).max(1);
        // Before any thread, which then inherits the blocked signals.
        Ok(Self { poller: Poller::new()?, jobs, interruption: OnceLock::new() })
    }

    /// The results of the items that were finished, in order. The work should end soon after its
    /// flag is set, by a signal or by the first failure.
    pub fn map<Item: Sync, Output: Send>(
        &mut self,
        items: &[Item],
        bar: &ProgressBar,
        work: impl Fn(&Item, &AtomicBool) -> Result<Output, String> + Sync,
    ) -> io::Result<Vec<Output>> {
        let Self { poller, jobs, interruption } = self;
        let is_stopped = AtomicBool::new(interruption.get().is_some());
        let interrupt = |why| {
            let _ = interruption.set(why);
            is_stopped.store(true, Relaxed);
        };
        let attempt = |item: &Item| {
            let outcome = (!is_stopped.load(Relaxed)).then(|| work(item, &is_stopped))?;
            outcome
                .inspect(|_| bar.inc(1))
                .map_err(|why| interrupt(Interruption::Failure(why)))
                .ok()
        };
        let (finished, working) = io::pipe()?;
        thread::scope(|scope| {
            let outputs = scope.spawn(|| {
                // Closing it wakes the main thread.
                let _working = working;
                in_parallel(items, *jobs, attempt)
            });
            loop {
                bar.tick();
                let deadline = Instant::now() + REDRAW_INTERVAL;
                let ready = poller.wait([Interest::Read(finished.as_fd())], Some(deadline))?;
                if let Some(stop) = ready.stop {
                    interrupt(Interruption::Signal(stop));
                }
                if ready.has(&finished) {
                    bar.finish_and_clear();
                    return Ok(outputs
                        .join()
                        .expect("no worker panics")
                        .into_iter()
                        .flatten()
                        .collect());
                }
            }
        })
    }
}

/// Does the work for each item on `jobs` threads, and returns the results in the items' order.
fn in_parallel<Item: Sync, Output: Send>(
    items: &[Item],
    jobs: usize,
    work: impl Fn(&Item) -> Output + Sync,
) -> Vec<Output> {
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let take = || Some(next.fetch_add(1, Relaxed)).filter(|&index| index < items.len());
    thread::scope(|scope| {
        for _ in 0..jobs.min(items.len()) {
            scope.spawn(|| {
                while let Some(index) = take() {
                    let output = work(&items[index]);
                    done.lock().expect("no thread panics while it pushes").push((index, output));
                }
            });
        }
    });
    let mut done = done.into_inner().expect("no thread panics while it pushes");
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, output)| output).collect()
}

/// It is drawn on standard error, if that is a terminal.
pub fn progress_bar(count: usize, things: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    ProgressBar::new(count as u64)
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_message(things)
}
