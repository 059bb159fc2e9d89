//! Holds a player still at a chosen instant, as a debugger would.

use std::{fs, os::unix::fs::FileExt};

use nix::{
    fcntl::{FcntlArg, fcntl},
    sys::{
        ptrace::{self, Options},
        signal::{Signal, kill},
        wait::{WaitStatus, waitpid},
    },
    unistd::Pid,
};

use crate::{support::Terminal, table::Table};

/// Dropping it lets the process go on.
pub struct Tracer(Pid);

impl Tracer {
    pub fn hold(terminal: &Terminal) -> Self {
        let pid = terminal.pid();
        ptrace::seize(pid, Options::PTRACE_O_TRACESYSGOOD).unwrap();
        ptrace::interrupt(pid).unwrap();
        waitpid(pid, None).unwrap();
        Self(pid)
    }

    /// Holds a player who has nothing left to do.
    pub fn hold_asleep(player: &Terminal) -> Self {
        player.wait_until("it idle", |it| it.state() == 'S');
        Self::hold(player)
    }

    /// Types a move, and holds the player just after they have taken the semaphore for it.
    pub fn hold_with_semaphore(table: &Table, player: &Terminal, key: char) -> Self {
        let tracer = Self::hold_asleep(player);
        player.send(key.to_string());
        while !is_a_door_locked(table) {
            assert!(tracer.to_next_system_call());
        }
        while table.tokens() > 0 {
            tracer.step();
        }
        tracer
    }

    /// Runs until the segment changes. False if the semaphore is given back first.
    pub fn to_next_store(&self, table: &Table) -> bool {
        let segment = fs::File::open(table.segment()).unwrap();
        let mut before = vec![0; segment.metadata().unwrap().len() as usize];
        segment.read_exact_at(&mut before, 0).unwrap();
        let mut now = before.clone();
        while now == before && table.tokens() == 0 {
            self.step();
            segment.read_exact_at(&mut now, 0).unwrap();
        }
        now != before
    }

    /// Runs to the next entry to or return from the kernel. False if that was to exit.
    pub fn to_next_system_call(&self) -> bool {
        ptrace::setoptions(self.0, Options::PTRACE_O_TRACESYSGOOD | Options::PTRACE_O_TRACEEXIT)
            .and_then(|()| ptrace::syscall(self.0, None))
            .unwrap();
        let stop = waitpid(self.0, None).unwrap();
        !matches!(stop, WaitStatus::PtraceEvent(_, _, libc::PTRACE_EVENT_EXIT))
    }

    pub fn kill(self) {
        kill(self.0, Signal::SIGKILL).unwrap();
        // It stops once more, on its way out.
        waitpid(self.0, None).unwrap();
    }

    fn step(&self) {
        ptrace::step(self.0, None).unwrap();
        waitpid(self.0, None).unwrap();
    }
}

impl Drop for Tracer {
    fn drop(&mut self) {
        let _ = ptrace::detach(self.0, None);
    }
}

/// docs/shared-memory.md gives the places of the locks.
fn is_a_door_locked(table: &Table) -> bool {
    let mut probe =
        libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start: 20, l_len: 6, l_pid: 0 };
    fcntl(fs::File::open(table.segment()).unwrap(), FcntlArg::F_OFD_GETLK(&mut probe)).unwrap();
    i32::from(probe.l_type) != libc::F_UNLCK
}
