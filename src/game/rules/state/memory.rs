//! Words of memory, seen as a header and cells.
#![allow(unsafe_code)]

use std::{
    rc::Rc,
    slice,
    sync::atomic::{AtomicU8, AtomicU64},
};

use super::Header;

pub struct Memory {
    header: *const Header,
    cells: usize,
    /// Keeps what `header` points to alive and in its place.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(super) owner: Rc<dyn AsRef<[AtomicU64]>>,
}

impl Memory {
    /// How many bytes a game with so many cells takes.
    pub fn length(cells: usize) -> usize {
        size_of::<Header>() + cells
    }

    /// Panics if there are too few words.
    pub fn new(owner: impl AsRef<[AtomicU64]> + 'static, cells: usize) -> Self {
        let owner = Rc::new(owner);
        let words = (*owner).as_ref();
        assert!(size_of_val(words) >= Self::length(cells));
        Self { header: words.as_ptr().cast(), cells, owner }
    }

    /// Ordinary memory of this process alone, all zeroes.
    pub fn private(cells: usize) -> Self {
        let words = 0..Self::length(cells).div_ceil(size_of::<u64>());
        Self::new(Vec::from_iter(words.map(|_| AtomicU64::new(0))), cells)
    }

    pub fn header(&self) -> &Header {
        // SAFETY: the words are aligned for a `Header`, are enough, and live as long as `self`.
        // It is all atomics, so any bytes are valid and other processes may change them.
        unsafe { &*self.header }
    }

    pub fn cells(&self) -> &[AtomicU8] {
        // SAFETY: as for the header, which the cells follow.
        unsafe { slice::from_raw_parts(self.header.add(1).cast(), self.cells) }
    }
}
