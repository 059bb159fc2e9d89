//! Holds a player still at a chosen instant, as a debugger would.

use std::{ffi::c_void, fs, path::Path, ptr::NonNull, slice};

use nix::{
    fcntl::{FcntlArg, fcntl},
    sys::{
        mman::{MapFlags, ProtFlags, mmap, munmap},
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
        let (segment, semaphore) = (View::of(&game.segment()), View::of(&game.semaphore()));
        let before = segment.bytes().to_vec();
        // glibc keeps the count in the first word of the semaphore's file.
        while segment.bytes() == before && semaphore.bytes()[..4] == [0; 4] {
            self.step();
        }
        segment.bytes() != before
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

/// A file mapped for reading, which is far quicker than reading it after every instruction.
struct View(NonNull<c_void>, usize);

#[allow(unsafe_code)]
impl View {
    fn of(path: &Path) -> Self {
        let file = fs::File::open(path).unwrap();
        let length = file.metadata().unwrap().len() as usize;
        let (size, access) = (length.try_into().unwrap(), ProtFlags::PROT_READ);
        // SAFETY: the kernel picks the address, so no memory in use is replaced.
        Self(unsafe { mmap(None, size, access, MapFlags::MAP_SHARED, file, 0) }.unwrap(), length)
    }

    fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`. Its one writer is held while we look.
        unsafe { slice::from_raw_parts(self.0.as_ptr().cast(), self.1) }
    }
}

#[allow(unsafe_code)]
impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: this is the range that `mmap` gave, and every borrow of it has ended.
        unsafe { munmap(self.0, self.1) }.unwrap();
    }
}

fn is_locked(game: &TestGame, (l_start, l_len): (libc::off_t, libc::off_t)) -> bool {
    let mut probe =
        libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start, l_len, l_pid: 0 };
    fcntl(fs::File::open(game.segment()).unwrap(), FcntlArg::F_OFD_GETLK(&mut probe)).unwrap();
    i32::from(probe.l_type) != libc::F_UNLCK
}
