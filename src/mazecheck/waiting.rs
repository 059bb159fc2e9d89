//! Waits for the student's processes by watching them in /proc, and not by the clock. A verdict is
//! then as quick as the program, and the same on a loaded machine.

use std::{
    cell::Cell,
    fs::{self, File},
    io::Read,
    mem,
    path::{Path, PathBuf},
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

thread_local! {
    /// How often in a row that limit was reached. Each time halves it, down to 10 ms.
    static SPINS: Cell<u32> = const { Cell::new(0) };
    /// Our descendants at the last look.
    static FAMILY: Cell<Vec<Pid>> = const { Cell::new(Vec::new()) };
}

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

/// Tests the condition while every process is asleep: none may be awake afterwards, and none may
/// have used the processor meanwhile.
fn when_asleep(condition: &mut impl FnMut() -> bool) -> bool {
    let (mut pause, mut awake) = (Duration::from_micros(50), None::<PathBuf>);
    let mut family = FAMILY.take();
    let start = processor_time(&family);
    let holds = loop {
        thread::sleep(pause);
        pause = (pause + pause / 2).min(LONGEST_PAUSE / 4);
        let used = processor_time(&family);
        if used.saturating_sub(start) > SPIN_LIMIT / (1 << SPINS.get()) {
            SPINS.set((SPINS.get() + 1).min(5));
            break condition();
        } else if pause < LONGEST_PAUSE / 4 && awake.as_deref().is_some_and(is_awake) {
            continue;
        }
        let holds = condition();
        let earlier = mem::replace(&mut family, descendants(getpid()));
        awake = threads(&family).find(|thread| is_awake(thread));
        if awake.is_none() && family == earlier && processor_time(&family) == used {
            SPINS.set(0);
            break holds;
        }
    };
    FAMILY.set(family);
    holds
}

/// Each thread's folder in /proc. Our own other threads come first, since a program may be waiting
/// for one of them.
fn threads(family: &[Pid]) -> impl Iterator<Item = PathBuf> {
    let processes = [getpid()].into_iter().chain(family.iter().copied());
    let listings = processes.flat_map(|process| fs::read_dir(format!("/proc/{process}/task")));
    let caller = gettid().to_string();
    listings.flatten().flatten().filter(move |it| it.file_name() != *caller).map(|it| it.path())
}

fn is_awake(thread: &Path) -> bool {
    // The state follows the name, which may hold any character. See proc_pid_stat(5).
    let mut stat = [0; 64];
    let _ = File::open(thread.join("stat")).and_then(|mut file| file.read(&mut stat));
    matches!(stat.rsplit(|&byte| byte == b')').next(), Some([_, b'R' | b'D', ..]))
}

fn processor_time(family: &[Pid]) -> Duration {
    let used = |&process| clock_getcpuclockid(process).and_then(clock_gettime).map(Duration::from);
    family.iter().flat_map(used).sum()
}
