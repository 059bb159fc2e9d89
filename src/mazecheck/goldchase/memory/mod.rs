//! Finds a solution's map and semaphores in /dev/shm, and holds the semaphores against it.

mod objects;

use std::{
    fs, io,
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

pub use objects::{Object, Semaphore};

use crate::grid::{Grid, Pos};

const MAX_OBJECTS: usize = 64;
/// A solution may keep its rows in a two-dimensional array with up to so many columns.
const MAX_STRIDE: usize = 256;
/// A solution that has waited this long may have concluded that the holder is dead.
const SHORTEST_TIMEOUT: Duration = Duration::from_millis(40);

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
    before: Vec<Vec<u8>>,
    since: Instant,
}

impl Memory {
    /// The folder holds nothing but this solution's objects.
    pub fn scan(folder: &Path) -> io::Result<Self> {
        let files = fs::read_dir(folder)?.take(MAX_OBJECTS).flatten();
        let files = files.filter(|it| it.file_type().is_ok_and(|kind| kind.is_file()));
        Ok(Self::of(files.flat_map(|it| Object::open(&it.path())).collect()))
    }

    /// For a game that has only just got its semaphore.
    pub fn before_loading(semaphore: &Path, segment: PathBuf) -> io::Result<Self> {
        Ok(Self { future_segment: Some(segment), ..Self::of(vec![Object::open(semaphore)?]) })
    }

    fn of(objects: Vec<Object>) -> Self {
        let mut locks =
            Vec::from_iter(objects.iter().enumerate().flat_map(|(at, it)| it.semaphores(at)));
        // Beside one whose value is 1, any other counts something, such as the seats.
        if locks.iter().any(|it| it.value() == 1) {
            locks.retain(|it| it.value() == 1);
        }
        Self { objects, locks, future_segment: None }
    }

    /// The names of the semaphore and of the map's segment, if one named semaphore guards it.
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

    pub fn is_taken(&self) -> bool {
        self.locks.iter().any(|lock| lock.value() == 0)
    }

    pub fn has_waiters(&self) -> bool {
        self.locks.iter().any(|lock| lock.waiters() > 0)
    }

    /// Takes the semaphores. `None` if the solution holds one.
    pub fn hold(&self) -> Option<Hold> {
        if self.is_taken() {
            return None;
        }
        let since = Instant::now();
        let take = |lock: &Semaphore| (0..100).take_while(|_| lock.try_wait()).count();
        let hold =
            Hold { counts: self.locks.iter().map(take).collect(), before: self.contents(), since };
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
            (lock.value() as usize..count).for_each(|_| lock.post());
        }
    }

    /// The semaphore, if there is just one and it admits just one process.
    pub fn only_lock(&self, hold: &Hold) -> Option<Semaphore> {
        self.locks.first().copied().filter(|_| hold.counts == [1] && self.is_taken())
    }

    /// Every segment's bytes, with those of the semaphores blanked.
    fn contents(&self) -> Vec<Vec<u8>> {
        let bytes =
            |object: &Object| if object.is_semaphore() { Vec::new() } else { object.bytes() };
        let mut contents = Vec::from_iter(self.objects.iter().map(bytes));
        for lock in &self.locks {
            contents[lock.object].iter_mut().skip(lock.offset).take(8).for_each(|byte| *byte = 0);
        }
        contents.extend(self.future_segment.as_deref().map(contents_of));
        contents
    }
}
