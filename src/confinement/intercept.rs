//! Looks at chosen system calls before the kernel does, through a seccomp listener.
//!
//! A caller can change its arguments after we have looked. So letting a call go on is no defence
//! against a hostile program, though making the call in its place is.
#![allow(unsafe_code)]

use std::{
    cell::Cell,
    ffi::CStr,
    fs::File,
    io, mem,
    os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd},
    os::unix::fs::FileExt,
    path::Path,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

use libc::*;
use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::prctl,
};

/// The error whose number is 0: the call is not made, and seems to succeed.
pub const SKIP: Errno = Errno::UnknownErrno;

static HAS_LOST_A_CALL: AtomicBool = AtomicBool::new(false);
static OBSTACLE: OnceLock<String> = OnceLock::new();

/// What got in the program's way through no fault of its own.
pub fn obstacle() -> Option<String> {
    OBSTACLE.get().cloned()
}

/// Keeps the reason, and returns the error with which to refuse the program's call.
pub fn note_obstacle(why: io::Error) -> Errno {
    let _ = OBSTACLE.set(format!("It cannot be kept apart from other programs: {why}."));
    Errno::EACCES
}

/// Whether a signal came while a call waited for us. The caller may then have seen an EINTR that
/// the kernel alone would never give.
pub fn has_lost_a_call() -> bool {
    HAS_LOST_A_CALL.load(Relaxed)
}

pub struct Call {
    pub number: c_long,
    pub arguments: [u64; 6],
    pub thread: u32,
    listener: c_int,
    id: u64,
    /// What the call returns if it is skipped.
    result: Cell<i64>,
}

impl Call {
    /// The caller's memory, to read and to write.
    pub fn memory(&self) -> io::Result<File> {
        File::options().read(true).write(true).open(format!("/proc/{}/mem", self.thread))
    }

    /// The string that one of the arguments points to. It is empty if the address is bad.
    pub fn string(&self, argument: usize) -> io::Result<Vec<u8>> {
        let mut bytes = [0; PATH_MAX as usize];
        let _ = self.memory()?.read_at(&mut bytes, self.arguments[argument]);
        Ok(CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_bytes().into())
    }

    /// Gives the caller a copy of a descriptor, which the call returns if it is skipped.
    pub fn give(&self, descriptor: BorrowedFd) -> nix::Result<()> {
        let (srcfd, newfd_flags) = (descriptor.as_raw_fd() as u32, O_CLOEXEC as u32);
        let gift = seccomp_notif_addfd { id: self.id, flags: 0, srcfd, newfd: 0, newfd_flags };
        // SAFETY: this request reads one `seccomp_notif_addfd`, and is given one.
        let copy = unsafe { ioctl(self.listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift) };
        Errno::result(copy).map(|copy| self.result.set(copy.into()))
    }
}

/// Shows `inspect` these calls of every process that this thread starts from now on. A call goes on
/// if `inspect` returns `Ok`, and otherwise fails with the error.
pub fn intercept(
    calls: &[c_long],
    mut inspect: impl FnMut(&Call) -> nix::Result<()> + Send + 'static,
) -> io::Result<()> {
    // The helper starts first, so that it does not inherit the filter.
    let (sender, listeners) = mpsc::channel::<OwnedFd>();
    thread::Builder::new().spawn(move || {
        let Ok(listener) = listeners.recv() else { return };
        while await_call(&listener) {
            let outcome = answer(listener.as_raw_fd(), &mut inspect);
            HAS_LOST_A_CALL.fetch_or(outcome == Err(Errno::ENOENT), Relaxed);
            if !matches!(outcome, Ok(()) | Err(Errno::ENOENT | Errno::EINTR)) {
                break;
            }
        }
    })?;

    let step = |code: u32, k: u32, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = vec![step(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    for &call in calls {
        filter.push(step(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 1));
        filter.push(step(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF, 0));
    }
    filter.push(step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0));
    let program = sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    prctl::set_no_new_privs()?;
    let flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    // SAFETY: the kernel copies the program, which points to as many steps as it says.
    let listener = unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) };
    // SAFETY: the descriptor is new, so nothing else will close it.
    let listener = unsafe { OwnedFd::from_raw_fd(Errno::result(listener)? as c_int) };
    sender.send(listener).map_err(io::Error::other)
}

/// False once every thread that had the filter has ended.
fn await_call(listener: &OwnedFd) -> bool {
    let mut fds = [PollFd::new(listener.as_fd(), PollFlags::POLLIN)];
    while poll(&mut fds, PollTimeout::NONE) == Err(Errno::EINTR) {}
    !fds[0].revents().is_some_and(|events| events.contains(PollFlags::POLLHUP))
}

fn answer(listener: c_int, inspect: impl FnOnce(&Call) -> nix::Result<()>) -> nix::Result<()> {
    // SAFETY: the structure holds only integers, and the kernel wants them zeroed.
    let mut notice: seccomp_notif = unsafe { mem::zeroed() };
    // SAFETY: this request fills one `seccomp_notif`, and is given one.
    Errno::result(unsafe { ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &mut notice) })?;
    let call = Call {
        number: notice.data.nr.into(),
        arguments: notice.data.args,
        thread: notice.pid,
        listener,
        id: notice.id,
        result: Cell::new(0),
    };
    // The filter binds some of our own threads too, and their calls go on as they are.
    let is_ours = Path::new(&format!("/proc/self/task/{}", call.thread)).exists();
    let (error, flags) = match if is_ours { Ok(()) } else { inspect(&call) } {
        Ok(()) => (0, SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Err(error) => (-(error as i32), 0),
    };
    let mut response = seccomp_notif_resp { id: notice.id, val: call.result.get(), error, flags };
    // SAFETY: this request reads one `seccomp_notif_resp`, and is given one.
    Errno::result(unsafe { ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &mut response) }).map(drop)
}
