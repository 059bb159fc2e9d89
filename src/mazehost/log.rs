//! The log of who comes and goes, on standard error.

use std::{fmt, mem::MaybeUninit};

use crate::io::{NonblockingWriter, STDERR};

/// Drops the line if there is no room for it, so a log that nobody reads cannot stop the games.
pub fn log(event: fmt::Arguments) {
    let line = format!("{} {event}\n", time_of_day().unwrap_or_default());
    let _ = NonblockingWriter::new(STDERR).write(line.as_bytes());
}

#[allow(unsafe_code)]
fn time_of_day() -> Option<String> {
    let now = nix::time::ClockId::CLOCK_REALTIME.now().ok()?.tv_sec();
    let mut local = MaybeUninit::uninit();
    // SAFETY: `localtime_r` returns null, or fills `local` and returns a pointer to it.
    let local = unsafe { libc::localtime_r(&now, local.as_mut_ptr()).as_ref() }?;
    Some(format!("{:02}:{:02}:{:02}", local.tm_hour, local.tm_min, local.tm_sec))
}
