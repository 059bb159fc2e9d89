//! A solution's files in /dev/shm, mapped into the checker, and the semaphores in them.
#![allow(unsafe_code)]

use std::{
    fs::{self, File, Permissions},
    io::{self, IoSliceMut},
    num::NonZero,
    ops::Range,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::Path,
    sync::atomic::{AtomicI64, Ordering::SeqCst},
};

use libc::sem_t;
use nix::{
    sys::{
        mman::{MapFlags, ProtFlags, mmap},
        uio::{RemoteIoVec, process_vm_readv},
    },
    unistd::getpid,
};

const PAGE: usize = 4096;
const MAX_BYTES: usize = 4 << 20;
/// How a `sem_t` of glibc's goes on after a small value, if it is shared and nobody waits for it.
const IDLE_AND_SHARED: [u8; 11] = [0, 0, 0, 0, 0, 0, 0, 128, 0, 0, 0];

/// A segment or a named semaphore. It stays mapped for as long as the process lives.
pub struct Object {
    pub name: String,
    file: File,
    /// The file's length. Solutions write past it unawares, as far as the end of the page.
    pub length: usize,
    address: usize,
}

impl Object {
    pub fn open(path: &Path) -> io::Result<Self> {
        // A solution that forgets the mode shuts us out. Its other players must still find that.
        let mode = fs::symlink_metadata(path)?.permissions();
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        let file = File::options().read(true).write(true).open(path)?;
        file.set_permissions(mode)?;
        let length = (file.metadata()?.len() as usize).min(MAX_BYTES);
        let mapped = NonZero::new(length).unwrap_or(NonZero::<usize>::MIN);
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: the kernel picks an address that is not in use, and no reference points there.
        let address = unsafe { mmap(None, mapped, access, MapFlags::MAP_SHARED, &file, 0) }?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, file, length, address: address.as_ptr() as usize })
    }

    pub fn is_linked(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.nlink() > 0)
    }

    pub fn is_semaphore(&self) -> bool {
        self.name.starts_with("sem.") && self.length == size_of::<sem_t>()
    }

    /// Itself if it is a semaphore, and otherwise all that look like the work of `sem_init`.
    pub fn semaphores(&self, index: usize) -> impl Iterator<Item = Semaphore> {
        let bytes = self.read(0..self.length);
        let offsets = (0..(bytes.len() + 1).saturating_sub(size_of::<sem_t>())).step_by(8);
        // With a value of 0, it could be the inside of a mutex.
        let is_unnamed =
            move |at: usize| bytes[at] > 0 && bytes[at + 1..at + 12] == IDLE_AND_SHARED;
        let found = offsets.filter(move |&at| self.is_semaphore() || is_unnamed(at));
        found.map(move |offset| Semaphore { object: index, offset, address: self.address + offset })
    }

    /// Every byte up to the end of the last page.
    pub fn bytes(&self) -> Vec<u8> {
        self.read(0..self.length.next_multiple_of(PAGE))
    }

    pub fn read(&self, range: Range<usize>) -> Vec<u8> {
        let mut bytes = vec![0; range.len()];
        let length = range.end.min(self.length.next_multiple_of(PAGE)).saturating_sub(range.start);
        copy_from(self.address + range.start, &mut bytes[..length]);
        bytes
    }
}

/// The kernel does the copying, so a file that has been cut short gives zeroes, not SIGBUS.
fn copy_from(address: usize, bytes: &mut [u8]) {
    let source = RemoteIoVec { base: address, len: bytes.len() };
    let _ = process_vm_readv(getpid(), &mut [IoSliceMut::new(bytes)], &[source]);
}

/// A named semaphore, or one that `sem_init` made inside a segment.
#[derive(Clone, Copy)]
pub struct Semaphore {
    /// The index of the object that it is in.
    pub object: usize,
    pub offset: usize,
    address: usize,
}

impl Semaphore {
    /// Whether another process could have it at this address, given that mappings start on a page.
    pub fn could_be_at(self, address: usize) -> bool {
        address % PAGE == self.offset % PAGE
    }

    pub fn value(self) -> u32 {
        self.word(0)
    }

    pub fn waiters(self) -> u32 {
        self.word(1)
    }

    pub fn try_wait(self) -> bool {
        // SAFETY: the address is that of a `sem_t`, which stays mapped.
        unsafe { libc::sem_trywait(self.address as *mut sem_t) == 0 }
    }

    pub fn post(self) {
        // SAFETY: as above.
        unsafe { libc::sem_post(self.address as *mut sem_t) };
    }

    pub fn add_waiters(self, count: i64) {
        // SAFETY: as above. glibc too changes its first eight bytes only as one atomic word.
        unsafe { AtomicI64::from_ptr(self.address as *mut i64) }.fetch_add(count << 32, SeqCst);
    }

    /// A `sem_t` begins with its value, and then the number of its waiters.
    fn word(self, index: usize) -> u32 {
        let mut bytes = [0; 4];
        copy_from(self.address + 4 * index, &mut bytes);
        u32::from_ne_bytes(bytes)
    }
}
