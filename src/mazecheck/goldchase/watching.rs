//! Watches a session for one misuse of the semaphore.

use nix::{
    sys::{
        ptrace::{self, Options},
        wait::{Id, WaitPidFlag, WaitStatus, waitid},
    },
    unistd::Pid,
};

use super::{
    memory::{Hold, Memory, Semaphore},
    session::{Session, contents, place},
};
use crate::{
    grid::Pos,
    mazecheck::{
        check::{Failure, Outcome, Unmet},
        trial::Program,
        waiting,
    },
};

/// How many turns at the semaphore are followed after one key, and how many stops within each.
const MAX_TURNS: usize = 8;
const MAX_STOPS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    /// A value of 0 while every process waits for a key.
    Taken,
    /// A value of 0 while a notice shows.
    TakenInNotices,
    AboveOne,
    /// Either `Taken` or `AboveOne`.
    NotOne,
    /// A write while the checker holds the semaphore, which it then does at every key and start.
    Writes,
}

impl Session<'_> {
    /// Looks at the value, now that the processes are idle.
    pub fn inspect_semaphore(&mut self, who: usize, has_notice: bool) -> Outcome {
        let is_watching = |watches: [Watch; 2]| self.watch.is_some_and(|it| watches.contains(&it));
        let wants_it_free = match has_notice {
            true => self.watch == Some(Watch::TakenInNotices),
            false => is_watching([Watch::Taken, Watch::NotOne]),
        };
        let highest = self.memory.values().max().unwrap_or(0);
        let (value, cause) = if self.program(who).crash().is_some() {
            return Ok(());
        } else if highest > 1 && !has_notice && is_watching([Watch::AboveOne, Watch::NotOne]) {
            (
                highest,
                "sem_open is given more than 1, or a sem_post has no sem_wait before it, or a \
                 sem_wait that a signal interrupts is not tried again.",
            )
        } else if !wants_it_free || self.soon(|| !self.memory.is_taken()) {
            return Ok(());
        } else if has_notice {
            (
                0,
                "postNotice, or the end of the Map, comes before sem_post. All others freeze until it is dismissed.",
            )
        } else {
            (0, "This path misses its sem_post, or getKey is called before it. All others freeze.")
        };
        let failure = Failure::new("The semaphore's value is 1.", format!("It is {value}."));
        Err(self.misuse(who, failure.because(cause)))
    }

    pub fn hold_if_watching(&self) -> Option<Hold> {
        (self.watch == Some(Watch::Writes) && self.location.is_some())
            .then(|| self.memory.hold())?
    }

    /// Lets a process go on against the checker's hold, with the semaphore only when it asks for it.
    pub fn release(
        &mut self,
        who: usize,
        hold: Option<Hold>,
        deed: &str,
        is_done: impl Fn(&Program) -> bool,
    ) -> Outcome {
        let Some(mut hold) = hold else { return Ok(()) };
        for turn in 0..=MAX_TURNS {
            waiting::until(|| self.memory.has_waiters() || is_done(self.program(who)));
            if let Some(change) = self.memory.change_during(&hold) {
                self.trial.step(format!("Held the semaphore while process {} {deed}.", who + 1));
                if turn > 0 {
                    self.trial.step(
                        "Let it have the semaphore when it asked, and took it back as it posted.",
                    );
                }
                let failure = Failure::new(
                    "The segment stays as it is while the checker holds the semaphore.",
                    self.describe(change),
                );
                return Err(self.misuse(
                    who,
                    failure.because("This write is not between sem_wait and sem_post."),
                ));
            }
            let Some((lock, process)) = self.only_waiter(who, &hold).filter(|_| turn < MAX_TURNS)
            else {
                break;
            };
            if !lend(&self.memory, &mut hold, lock, process) {
                return Ok(());
            }
        }
        self.memory.release(hold);
        Ok(())
    }

    fn only_waiter(&self, who: usize, hold: &Hold) -> Option<(Semaphore, Pid)> {
        let lock = self.memory.only_lock(hold).filter(|&it| self.memory.waiters(it) == 1)?;
        let is_its_wait = |call, address| call == libc::SYS_futex && lock.could_be_at(address);
        Some((lock, waiting::find_in_call(self.program(who).pid(), is_its_wait)?))
    }

    fn describe(&self, (object, offset, old, new): (usize, usize, u8, u8)) -> String {
        let cell = self.location.filter(|it| it.object == object).and_then(|at| {
            let index = offset.checked_sub(at.offset)?;
            Some(Pos::new(index % at.stride, index / at.stride))
                .filter(|&it| self.grid.size().contains(it))
        });
        match cell {
            Some(pos) => format!(
                "The cell at {} changed from {} to {}.",
                place(pos),
                contents(old),
                contents(new)
            ),
            None => format!(
                "Byte {offset} of the segment, outside the map, changed from {old:#04x} to {new:#04x}."
            ),
        }
    }

    fn misuse(&mut self, who: usize, failure: Failure) -> Unmet {
        self.has_seen_misuse = true;
        self.illustrate(who, failure).into()
    }
}

/// Gives the semaphore that we hold to the process that waits for it, and stops that process as it
/// posts, so as to take the semaphore back before it does anything else. False if that fails.
///
/// `sem_post` makes a system call only if somebody waits, so the process is told that somebody does.
fn lend(memory: &Memory, hold: &mut Hold, lock: Semaphore, process: Pid) -> bool {
    let next_stop = || {
        waiting::until(|| true);
        match waitid(Id::Pid(process), WaitPidFlag::WSTOPPED | WaitPidFlag::WNOHANG) {
            // A signal on its way to the process, which we must pass on.
            Ok(WaitStatus::PtraceEvent(_, signal, 0)) => Some(Some(signal)),
            Ok(WaitStatus::PtraceEvent(..) | WaitStatus::PtraceSyscall(_)) => Some(None),
            _ => None,
        }
    };
    let interrupt = || ptrace::interrupt(process).ok().and_then(|()| next_stop());
    let mut stop =
        ptrace::seize(process, Options::PTRACE_O_TRACESYSGOOD).ok().and_then(|()| interrupt());
    memory.add_waiters(lock, 1);
    memory.post(lock);
    let mut is_back = false;
    for _ in 0..MAX_STOPS {
        let Some(signal) = stop.filter(|_| !is_back) else { break };
        stop = ptrace::syscall(process, signal).ok().and_then(|()| next_stop());
        is_back = stop.is_some() && memory.waiters(lock) == 1 && memory.try_wait(lock);
    }
    memory.add_waiters(lock, -1);
    hold.before = memory.contents();
    let _ = ptrace::detach(process, stop.or_else(interrupt).flatten());
    is_back
}
