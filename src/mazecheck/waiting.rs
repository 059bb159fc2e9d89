//! Waits for the student's processes by watching them in /proc, and not by the clock. A verdict is
//! then as quick as the program, and the same on a loaded machine.

use std::{
    fs,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
    time::Duration,
};

use nix::{
    time::{clock_getcpuclockid, clock_gettime},
    unistd::{Pid, getpid, gettid},
};

use crate::confinement::descendants;

/// How long the programs may lie idle before we give up, in case one has set a timer.
const GRACE: Duration = Duration::from_secs(1);
/// Time in `sleep` counts for this much less, since a program that sleeps means to go on.
const SLEEP_DISCOUNT: u32 = 6;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// The processor time after which a process that never sleeps is taken to be idling in a loop.
const SPIN_LIMIT: Duration = Duration::from_millis(320);

/// How often in a row that limit was reached. Each time halves it, down to 10 ms.
static SPINS: AtomicU32 = AtomicU32::new(0);

/// Whether the condition comes true at a moment when no process has anything left to do.
pub fn until(mut condition: impl FnMut() -> bool) -> bool {
    let mut idle = Duration::ZERO;
    while !when_asleep(&mut condition) {
        if idle > GRACE {
            return false;
        }
        let pause = (idle / 2).clamp(Duration::from_micros(200), LONGEST_PAUSE);
        thread::sleep(pause);
        idle += if is_sleeping(getpid()) { pause / SLEEP_DISCOUNT } else { pause };
    }
    true
}

/// Whether the process or one of its descendants is in `sleep` or the like.
pub fn is_sleeping(process: Pid) -> bool {
    let sleeps = [libc::SYS_nanosleep, libc::SYS_clock_nanosleep];
    find_in_call(process, |call, _| sleeps.contains(&call)).is_some()
}

/// Whether the process or one of its descendants is waiting in a read of its standard input.
pub fn is_reading(process: Pid) -> bool {
    find_in_call(process, |call, descriptor| call == libc::SYS_read && descriptor == 0).is_some()
}

/// The process or a descendant whose main thread is in a system call. The test is given the call's
/// number and its first argument.
pub fn find_in_call(root: Pid, is_wanted: impl Fn(libc::c_long, usize) -> bool) -> Option<Pid> {
    let call_of = |process| {
        let text = fs::read_to_string(format!("/proc/{process}/syscall")).ok()?;
        let mut words = text.split(" 0x");
        Some((words.next()?.parse().ok()?, usize::from_str_radix(words.next()?, 16).ok()?))
    };
    let mut family = [root].into_iter().chain(descendants(root));
    family.find(|&process| call_of(process).is_some_and(|(call, first)| is_wanted(call, first)))
}

/// Tests the condition between two looks that find every thread in one and the same sleep.
fn when_asleep(condition: &mut impl FnMut() -> bool) -> bool {
    let (mut pause, mut start) = (Duration::from_micros(50), None);
    loop {
        if let Some(before) = sleepers() {
            let holds = condition();
            if sleepers() == Some(before) {
                SPINS.store(0, Relaxed);
                return holds;
            }
        }
        thread::sleep(pause);
        pause = (pause + pause / 2).min(LONGEST_PAUSE / 4);
        let used = processor_time();
        if used.abs_diff(*start.get_or_insert(used)) > SPIN_LIMIT / (1 << SPINS.load(Relaxed)) {
            SPINS.store((SPINS.load(Relaxed) + 1).min(5), Relaxed);
            return condition();
        }
    }
}

/// Each thread with the number of times that it has gone to sleep, or `None` if one is awake.
/// Our own other threads count too, since a program may be waiting for one of them.
fn sleepers() -> Option<Vec<(String, String)>> {
    let (mut sleepers, caller) = (Vec::new(), gettid().to_string());
    for process in descendants(getpid()).into_iter().rev().chain([getpid()]) {
        for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten() {
            let thread = thread.ok()?;
            let id = thread.file_name().into_string().ok()?;
            if id != caller {
                let status = fs::read(thread.path().join("status")).ok()?;
                let status = String::from_utf8_lossy(&status);
                let field = |name| status.lines().find_map(|line| line.strip_prefix(name));
                field("State:\t").filter(|state| !state.starts_with(['R', 'D']))?;
                sleepers.push((id, field("voluntary_ctxt_switches:").unwrap_or("").to_owned()));
            }
        }
    }
    Some(sleepers)
}

fn processor_time() -> Duration {
    let used = |process| clock_getcpuclockid(process).and_then(clock_gettime).map(Duration::from);
    descendants(getpid()).into_iter().flat_map(used).sum()
}
