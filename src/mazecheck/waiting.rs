//! Waits for the student's processes by watching them in /proc, and not by the clock. A verdict is
//! then as quick as the program, and the same on a loaded machine.

use std::{
    cell::RefCell,
    fs::{self, File},
    mem,
    os::unix::fs::FileExt,
    thread,
    time::Duration,
};

use nix::unistd::{Pid, getpid, gettid};

use crate::confinement::{descendants, processor_time, stat_fields, threads};

/// How long the programs may lie idle before we give up, in case one has set a timer.
const GRACE: Duration = Duration::from_secs(1);
/// Time in `sleep` counts for this much less, since a program that sleeps means to go on.
const SLEEP_DISCOUNT: u32 = 6;
const LONGEST_PAUSE: Duration = Duration::from_millis(20);
/// The processor time after which a process that never sleeps is taken to be idling in a loop.
const SPIN_LIMIT: Duration = Duration::from_millis(320);

thread_local! {
    static DESCENDANTS: RefCell<Descendants> = RefCell::default();
}

/// Our descendants, as last listed.
#[derive(Default)]
struct Descendants {
    processes: Vec<Pid>,
    /// The `stat` file of each of their threads. Our own other threads come first, since a program
    /// may be waiting for one of them.
    threads: Vec<File>,
    /// The last id that the kernel had given out when all were last asleep. Until it gives another
    /// there is no new thread, which saves listing them again.
    last_id: Option<String>,
    /// How often in a row [`SPIN_LIMIT`] was reached. Each time halves it, down to 10 ms.
    spins: u32,
}

/// Whether the condition comes true at a moment when no process has anything left to do.
pub fn until(mut condition: impl FnMut() -> bool) -> bool {
    let mut idle = Duration::ZERO;
    while !DESCENDANTS.with_borrow_mut(|all| all.when_asleep(&mut condition)) {
        if idle > GRACE {
            return false;
        }
        let pause = (idle / 2).clamp(Duration::from_micros(200), LONGEST_PAUSE);
        thread::sleep(pause);
        idle += if is_sleeping(getpid()) { pause / SLEEP_DISCOUNT } else { pause };
    }
    true
}

/// Waits until no process has anything left to do.
pub fn settle() {
    until(|| true);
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
    family(root)
        .find(|&process| call_of(process).is_some_and(|(call, first)| is_wanted(call, first)))
}

/// A process, and then its descendants.
pub fn family(root: Pid) -> impl Iterator<Item = Pid> {
    [root].into_iter().chain(descendants(root))
}

impl Descendants {
    /// Tests the condition while every process is asleep: none may be awake afterwards, and none
    /// may have used the processor meanwhile.
    fn when_asleep(&mut self, condition: &mut impl FnMut() -> bool) -> bool {
        let (mut pause, start) = (Duration::from_micros(50), self.processor_time());
        loop {
            thread::sleep(pause);
            pause = (pause + pause / 2).min(LONGEST_PAUSE / 4);
            let used = self.processor_time();
            if used.saturating_sub(start) > SPIN_LIMIT / (1 << self.spins) {
                self.spins = (self.spins + 1).min(5);
                return condition();
            } else if pause < LONGEST_PAUSE / 4 && self.is_awake() {
                continue;
            }
            let holds = condition();
            let last_id = fs::read_to_string("/proc/sys/kernel/ns_last_pid").ok();
            let is_same = (last_id.is_some() && last_id == self.last_id) || !self.list_again();
            if is_same && !self.is_awake() && self.processor_time() == used {
                (self.last_id, self.spins) = (last_id, 0);
                return holds;
            }
        }
    }

    /// Returns whether the processes have changed.
    fn list_again(&mut self) -> bool {
        let earlier = mem::replace(&mut self.processes, descendants(getpid()));
        let all = [getpid()].into_iter().chain(self.processes.iter().copied()).flat_map(threads);
        let others = all.filter(|thread| !thread.ends_with(gettid().to_string()));
        self.threads = others.flat_map(|thread| File::open(thread.join("stat"))).collect();
        self.processes != earlier
    }

    fn is_awake(&self) -> bool {
        self.threads.iter().any(|file| {
            let mut stat = [0; 64];
            let _ = file.read_at(&mut stat, 0);
            matches!(stat_fields(&stat).next(), Some("R" | "D"))
        })
    }

    fn processor_time(&self) -> Duration {
        self.processes.iter().copied().map(processor_time).sum()
    }
}
