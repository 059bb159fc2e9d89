//! The log of who comes and goes, on standard error.

use std::{
    fmt,
    mem::MaybeUninit,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{sync::Notify, time::sleep};

use crate::io::{NonblockingWriter, STDERR};

/// Of the lines that a stranger can cause at will, only so many are written in each period.
const NOISE_ALLOWED: usize = 5;
const PERIOD: Duration = Duration::from_secs(1);

static WRITER: LazyLock<NonblockingWriter> = LazyLock::new(|| NonblockingWriter::new(STDERR));
static NOISE: AtomicUsize = AtomicUsize::new(0);
static LEFT_OUT: AtomicUsize = AtomicUsize::new(0);
static PERIOD_BEGUN: Notify = Notify::const_new();

/// Opens the log now, since the sandbox would not allow it.
pub fn open() {
    LazyLock::force(&WRITER);
}

/// Leaves the line out if there is no room for it, so a log that nobody reads stops no game.
pub fn log(event: fmt::Arguments) {
    if !write(event) {
        LEFT_OUT.fetch_add(1, Relaxed);
        PERIOD_BEGUN.notify_one();
    }
}

/// For a line that could come in a flood.
pub fn log_noise(event: fmt::Arguments) {
    if NOISE.fetch_add(1, Relaxed) < NOISE_ALLOWED {
        log(event);
    } else {
        LEFT_OUT.fetch_add(1, Relaxed);
    }
    PERIOD_BEGUN.notify_one();
}

/// Never returns. At the end of each period it says how many lines were left out.
pub async fn count_omissions() {
    loop {
        if LEFT_OUT.load(Relaxed) == 0 {
            PERIOD_BEGUN.notified().await;
        }
        sleep(PERIOD).await;
        NOISE.store(0, Relaxed);
        let count = LEFT_OUT.load(Relaxed);
        if count > 0 && write(format_args!("lines left out of the log: {count}")) {
            LEFT_OUT.fetch_sub(count, Relaxed);
        }
    }
}

fn write(event: fmt::Arguments) -> bool {
    let line = format!("{} {event}\n", local_time().unwrap_or_default().1);
    WRITER.write(line.as_bytes()).is_ok_and(|written| written > 0)
}

/// The date and the time of day.
#[allow(unsafe_code)]
pub fn local_time() -> Option<(String, String)> {
    let now = nix::time::ClockId::CLOCK_REALTIME.now().ok()?.tv_sec();
    let mut local = MaybeUninit::uninit();
    // SAFETY: `localtime_r` returns null, or fills `local` and returns a pointer to it.
    let local = unsafe { libc::localtime_r(&now, local.as_mut_ptr()).as_ref() }?;
    let date = format!("{}-{:02}-{:02}", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday);
    Some((date, format!("{:02}:{:02}:{:02}", local.tm_hour, local.tm_min, local.tm_sec)))
}
