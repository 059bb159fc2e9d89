//! A solution's segments and semaphores, found by looking and mapped into the checker.
#![allow(unsafe_code)]

use std::{
    fs::{self, File, Permissions},
    io::{self, IoSliceMut},
    num::NonZero,
    ops::Range,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    sync::atomic::{AtomicI64, Ordering::SeqCst},
    time::{Duration, Instant},
};

use libc::sem_t;
use nix::{
    sys::{
        mman::{MapFlags, ProtFlags, mmap},
        uio::{RemoteIoVec, process_vm_readv},
    },
    unistd::getpid,
};

use crate::grid::{Grid, Pos};

const PAGE: usize = 4096;
const MAX_OBJECTS: usize = 64;
const MAX_BYTES: usize = 4 << 20;
/// A solution may keep its rows in a two-dimensional array with up to so many columns.
const MAX_STRIDE: usize = 256;
/// How a `sem_t` of glibc's goes on after a small value, if it is shared and nobody waits for it.
const IDLE_AND_SHARED: [u8; 11] = [0, 0, 0, 0, 0, 0, 0, 128, 0, 0, 0];
/// A solution that has waited this long may have concluded that the holder is dead.
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(40);

/// A file in /dev/shm. It stays mapped for as long as the process lives.
pub struct Object {
    pub name: String,
    pub file: File,
    /// The file's length. Solutions write past it unawares, as far as the end of the page.
    pub length: usize,
    address: usize,
}

impl Object {
    fn open(path: &Path) -> io::Result<Self> {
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

    /// Every byte up to the end of the last page.
    pub fn bytes(&self) -> Vec<u8> {
        self.read(0..self.length.next_multiple_of(PAGE))
    }

    /// The kernel does the copying, so a segment that has been cut short gives zeroes, not SIGBUS.
    fn read(&self, range: Range<usize>) -> Vec<u8> {
        let mut bytes = vec![0; range.len()];
        let end = range.end.min(self.length.next_multiple_of(PAGE));
        let source =
            RemoteIoVec { base: self.address + range.start, len: end.saturating_sub(range.start) };
        let _ = process_vm_readv(getpid(), &mut [IoSliceMut::new(&mut bytes)], &[source]);
        bytes
    }
}

/// Empty if there is no such segment yet.
pub fn contents_of(segment: &Path) -> Vec<u8> {
    Object::open(segment).map_or(Vec::new(), |it| it.bytes())
}

/// Where the map is, and how it is stored.
#[derive(Clone, Copy)]
pub struct Location {
    pub object: usize,
    pub offset: usize,
    pub stride: usize,
    pub wall: u8,
}

/// A named semaphore, or one that `sem_init` made inside a segment.
#[derive(Clone, Copy)]
pub struct Semaphore {
    pub object: usize,
    offset: usize,
}

impl Semaphore {
    /// Whether another process could have it at this address, given that mappings start on a page.
    pub fn could_be_at(self, address: usize) -> bool {
        address % PAGE == self.offset % PAGE
    }
}

#[derive(Default)]
pub struct Memory {
    pub objects: Vec<Object>,
    /// The semaphores that guard the segment.
    pub locks: Vec<Semaphore>,
    /// A segment that may yet be created or resized, and so is opened afresh at each look.
    future_segment: Option<PathBuf>,
}

/// The checker's turn at the semaphores.
pub struct Hold {
    /// How often each was taken to bring it to 0.
    counts: Vec<usize>,
    pub before: Vec<Vec<u8>>,
    since: Instant,
}

impl Hold {
    /// For one semaphore that the solution has, and that is to be taken from it.
    pub fn pending() -> Self {
        Self { counts: vec![1], before: Vec::new(), since: Instant::now() }
    }
}

impl Memory {
    /// The folder holds nothing but this solution's objects.
    pub fn scan(folder: &Path) -> io::Result<Self> {
        let files = fs::read_dir(folder)?.take(MAX_OBJECTS).flatten();
        let files = files.filter(|it| it.file_type().is_ok_and(|kind| kind.is_file()));
        let objects = files.map(|it| Object::open(&it.path()));
        let mut memory = Self { objects: objects.flatten().collect(), ..Self::default() };
        for (index, object) in memory.objects.iter().enumerate() {
            let bytes = object.read(0..object.length);
            let offsets = (0..(bytes.len() + 1).saturating_sub(size_of::<sem_t>())).step_by(8);
            let is_unnamed = |at: usize| {
                // With a value of 0, it could be the inside of a mutex.
                bytes[at] > 0 && bytes[at + 1..at + 12] == IDLE_AND_SHARED
            };
            let found = offsets.filter(|&at| object.is_semaphore() || is_unnamed(at));
            memory.locks.extend(found.map(|offset| Semaphore { object: index, offset }));
        }
        // Any other that a solution has beside a proper one counts something, such as the seats.
        let proper =
            Vec::from_iter(memory.locks.iter().copied().filter(|&it| memory.value(it) == 1));
        if !proper.is_empty() {
            memory.locks = proper;
        }
        Ok(memory)
    }

