//! A small process that opens pseudo-terminals for the server.
//!
//! Opening a new one takes access to all of /dev/pts, which would also let a process read what the
//! host types in other windows. So only this one has it, and its only input is a byte that means
//! "one more".
#![allow(unsafe_code)]

use std::{
    env,
    io::{self, IoSlice, IoSliceMut, Read, Write},
    os::{
        fd::{AsRawFd, FromRawFd, OwnedFd, RawFd},
        unix::net::UnixStream,
    },
    time::Duration,
};

use nix::{
    cmsg_space,
    fcntl::{FcntlArg, OFlag, fcntl},
    pty::openpty,
    sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg},
    unistd::write,
};
use pty_process::{Pts, Pty};

use super::process::{self, Process};
use crate::{
    confinement::{Confinement, Policy},
    io::STDIN,
};

/// The answer takes microseconds, so the server waits for it. This bounds that if the opener hangs.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct PtyOpener(UnixStream);

impl PtyOpener {
    /// Starts the process, which must be done outside the sandbox, and tries it once.
    pub fn start() -> io::Result<(Self, Process)> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = process::command(&env::current_exe()?);
        let process = Process::spawn(command.arg("--open-terminals").stdin(OwnedFd::from(theirs)))?;
        // It holds the other end of the socket, which would hide the opener's death.
        drop(command);
        let opener = Self(ours);
        opener.open()?;
        opener.0.set_read_timeout(Some(PATIENCE))?;
        Ok((opener, process))
    }

    pub fn open(&self) -> io::Result<(Pty, Pts)> {
        (&self.0).write_all(&[0])?;
        let (mut error, mut space) = ([0], cmsg_space!([RawFd; 2]));
        let (mut buffers, flags) = ([IoSliceMut::new(&mut error)], MsgFlags::MSG_CMSG_CLOEXEC);
        let answer = recvmsg::<()>(self.0.as_raw_fd(), &mut buffers, Some(&mut space), flags)?;
        if let Some(ControlMessageOwned::ScmRights(fds)) = answer.cmsgs()?.next()
            && let [master, slave] = fds[..]
        {
            // SAFETY: both descriptors are new, so nothing else owns them.
            let [master, slave] = [master, slave].map(|fd| unsafe { OwnedFd::from_raw_fd(fd) });
            fcntl(&master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
            // SAFETY: they are the two ends of an open pseudo-terminal.
            let (master, slave) = unsafe { (Pty::from_fd(master), Pts::from_fd(slave)) };
            return Ok((master.map_err(io::Error::other)?, slave));
        }
        Err(io::Error::from_raw_os_error(error[0].into()))
    }
}

/// The opener's own loop, whose standard input is a socket to the server. It answers each byte with
/// the two descriptors, or else with the error's number.
pub fn serve() -> io::Result<()> {
    let terminals = vec!["/dev/ptmx".into(), "/dev/pts".into()];
    Confinement::new(&Policy { write: terminals, ..Policy::default() })?.apply()?;
    while io::stdin().read(&mut [0])? == 1 {
        match openpty(None, None) {
            Ok(pty) => {
                let fds = [pty.master.as_raw_fd(), pty.slave.as_raw_fd()];
                let (byte, fds) = ([IoSlice::new(&[0])], [ControlMessage::ScmRights(&fds)]);
                sendmsg::<()>(STDIN.as_raw_fd(), &byte, &fds, MsgFlags::empty(), None)?;
            }
            Err(error) => _ = write(STDIN, &[error as u8])?,
        }
    }
    Ok(())
}
