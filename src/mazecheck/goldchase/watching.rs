//! Watches a session for one misuse of the semaphore.

use std::fs;

use nix::{
    errno::Errno,
    sys::{
        ptrace,
        signal::Signal,
        wait::{Id, WaitPidFlag, WaitStatus, waitid},
    },
    unistd::Pid,
};

use super::{
    memory::{Hold, Memory, Semaphore},
    *,
};
use crate::{grid::Pos, mazecheck::trial::Program};

/// How many turns at the semaphore are followed after one key, and how many stops within each.
const MAX_TURNS: usize = 8;
const MAX_STOPS: usize = 500;

const POSTED_TOO_OFTEN: &str = "sem_open is given more than 1, or a sem_post has no sem_wait before it, or a \
                                sem_wait that a signal interrupts is not tried again.";
const HELD_IN_A_NOTICE: &str = "postNotice, or the end of the Map, comes before sem_post. All others \
                                freeze until it is dismissed.";
const NEVER_POSTED: &str =
    "This path misses its sem_post, or getKey is called before it. All others freeze.";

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
        let highest = self.memory.locks.iter().map(|lock| lock.value()).max().unwrap_or(0);
        let (value, cause) = if self.program(who).crash().is_some() {
            return Ok(());
        } else if highest > 1 && !has_notice && is_watching([Watch::AboveOne, Watch::NotOne]) {
            (highest, POSTED_TOO_OFTEN)
        } else if !wants_it_free || self.soon(|| !self.memory.is_taken()) {
            return Ok(());
        } else {
            (0, if has_notice { HELD_IN_A_NOTICE } else { NEVER_POSTED })
        };
        let failure = Failure::new("The semaphore's value is 1.", format!("It is {value}."), cause);
        self.misuse(who, failure)
    }

    pub fn hold_if_watching(&self) -> Option<Hold> {
        (self.watch == Some(Watch::Writes) && !self.memory.locks.is_empty())
            .then(|| self.memory.hold())?
    }

    /// Lets the first process go on from where it was stopped, just after it created the semaphore.
    pub fn watch_loading(&mut self) -> Outcome {
        self.watch = Some(Watch::Writes);
        let (memory, program) = (&self.memory, self.program(0));
        let resume = || program.signal_group(Signal::SIGCONT);
        // A semaphore that is created with the value 0 is its creator's until the first post.
        let mut is_tracing_refused = false;
        let hold = memory.hold().or_else(|| {
            let maps = |process| fs::read_to_string(format!("/proc/{process}/maps"));
            let has_it = |process: &Pid| maps(*process).is_ok_and(|it| it.contains("/sem."));
            let creator = waiting::family(program.pid()).find(has_it)?;
            hold_from_its_post(
                memory,
                *memory.locks.first()?,
                creator,
                resume,
                &mut is_tracing_refused,
            )
        });
        resume();
        self.is_tracing_refused = is_tracing_refused;
        let outcome = self.release(0, hold, "created the game", screen::is_past_starting);
        let outcome = outcome.and_then(|()| self.answer_questions(0, || false));
        if outcome.is_err() && !(self.memory.is_taken() && self.memory.objects[0].is_linked()) {
            return not_judged("It resets or replaces its semaphore as it starts.");
        }
        outcome.and_then(|()| self.require_full_watch())
    }

    /// Finding no misuse is a pass only if the process could be stopped at each of its posts.
    pub fn require_full_watch(&self) -> Outcome {
        if self.is_tracing_refused {
            return not_judged(
                "This system forbids ptrace, so a write after sem_post is not seen.",
            );
        }
        Ok(())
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
                    let step =
                        "Let it have the semaphore when it asked, and took it back as it posted.";
                    self.trial.step(step);
                }
                let expected = "The segment stays as it is while the checker holds the semaphore.";
                let cause = "This write is not between sem_wait and sem_post.";
                return self.misuse(who, Failure::new(expected, self.describe(change), cause));
            }
            let waiter = self.only_waiter(who, &hold).filter(|_| turn < MAX_TURNS);
            let Some((lock, process)) = waiter else { break };
            let is_refused = &mut self.is_tracing_refused;
            match hold_from_its_post(&self.memory, lock, process, || lock.post(), is_refused) {
                Some(again) => hold = again,
                None => return Ok(()),
            }
        }
        self.memory.release(hold);
        Ok(())
    }

    fn only_waiter(&self, who: usize, hold: &Hold) -> Option<(Semaphore, Pid)> {
        let lock = self.memory.only_lock(hold).filter(|it| it.waiters() == 1)?;
        let is_its_wait = |call, address| call == libc::SYS_futex && lock.could_be_at(address);
        Some((lock, waiting::find_in_call(self.program(who).pid(), is_its_wait)?))
    }

    fn describe(&self, (object, offset, old, new): (usize, usize, u8, u8)) -> String {
        let cell = self.location.filter(|it| it.object == object).and_then(|at| {
            let index = offset.checked_sub(at.offset)?;
            Some(Pos::new(index % at.stride, index / at.stride))
                .filter(|&it| self.grid.size().contains(it))
        });
        let Some(place) = cell.map(place) else {
            return format!("Byte {offset} of the segment changed from {old:#04x} to {new:#04x}.");
        };
        format!("The cell at {place} changed from {} to {}.", contents(old), contents(new))
    }

    fn misuse(&mut self, who: usize, failure: Failure) -> Outcome {
        self.has_seen_misuse = true;
        Err(self.illustrate(who, failure))
    }
}

/// Calls `let_go` to give a process its turn at the semaphore, and stops the process as it posts, so
/// as to take the semaphore before it does anything else.
///
/// `sem_post` makes a system call only if somebody waits, so the process is told that somebody does.
fn hold_from_its_post(
    memory: &Memory,
    lock: Semaphore,
    process: Pid,
    let_go: impl FnOnce(),
    is_tracing_refused: &mut bool,
) -> Option<Hold> {
    let next_stop = || {
        waiting::settle();
        match waitid(Id::Pid(process), WaitPidFlag::WSTOPPED | WaitPidFlag::WNOHANG) {
            // A signal on its way to the process, which we must pass on.
            Ok(WaitStatus::PtraceEvent(_, signal, 0)) => Some(Some(signal)),
            Ok(WaitStatus::PtraceEvent(..) | WaitStatus::PtraceSyscall(_)) => Some(None),
            _ => None,
        }
    };
    let interrupt = || ptrace::interrupt(process).ok().and_then(|()| next_stop());
    let seized = ptrace::seize(process, ptrace::Options::PTRACE_O_TRACESYSGOOD);
    *is_tracing_refused |= seized == Err(Errno::EPERM);
    let (mut stop, mut hold) = (seized.ok().and_then(|()| interrupt()), None);
    lock.add_waiters(1);
    let_go();
    for _ in 0..MAX_STOPS {
        let Some(signal) = stop.filter(|_| hold.is_none()) else { break };
        stop = ptrace::syscall(process, signal).ok().and_then(|()| next_stop());
        if stop.is_some() && lock.waiters() == 1 {
            hold = memory.hold();
        }
    }
    lock.add_waiters(-1);
    let _ = ptrace::detach(process, stop.or_else(interrupt).flatten());
    hold
}