    /// For a game that has only just got its semaphore.
    pub fn before_loading(semaphore: &Path, segment: PathBuf) -> io::Result<Self> {
        let (objects, lock) = (vec![Object::open(semaphore)?], Semaphore { object: 0, offset: 0 });
        Ok(Self { objects, locks: vec![lock], future_segment: Some(segment) })
    }

    /// Those of the semaphore and of the map's segment, if one named semaphore guards it.
    pub fn names(&self, map: Location) -> Option<[&str; 2]> {
        let [lock] = self.locks[..] else { return None };
        let [semaphore, segment] = [lock.object, map.object].map(|it| &self.objects[it]);
        semaphore.is_semaphore().then_some([&semaphore.name, &segment.name])
    }

    pub fn segments(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(|object| !object.is_semaphore())
    }

    /// The best match for the grid's walls, whatever byte stands for one. A row may be missing.
    pub fn locate(&mut self, grid: &Grid) -> Option<Location> {
        let size = grid.size();
        let cells = Vec::from_iter(size.positions().map(|pos| (pos, !grid.is_floor(pos))));
        let contents = Vec::from_iter(self.objects.iter().map(Object::bytes));
        let starts = contents.iter().enumerate().flat_map(|(object, bytes)| {
            let offsets = (0..bytes.len()).filter(|&at| bytes[at] != 0);
            offsets.map(move |offset| (object, offset, bytes[offset]))
        });
        let starts = Vec::from_iter(starts.take(1 << 16));
        let best = |strides: Range<usize>| {
            let (mut best, mut limit) = (None, size.width + 6);
            let candidates = strides.flat_map(|it| starts.iter().zip(std::iter::repeat(it)));
            for (&(object, offset, wall), stride) in candidates {
                let is_wall =
                    |pos: Pos| contents[object].get(offset + pos.y * stride + pos.x) == Some(&wall);
                let errors =
                    cells.iter().filter(|cell| is_wall(cell.0) != cell.1).take(limit).count();
                if errors < limit {
                    (best, limit) = (Some(Location { object, offset, stride, wall }), errors);
                }
            }
            best.map(|best| (limit, best))
        };
        let packed = best(size.width..size.width + 1);
        let padded = packed.is_none_or(|it| it.0 > 0).then(|| best(size.width + 1..MAX_STRIDE + 1));
        let (_, found) = packed.into_iter().chain(padded.flatten()).min_by_key(|it| it.0)?;
        // Fool's gold among empty cells looks like a semaphore.
        let map = found.offset..found.offset + found.stride * size.height;
        self.locks.retain(|it| it.object != found.object || !map.contains(&(it.offset + 8)));
        Some(found)
    }

    /// The map's bytes, row by row.
    pub fn cells(&self, at: Location, grid: &Grid) -> Vec<u8> {
        let size = grid.size();
        let bytes = self.objects[at.object].read(at.offset..at.offset + at.stride * size.height);
        bytes.chunks(at.stride).flat_map(|row| &row[..size.width]).copied().collect()
    }

