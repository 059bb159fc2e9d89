//! Locks on bytes of the segment's file. The kernel frees them when a process dies, so they say
//! who is alive. They guard no data, and may lie beyond the end of the file.

use std::{fs::File, ops::Range, rc::Rc};

use nix::{
    errno::Errno,
    fcntl::{FcntlArg, fcntl},
};

use super::errors::{SystemError, failed_to};
use crate::game::rules::{PersonId, Seat};

// Every layout version agrees on these two, so that each can tell that another's game is running.
const LIFECYCLE: i64 = 0;
const MEMBERS: Range<i64> = 10..15;

const FIRST_WRITER: i64 = 20;
const FIRST_PERSON: i64 = 64;
const SEATS: i64 = Seat::COUNT as i64;

/// Ids are below this, so that a person's byte fits a 32-bit file offset.
pub const ID_LIMIT: u32 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Lock {
    /// Held while creating, joining or removing the game.
    Lifecycle,
    /// Shared by the built-in bots.
    Bots,
    /// Shared by every other member. Opponents leave when nobody holds it.
    People,
    /// Covers `Bots` and `People`. The game is running for as long as somebody holds either.
    AllMembers,
    /// Held by this person. It is not the seat that is locked, so that a newcomer
    /// can take a bot's seat without waiting for the bot.
    Person(PersonId),
    /// Held, shared, from before taking the semaphore until after posting it.
    /// `None` is for a writer who has no seat.
    Writer(Option<Seat>),
    /// Can be had only when nobody alive is holding the semaphore or waiting for it.
    AllWriters,
}

/// A lock that we hold. Dropping it unlocks.
#[must_use]
pub struct LockGuard {
    file: Rc<File>,
    lock: Lock,
}

impl Lock {
    /// Never waits. `None` if another process is in the way.
    pub fn try_lock(self, file: &Rc<File>) -> Result<Option<LockGuard>, SystemError> {
        let is_shared = matches!(self, Self::Bots | Self::People | Self::Writer(_));
        let request = self.request(if is_shared { libc::F_RDLCK } else { libc::F_WRLCK });
        match fcntl(file, FcntlArg::F_OFD_SETLK(&request)) {
            Ok(_) => Ok(Some(LockGuard { file: Rc::clone(file), lock: self })),
            Err(Errno::EAGAIN | Errno::EACCES) => Ok(None),
            Err(cause) => Err(failed_to("lock the game")(cause)),
        }
    }

    /// The kernel does not report the locks taken through `file` itself.
    pub fn is_held_by_another(self, file: &File) -> Result<bool, SystemError> {
        let mut probe = self.request(libc::F_WRLCK);
        fcntl(file, FcntlArg::F_OFD_GETLK(&mut probe))
            .map_err(failed_to("test the game's locks"))?;
        Ok(i32::from(probe.l_type) != libc::F_UNLCK)
    }

    fn bytes(self) -> Range<i64> {
        let one = |byte| byte..byte + 1;
        match self {
            Self::Lifecycle => one(LIFECYCLE),
            Self::Bots => one(MEMBERS.start),
            Self::People => one(MEMBERS.start + 1),
            Self::AllMembers => MEMBERS,
            Self::Person(id) => one(FIRST_PERSON + i64::from(id.0 % ID_LIMIT)),
            Self::Writer(seat) => one(FIRST_WRITER + seat.map_or(SEATS, |it| it.index() as i64)),
            Self::AllWriters => FIRST_WRITER..FIRST_WRITER + SEATS + 1,
        }
    }

    fn request(self, kind: i32) -> libc::flock {
        let bytes = self.bytes();
        libc::flock {
            l_type: kind as _,
            l_whence: libc::SEEK_SET as _,
            l_start: bytes.start as _,
            l_len: (bytes.end - bytes.start) as _,
            l_pid: 0,
        }
    }
}

impl Drop for LockGuard {
    fn drop(&mut self) {
        // There is nobody to tell of a failure, and the kernel unlocks when the process ends.
        let _ = fcntl(&self.file, FcntlArg::F_OFD_SETLK(&self.lock.request(libc::F_UNLCK)));
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_lock_is_held_until_its_guard_is_dropped() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let [ours, theirs] = [(); 2].map(|()| Rc::new(file.reopen().unwrap()));
        let guard = Lock::Lifecycle.try_lock(&ours).unwrap();
        assert!(Lock::Lifecycle.is_held_by_another(&theirs).unwrap());
        assert!(Lock::Lifecycle.try_lock(&theirs).unwrap().is_none());
        drop(guard);
        assert!(Lock::Lifecycle.try_lock(&theirs).unwrap().is_some());
    }

    #[test]
    fn a_call_that_fails_is_an_error_with_its_cause() {
        let unlockable = File::options().read(true).custom_flags(libc::O_PATH).open("/").unwrap();
        let file = Rc::new(unlockable);
        let errors = [
            Lock::Lifecycle.try_lock(&file).err(),
            Lock::Lifecycle.is_held_by_another(&file).err(),
        ];
        for error in errors {
            assert!(error.unwrap().to_string().contains("Bad file descriptor"));
        }
    }
}
