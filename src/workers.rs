//! Works on several threads, while the main one hears signals.

use std::{
    collections::BTreeMap,
    error::Error,
    io, iter,
    num::NonZero,
    os::fd::AsFd,
    process::ExitCode,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use nix::{
    sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity},
    sys::resource::{Resource, getrlimit, setrlimit},
    unistd::Pid,
};

use crate::io::{Interest, Poller, Stop};

/// A running program holds three. The rest are for starting one, and for saving results.
const DESCRIPTORS_FOR_A_PROGRAM: usize = 3;
const SPARE_DESCRIPTORS: usize = 16;
const THIS_THREAD: Pid = Pid::from_raw(0);
const REDRAW_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, Args)]
pub struct Jobs {
    /// How many to run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
}

impl Jobs {
    pub fn count(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        self.jobs.map_or_else(cores, usize::from)
    }
}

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
    /// The core for each job in turn. If there is none, the jobs may run anywhere.
    cores: Vec<usize>,
    pub interruption: OnceLock<Interruption>,
}

impl Workers {
    /// `programs` is how many each job runs at once. If descriptors are short, there are fewer jobs.
    pub fn new(jobs: usize, programs: usize) -> io::Result<Self> {
        let (_, limit) = getrlimit(Resource::RLIMIT_NOFILE)?;
        setrlimit(Resource::RLIMIT_NOFILE, limit, limit)?;
        let available =
            usize::try_from(limit).unwrap_or(usize::MAX).saturating_sub(SPARE_DESCRIPTORS);
        let jobs =
            jobs.min(available / (programs * DESCRIPTORS_FOR_A_PROGRAM + SPARE_DESCRIPTORS)).max(1);
        // Before any thread, which then inherits the blocked signals.
        Ok(Self { poller: Poller::new()?, jobs, cores: Vec::new(), interruption: OnceLock::new() })
    }

    /// Keeps each job, with the programs that it starts, on one core. Where they take turns, that
    /// saves waking another core at every turn.
    pub fn on_a_core_each(mut self) -> Self {
        let allowed = sched_getaffinity(THIS_THREAD).unwrap_or_default();
        self.cores = (0..CpuSet::count()).filter(|&it| allowed.is_set(it) == Ok(true)).collect();
        // Ours comes first, so that several contests with few jobs do not crowd onto the same one.
        let ours = sched_getcpu().unwrap_or_default();
        self.cores.sort_by_key(|core| core.wrapping_sub(ours));
        self
    }

    /// The results of the items that were finished, in order. The work should end soon after its
    /// flag is set, by a signal or by the first failure.
    pub fn map<Item: Sync, Output: Send>(
        &mut self,
        items: &[Item],
        bar: &ProgressBar,
        work: impl Fn(&Item, &AtomicBool) -> Result<Output, String> + Sync,
    ) -> io::Result<Vec<Output>> {
        let Self { poller, jobs, cores, interruption } = self;
        let is_stopped = AtomicBool::new(interruption.get().is_some());
        let interrupt = |why| {
            let _ = interruption.set(why);
            is_stopped.store(true, Relaxed);
        };
        let (queue, outputs) = (Mutex::new(items.iter().enumerate()), Mutex::new(BTreeMap::new()));
        let take = || queue.lock().expect("no worker panics").next();
        let work_through_queue = || {
            while let Some((index, item)) = take().filter(|_| !is_stopped.load(Relaxed)) {
                match work(item, &is_stopped) {
                    Ok(output) => {
                        outputs.lock().expect("no worker panics").insert(index, output);
                        bar.inc(1);
                    }
                    Err(why) => interrupt(Interruption::Failure(why)),
                }
            }
        };
        // The last worker to end closes the pipe, which wakes the main thread.
        let (finished, working) = io::pipe()?;
        thread::scope(|scope| {
            let mut cores = cores.iter().copied().cycle();
            for working in iter::repeat_n(Arc::new(working), items.len().min(*jobs)) {
                let core = cores.next();
                scope.spawn(move || {
                    // If this fails, the job is only slower.
                    let _ = core.map(keep_to);
                    work_through_queue();
                    drop(working);
                });
            }
            loop {
                bar.tick();
                let deadline = Instant::now() + REDRAW_INTERVAL;
                let ready = poller.wait([Interest::Read(finished.as_fd())], Some(deadline))?;
                if let Some(stop) = ready.stop {
                    interrupt(Interruption::Signal(stop));
                }
                if ready.has(&finished) {
                    return io::Result::Ok(());
                }
            }
        })?;
        bar.finish_and_clear();
        Ok(outputs.into_inner().expect("no worker panics").into_values().collect())
    }
}

fn keep_to(core: usize) -> nix::Result<()> {
    let mut only = CpuSet::new();
    only.set(core).and_then(|()| sched_setaffinity(THIS_THREAD, &only))
}

/// It is drawn on standard error, if that is a terminal.
pub fn progress_bar(count: usize, things: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
    ProgressBar::new(count as u64)
        .with_style(style.expect("the template is valid").progress_chars("=> "))
        .with_message(things)
}