    pub fn values(&self) -> impl Iterator<Item = u32> {
        self.locks.iter().map(|&lock| self.value(lock))
    }

    pub fn is_taken(&self) -> bool {
        self.values().any(|value| value == 0)
    }

    pub fn has_waiters(&self) -> bool {
        self.locks.iter().any(|&lock| self.waiters(lock) > 0)
    }

    /// Takes the semaphores. `None` if the solution holds one.
    pub fn hold(&self) -> Option<Hold> {
        if self.is_taken() {
            return None;
        }
        let since = Instant::now();
        let take = |lock| (0..100).take_while(|_| self.try_wait(lock)).count();
        let counts = Vec::from_iter(self.locks.iter().map(|&lock| take(lock)));
        let hold = Hold { counts, before: self.contents(), since };
        if hold.counts.contains(&0) {
            self.release(hold);
            return None;
        }
        Some(hold)
    }

    /// The object, offset, old value and new value of a byte that was written against our hold.
    pub fn change_during(&self, hold: &Hold) -> Option<(usize, usize, u8, u8)> {
        let after = self.contents();
        // One who outwaits a holder, takes it for dead and posts in its place has kept the rule.
        if hold.since.elapsed() > SHORTEST_TIMEOUT && !self.is_taken() {
            return None;
        }
        let (object, (old, new)) =
            hold.before.iter().zip(&after).enumerate().find(|(_, it)| it.0 != it.1)?;
        // A segment that has grown has gained only zeroes.
        let old = |offset| old.get(offset).copied().unwrap_or(0);
        let offset = (0..new.len()).find(|&offset| old(offset) != new[offset])?;
        Some((object, offset, old(offset), new[offset]))
    }

    pub fn release(&self, hold: Hold) {
        for (&lock, count) in self.locks.iter().zip(hold.counts) {
            (self.value(lock) as usize..count).for_each(|_| self.post(lock));
        }
    }

    /// The semaphore, if there is just one and it admits just one process.
    pub fn only_lock(&self, hold: &Hold) -> Option<Semaphore> {
        self.locks.first().copied().filter(|_| hold.counts == [1] && self.is_taken())
    }

    pub fn try_wait(&self, lock: Semaphore) -> bool {
        // SAFETY: the address is that of a `sem_t`, which stays mapped.
        unsafe { libc::sem_trywait(self.address(lock)) == 0 }
    }

    pub fn post(&self, lock: Semaphore) {
        // SAFETY: as above.
        unsafe { libc::sem_post(self.address(lock)) };
    }

    pub fn waiters(&self, lock: Semaphore) -> u32 {
        self.word(lock, 1)
    }

    pub fn add_waiters(&self, lock: Semaphore, count: i64) {
        // SAFETY: as above. glibc too changes its first eight bytes only as one atomic word.
        unsafe { AtomicI64::from_ptr(self.address(lock).cast()) }.fetch_add(count << 32, SeqCst);
    }

    /// Every segment's bytes, with those of the semaphores blanked.
    pub fn contents(&self) -> Vec<Vec<u8>> {
        let bytes =
            |object: &Object| if object.is_semaphore() { Vec::new() } else { object.bytes() };
        let mut contents = Vec::from_iter(self.objects.iter().map(bytes));
        for lock in &self.locks {
            contents[lock.object].iter_mut().skip(lock.offset).take(8).for_each(|byte| *byte = 0);
        }
        contents.extend(self.future_segment.as_deref().map(contents_of));
        contents
    }

    fn value(&self, lock: Semaphore) -> u32 {
        self.word(lock, 0)
    }

    /// A `sem_t` begins with its value, and then the number of its waiters.
    fn word(&self, Semaphore { object, offset }: Semaphore, index: usize) -> u32 {
        let bytes = self.objects[object].read(offset + 4 * index..offset + 4 * index + 4);
        bytes.try_into().map_or(0, u32::from_ne_bytes)
    }

    fn address(&self, lock: Semaphore) -> *mut sem_t {
        (self.objects[lock.object].address + lock.offset) as *mut sem_t
    }
}
