//! Where our programs sleep between events: a `poll` on signals, input and one more descriptor.

use std::{
    io,
    os::fd::{AsFd, BorrowedFd},
    process::ExitCode,
    time::Instant,
};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, ppoll},
    sys::{
        signal::{self, SigHandler, SigSet, Signal, raise},
        signalfd::{SfdFlags, SignalFd},
    },
    unistd::{getpgrp, tcgetpgrp},
};

use super::{Screen, rescue::disposition};

const SIGNALS: [Signal; 7] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
    Signal::SIGTSTP,
    Signal::SIGCONT,
    Signal::SIGWINCH,
];

/// Turns signals into ordinary events, so that none lands in the middle of a move.
pub struct Events {
    signals: SignalFd,
}

/// What to wait for besides signals.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    /// Wakes on its keys, and keeps it right through resizing, Ctrl-Z and `fg`.
    pub screen: Option<&'a Screen>,
    /// Wakes on standard input or its end, for a program with no screen.
    pub stdin: bool,
    pub fd: Option<BorrowedFd<'a>>,
    pub deadline: Option<Instant>,
}

/// What happened. Nothing is set when only the deadline passed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ready {
    /// Read keys until there are none left: ncurses may hold some that `poll` cannot see.
    pub input: bool,
    pub fd: bool,
    pub stop: Option<Stop>,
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

impl Events {
    /// From here on the process hears signals only through [`Self::wait`].
    pub fn new() -> io::Result<Self> {
        let mut signals = SigSet::from_iter(SIGNALS);
        // As `nohup` leaves it.
        if disposition(libc::SIGHUP).sa_sigaction == libc::SIG_IGN {
            signals.remove(Signal::SIGHUP);
        }
        signals.thread_block()?;
        let flags = SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK;
        Ok(Self { signals: SignalFd::with_flags(&signals, flags)? })
    }

    pub fn wait(&self, watch: Watch) -> io::Result<Ready> {
        let stdin = io::stdin();
        let input = (watch.stdin || watch.screen.is_some()).then(|| stdin.as_fd());
        let [signalled, input, fd] = self.poll([input, watch.fd], watch.deadline)?;

        let mut ready = Ready { input: !input.is_empty(), fd: !fd.is_empty(), stop: None };
        if watch.screen.is_some() && !(input - PollFlags::POLLIN).is_empty() {
            ready.stop = Some(Stop(Signal::SIGHUP));
        } else if !signalled.is_empty() {
            ready.stop = self.obey_signals(watch.screen)?;
            // A resize is announced by a key.
            ready.input |= watch.screen.is_some();
        }
        Ok(ready)
    }

    fn poll(
        &self,
        [input, fd]: [Option<BorrowedFd>; 2],
        deadline: Option<Instant>,
    ) -> nix::Result<[PollFlags; 3]> {
        let mut fds = [Some(self.signals.as_fd()), input, fd].map(|fd| match fd {
            Some(fd) => PollFd::new(fd, PollFlags::POLLIN),
            None => PollFd::new(self.signals.as_fd(), PollFlags::empty()),
        });
        let timeout = deadline.map(|at| at.saturating_duration_since(Instant::now()).into());
        match ppoll(&mut fds, timeout, None) {
            Ok(_) | Err(Errno::EINTR) => {
                Ok(fds.map(|fd| fd.revents().unwrap_or(PollFlags::empty())))
            }
            Err(error) => Err(error),
        }
    }

    fn obey_signals(&self, screen: Option<&Screen>) -> nix::Result<Option<Stop>> {
        while let Some(info) = self.signals.read_signal()? {
            match (Signal::try_from(info.ssi_signo as i32)?, screen) {
                (Signal::SIGTSTP, _) => {
                    screen.inspect(|screen| screen.release());
                    suspend()?;
                }
                // After `bg`. Drawing would stop us as well, but inside ncurses and deaf to `kill`.
                (Signal::SIGCONT, Some(_)) if is_in_background() => raise(Signal::SIGSTOP)?,
                (Signal::SIGCONT, Some(screen)) => {
                    // After a plain SIGSTOP the shell changed the terminal behind ncurses' back.
                    screen.release();
                    screen.refresh();
                }
                (Signal::SIGWINCH, Some(screen)) => screen.measure(),
                (Signal::SIGCONT | Signal::SIGWINCH, None) => {}
                (signal, _) => return Ok(Some(Stop(signal))),
            }
        }
        Ok(None)
    }
}

/// Stops by SIGTSTP itself. The kernel discards that one if there is no shell to type `fg` in, as
/// under `ssh -t`, where SIGSTOP would wedge the terminal.
#[allow(unsafe_code)]
fn suspend() -> nix::Result<()> {
    let ctrl_z = SigSet::from(Signal::SIGTSTP);
    // SAFETY: the default action installs no code.
    let before = unsafe { signal::signal(Signal::SIGTSTP, SigHandler::SigDfl) }?;
    raise(Signal::SIGTSTP)?;
    ctrl_z.thread_unblock()?;
    ctrl_z.thread_block()?;
    // SAFETY: this puts back what was there.
    unsafe { signal::signal(Signal::SIGTSTP, before) }?;
    // So that we carry on in the same way whether or not we stopped.
    raise(Signal::SIGCONT)
}

fn is_in_background() -> bool {
    tcgetpgrp(io::stdin()).is_ok_and(|foreground| foreground != getpgrp())
}
