//! The POSIX shared memory object: `shm_open` and `mmap`.
#![allow(unsafe_code)]

use std::{
    fs::File,
    io::{self, ErrorKind, Seek, SeekFrom},
    os::{
        fd::{AsRawFd, FromRawFd},
        unix::fs::{FileExt, MetadataExt},
    },
    ptr, slice,
    sync::atomic::AtomicU64,
};

use nix::{errno::Errno, fcntl::posix_fallocate, sys::stat::Mode, unistd::geteuid};

use super::{GameName, OpenError, errors::failed_to};
use crate::game::rules::state::Memory;

/// The segment, if it exists.
pub fn open(name: &GameName) -> Result<Option<File>, OpenError> {
    open_existing(name, libc::O_RDWR)
}

pub fn open_read_only(name: &GameName) -> Result<Option<File>, OpenError> {
    // If the file is a FIFO, opening it would wait for a writer.
    open_existing(name, libc::O_RDONLY | libc::O_NONBLOCK)
}

fn open_existing(name: &GameName, access: i32) -> Result<Option<File>, OpenError> {
    let not_ours = || OpenError::NotPermitted(name.path().display().to_string());
    let file = match shm_open(name, access, Mode::empty()) {
        Err(why) if why.kind() == ErrorKind::NotFound => return Ok(None),
        Err(why) if why.kind() == ErrorKind::PermissionDenied => return Err(not_ours()),
        opened => opened.map_err(failed_to("open the game"))?,
    };
    // Anybody can make a file in /dev/shm under the name of our private game.
    let owner = file.metadata().map_err(failed_to("open the game"))?.uid();
    if name.is_shared || owner == geteuid().as_raw() { Ok(Some(file)) } else { Err(not_ours()) }
}

/// Opens before it creates: `fs.protected_regular` refuses `O_CREAT` on another user's file.
pub fn open_or_create(name: &GameName) -> Result<File, OpenError> {
    loop {
        if let Some(file) = open(name)? {
            return Ok(file);
        }
        let flags = libc::O_RDWR | libc::O_CREAT | libc::O_EXCL;
        match name.create(|mode| shm_open(name, flags, mode)) {
            Err(why) if why.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok(created.map_err(failed_to("create the game"))?),
        }
    }
}

/// Does nothing to another user's segment, which the next game reuses where it is.
pub fn unlink(name: &GameName) {
    // SAFETY: the name is a C string.
    unsafe { libc::shm_unlink(name.segment().as_ptr()) };
}

fn shm_open(name: &GameName, flags: i32, mode: Mode) -> io::Result<File> {
    // SAFETY: the name is a C string.
    let fd = unsafe { libc::shm_open(name.segment().as_ptr(), flags, mode.bits()) };
    let fd = Errno::result(fd)?;
    // SAFETY: the descriptor is new, so nothing else owns it.
    Ok(unsafe { File::from_raw_fd(fd) })
}

/// Makes room for a new game, all zeroes, and maps it. The file never shrinks, since a spectator of
/// the last game may still have it mapped.
pub fn map_blank(file: &File, cells: usize) -> Result<Memory, OpenError> {
    let length = Memory::length(cells);
    let make_room = || {
        let old_length = file.metadata()?.len().min(length as u64);
        file.write_all_at(&vec![0; old_length as usize], 0)?;
        // This claims the memory now. After `ftruncate`, a full /dev/shm shows later, as SIGBUS.
        io::Result::Ok(posix_fallocate(file, 0, length as libc::off_t)?)
    };
    make_room().map_err(failed_to("make room for the game"))?;
    map(file, cells)
}

/// Maps the header and so many cells.
pub fn map(file: &File, cells: usize) -> Result<Memory, OpenError> {
    if !holds(file, cells) {
        return Err(OpenError::Corrupt);
    }
    let length = Memory::length(cells).next_multiple_of(size_of::<u64>());
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the kernel picks the address, so no memory in use is replaced.
    let start = unsafe {
        libc::mmap(ptr::null_mut(), length, access, libc::MAP_SHARED, file.as_raw_fd(), 0)
    };
    if start == libc::MAP_FAILED {
        return Err(failed_to("map the game")(io::Error::last_os_error()).into());
    }
    Ok(Memory::new(Mapping { start, length }, cells))
}

/// Whether the file is long enough for the header and so many cells.
pub fn holds(mut file: &File, cells: usize) -> bool {
    // Seeking is the cheapest way to ask a file's length, and every move asks it.
    file.seek(SeekFrom::End(0)).is_ok_and(|end| end >= Memory::length(cells) as u64)
}

struct Mapping {
    start: *mut libc::c_void,
    length: usize,
}

impl AsRef<[AtomicU64]> for Mapping {
    fn as_ref(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, has `length` bytes and lives as long as `self`.
        // Any bytes are valid as atomics, and other processes may change them.
        unsafe { slice::from_raw_parts(self.start.cast(), self.length / size_of::<u64>()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `mmap` gave, and every borrow of it has ended.
        unsafe { libc::munmap(self.start, self.length) };
    }
}
