//! The named POSIX semaphore that admits one writer at a time.
#![allow(unsafe_code)]

use std::{ffi::c_uint, io, time::Duration};

use nix::time::ClockId;

use super::{
    GameName,
    errors::{SystemError, failed_to},
};

pub struct Semaphore(*mut libc::sem_t);

impl Semaphore {
    /// A semaphore with the value 1, whatever an earlier game left. Nobody may be using that one.
    pub fn create(name: &GameName) -> Result<Self, SystemError> {
        Self::unlink(name);
        let (c_name, flags) = (name.semaphore(), libc::O_CREAT | libc::O_EXCL);
        // SAFETY: the name is a C string, and `O_CREAT` is followed by a mode and a value.
        let create = |mode: libc::mode_t| unsafe {
            libc::sem_open(c_name.as_ptr(), flags, mode, 1 as c_uint)
        };
        match name.create(|mode| Self::checked(create(mode.bits()))) {
            // It is another user's leftover, which only they can unlink.
            Err(why) if why.kind() == io::ErrorKind::AlreadyExists && name.is_shared => {
                let leftover = Self::open(name)?;
                while leftover.try_wait() {}
                leftover.post();
                Ok(leftover)
            }
            created => created.map_err(failed_to("create the game's semaphore")),
        }
    }

    pub fn open(name: &GameName) -> Result<Self, SystemError> {
        let c_name = name.semaphore();
        // SAFETY: the name is a C string.
        Self::checked(unsafe { libc::sem_open(c_name.as_ptr(), 0) })
            .map_err(failed_to("open the game's semaphore"))
    }

    pub fn unlink(name: &GameName) {
        // SAFETY: the name is a C string.
        unsafe { libc::sem_unlink(name.semaphore().as_ptr()) };
    }

    fn checked(opened: *mut libc::sem_t) -> io::Result<Self> {
        if opened == libc::SEM_FAILED { Err(io::Error::last_os_error()) } else { Ok(Self(opened)) }
    }

    pub fn try_wait(&self) -> bool {
        // SAFETY: the pointer came from `sem_open`, and is closed only on drop.
        unsafe { libc::sem_trywait(self.0) == 0 }
    }

    pub fn wait(&self, timeout: Duration) -> bool {
        let Ok(now) = ClockId::CLOCK_REALTIME.now() else { return false };
        let deadline = now + timeout.into();
        // SAFETY: the pointer came from `sem_open`, and is closed only on drop.
        unsafe { libc::sem_timedwait(self.0, deadline.as_ref()) == 0 }
    }

    pub fn is_taken(&self) -> bool {
        self.value() < 1
    }

    pub fn value(&self) -> i32 {
        let mut value = 0;
        // SAFETY: the pointer came from `sem_open`, and is closed only on drop.
        unsafe { libc::sem_getvalue(self.0, &mut value) };
        value
    }

    pub fn post(&self) {
        // SAFETY: the pointer came from `sem_open`, and is closed only on drop.
        unsafe { libc::sem_post(self.0) };
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `sem_open`, and is not used again.
        unsafe { libc::sem_close(self.0) };
    }
}
