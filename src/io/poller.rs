//! Where our programs sleep between events: one `poll` on signals, descriptors and a deadline.

use std::{
    io,
    os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, ppoll},
    sys::{
        signal::{SigSet, SigmaskHow, Signal, raise},
        signalfd::{SfdFlags, SignalFd},
    },
};

use super::signals::disposition;

const SIGNALS: [Signal; 9] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGTSTP,
    Signal::SIGCONT,
    Signal::SIGWINCH,
    Signal::SIGUSR1,
    Signal::SIGUSR2,
];

static ARE_SIGNALS_BLOCKED: AtomicBool = AtomicBool::new(false);

/// Whether a blocked system call would now keep Ctrl-C and `kill` from ending the process.
pub(super) fn are_signals_blocked() -> bool {
    ARE_SIGNALS_BLOCKED.load(Relaxed)
}

/// Turns signals into ordinary events, so that none lands in the middle of a move.
#[derive(Debug)]
pub struct Poller {
    signals: SignalFd,
    previous_mask: SigSet,
    is_stopping: bool,
}

/// A descriptor to wait for.
#[derive(Clone, Copy, Debug)]
pub enum Interest<'fd> {
    Read(BorrowedFd<'fd>),
    Write(BorrowedFd<'fd>),
}

/// What ended a wait. It is empty when only the deadline passed.
#[derive(Clone, Debug, Default)]
pub struct Ready {
    pub stop: Option<Stop>,
    /// Set when the user has just gone away or come back.
    pub presence: Option<Presence>,
    fds: Vec<(RawFd, PollFlags)>,
}

impl Ready {
    pub fn stopped(stop: Stop) -> Self {
        Self { stop: Some(stop), ..Self::default() }
    }

    /// Whether the descriptor is ready. One that has ended or failed is ready to say so.
    pub fn has(&self, fd: impl AsFd) -> bool {
        self.events(fd.as_fd()).is_some()
    }

    pub fn has_hung_up(&self, fd: BorrowedFd) -> bool {
        let failures = PollFlags::POLLHUP | PollFlags::POLLERR | PollFlags::POLLNVAL;
        self.events(fd).is_some_and(|events| events.intersects(failures))
    }

    fn events(&self, fd: BorrowedFd) -> Option<PollFlags> {
        self.fds.iter().find(|(ready, _)| *ready == fd.as_raw_fd()).map(|&(_, events)| events)
    }
}

/// What `mazehost` says of a guest's link. If both signals are pending, `Back` is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// SIGUSR1: the link is lost, and nobody sees the terminal.
    Away,
    /// SIGUSR2: the guest is back, perhaps at another terminal.
    Back,
}

/// A request to leave at once, without a prompt: a signal, or the terminal closing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop(Signal);

impl From<Stop> for ExitCode {
    /// The status that a shell gives to a program ended by this signal.
    fn from(Stop(signal): Stop) -> Self {
        Self::from(128 + signal as u8)
    }
}

impl Poller {
    /// Until this is dropped, the process hears signals only through [`Self::wait`].
    pub fn new() -> io::Result<Self> {
        let mut signals = SigSet::from_iter(SIGNALS);
        // As `nohup` leaves it.
        if disposition(libc::SIGHUP).sa_sigaction == libc::SIG_IGN {
            signals.remove(Signal::SIGHUP);
        }
        let fd = SignalFd::with_flags(&signals, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
        let previous_mask = signals.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        ARE_SIGNALS_BLOCKED.store(true, Relaxed);
        Ok(Self { signals: fd, previous_mask, is_stopping: false })
    }

    /// Sleeps until a descriptor is ready, a signal comes or the deadline passes.
    pub fn wait<'fd>(
        &mut self,
        interests: impl IntoIterator<Item = Interest<'fd>>,
        deadline: Option<Instant>,
    ) -> io::Result<Ready> {
        self.wait_with(interests, deadline, |_| Ok(()))
    }

    /// Like [`Self::wait`], for the owner of a screen. The observer is told of each SIGWINCH,
    /// SIGCONT and SIGUSR2, and of each SIGTSTP before the process is suspended.
    pub fn wait_with<'fd>(
        &mut self,
        interests: impl IntoIterator<Item = Interest<'fd>>,
        deadline: Option<Instant>,
        mut observer: impl FnMut(Signal) -> io::Result<()>,
    ) -> io::Result<Ready> {
        let mut ready = self.poll(interests, deadline)?;
        if !ready.has(&self.signals) {
            return Ok(ready);
        }
        while let Some(info) = self.signals.read_signal()? {
            match Signal::try_from(info.ssi_signo as i32)? {
                signal @ (Signal::SIGWINCH | Signal::SIGCONT) => observer(signal)?,
                Signal::SIGUSR1 => ready.presence = Some(Presence::Away),
                Signal::SIGUSR2 => {
                    observer(Signal::SIGUSR2)?;
                    ready.presence = Some(Presence::Back);
                }
                Signal::SIGTSTP => {
                    observer(Signal::SIGTSTP)?;
                    suspend()?;
                    // Meanwhile the shell may have read what was there.
                    ready.fds.clear();
                }
                signal => {
                    ready.stop = Some(self.stop(signal));
                    break;
                }
            }
        }
        Ok(ready)
    }

    /// Notes that the process is ending as if by this signal.
    pub fn stop(&mut self, signal: Signal) -> Stop {
        self.is_stopping = true;
        Stop(signal)
    }

    fn poll<'fd>(
        &self,
        interests: impl IntoIterator<Item = Interest<'fd>>,
        deadline: Option<Instant>,
    ) -> nix::Result<Ready> {
        let interests = interests.into_iter().map(|interest| match interest {
            Interest::Read(fd) => PollFd::new(fd, PollFlags::POLLIN),
            Interest::Write(fd) => PollFd::new(fd, PollFlags::POLLOUT),
        });
        let mut fds = Vec::with_capacity(8);
        fds.push(PollFd::new(self.signals.as_fd(), PollFlags::POLLIN));
        for interest in interests {
            fds.push(interest);
        }
        let timeout = deadline.map(|at| at.saturating_duration_since(Instant::now()).into());
        match ppoll(&mut fds, timeout, None) {
            Ok(_) | Err(Errno::EINTR) => {}
            Err(error) => return Err(error),
        }
        let results = fds.iter().filter_map(|fd| Some((fd.as_fd().as_raw_fd(), fd.revents()?)));
        let fds = results.filter(|(_, events)| !events.is_empty()).collect();
        Ok(Ready { fds, ..Ready::default() })
    }
}

impl Drop for Poller {
    /// After a [`Stop`] signals stay blocked, so that a second one cannot cut the clean-up short.
    fn drop(&mut self) {
        if !self.is_stopping {
            ARE_SIGNALS_BLOCKED.store(false, Relaxed);
            let _ = self.previous_mask.thread_set_mask();
        }
    }
}

/// Suspends the process by SIGTSTP itself. The kernel discards that signal if there is no shell to
/// type `fg` in, as under `ssh -t`, where SIGSTOP would wedge the terminal.
fn suspend() -> nix::Result<()> {
    let ctrl_z = SigSet::from(Signal::SIGTSTP);
    raise(Signal::SIGTSTP)?;
    ctrl_z.thread_unblock()?;
    ctrl_z.thread_block()?;
    // So that we carry on in the same way whether or not we were suspended.
    raise(Signal::SIGCONT)
}
