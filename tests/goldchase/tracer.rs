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

use crate::{game::TestGame, program::Program, support::Terminal};

// The first byte and the length of these locks, as docs/shared-memory.md gives them.
const LIFECYCLE: (libc::off_t, libc::off_t) = (0, 1);
const WRITERS: (libc::off_t, libc::off_t) = (20, 6);

/// Dropping it lets the process go on.
pub struct Tracer(Pid);

impl Tracer {
    pub fn hold(pid: Pid) -> Self {
        ptrace::seize(pid, Options::PTRACE_O_TRACESYSGOOD).unwrap();
        ptrace::interrupt(pid).unwrap();
        waitpid(pid, None).unwrap();
        Self(pid)
    }

    /// Holds a player who has nothing left to do.
    pub fn hold_asleep(player: &Terminal) -> Self {
        player.wait_until("it idle", |it| it.state() == 'S');
        Self::hold(player.pid())
    }

    /// Holds a process once it has let go of the lobby lock and the semaphore.
    pub fn hold_idle(game: &TestGame, pid: Pid) -> Self {
        let tracer = Self::hold(pid);
        while is_locked(game, LIFECYCLE) || is_locked(game, WRITERS) {
            assert!(tracer.to_next_system_call());
        }
        tracer
    }

    /// Types a move, and holds the player just after they have taken the semaphore for it.
    pub fn hold_with_semaphore(game: &TestGame, player: &Terminal, key: char) -> Self {
        let tracer = Self::hold_asleep(player);
        player.send(key.to_string());
        tracer.to_semaphore(game);
        tracer
    }

    /// Sends a command, and holds the program just after it has taken the semaphore for it.
    pub fn hold_program_with_semaphore(game: &TestGame, program: &Program, command: &str) -> Self {
        let tracer = Self::hold(program.pid());
        program.send(command);
        tracer.to_semaphore(game);
        tracer
    }

    fn to_semaphore(&self, game: &TestGame) {
        while !is_locked(game, WRITERS) {
            assert!(self.to_next_system_call());
        }
        while game.semaphore_value() > 0 {
            self.step();
        }
    }

    /// Runs until the segment changes. False if the semaphore is given back first.
    pub fn to_next_store(&self, game: &TestGame) -> bool {
        let segment = fs::File::open(game.segment()).unwrap();
        let mut before = vec![0; segment.metadata().unwrap().len() as usize];
        segment.read_exact_at(&mut before, 0).unwrap();
        let mut now = before.clone();
        while now == before && game.semaphore_value() == 0 {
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

fn is_locked(game: &TestGame, (l_start, l_len): (libc::off_t, libc::off_t)) -> bool {
    let mut probe =
        libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start, l_len, l_pid: 0 };
    fcntl(fs::File::open(game.segment()).unwrap(), FcntlArg::F_OFD_GETLK(&mut probe)).unwrap();
    i32::from(probe.l_type) != libc::F_UNLCK
}
