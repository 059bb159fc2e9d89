//! How times, places and text are kept in words of memory.

use std::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Release},
};

use crate::{
    game::rules::{RealGold, Seat, Time},
    grid::{Pos, Size},
    name::Name,
};

/// The latest time that can be stored.
pub const NEVER: Time = Time::from_micros(u64::MAX);

/// A [`Time`], in microseconds.
#[repr(transparent)]
pub struct AtomicTime(AtomicU64);

impl AtomicTime {
    pub fn load(&self) -> Time {
        Time::from_micros(self.0.load(Acquire))
    }

    pub fn store(&self, time: Time) {
        self.0.store(time.as_micros() as u64, Release);
    }
}

/// The cell's index plus one, or 0 for no cell.
pub fn encode_place(pos: Option<Pos>, size: Size) -> u32 {
    pos.map_or(0, |pos| size.index(pos) as u32 + 1)
}

pub fn decode_place(word: u32, size: Size) -> Option<Pos> {
    size.pos(word.checked_sub(1)? as usize)
}

/// 0 when it is gone, 1 to 5 for its carrier, and above that its place.
pub fn encode_real_gold(gold: RealGold, size: Size) -> u32 {
    match gold {
        RealGold::Gone => 0,
        RealGold::Carried(seat) => seat.number().into(),
        RealGold::Lying(pos) => Seat::COUNT as u32 + encode_place(Some(pos), size),
    }
}

pub fn decode_real_gold(word: u32, size: Size) -> RealGold {
    match Seat::from_index(word.wrapping_sub(1)) {
        Some(seat) => RealGold::Carried(seat),
        None => decode_place(word.saturating_sub(Seat::COUNT as u32), size)
            .map_or(RealGold::Gone, RealGold::Lying),
    }
}

pub type NameText = Text<{ Name::MAX_BYTES.div_ceil(8) }>;

/// UTF-8 text of up to `WORDS` eight-byte words. Longer text is cut short.
#[repr(C)]
pub struct Text<const WORDS: usize> {
    length: AtomicU64,
    words: [AtomicU64; WORDS],
}

impl<const WORDS: usize> Text<WORDS> {
    pub fn store(&self, text: &[u8]) {
        for (slot, chunk) in self.words.iter().zip(text.chunks(8)) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            slot.store(u64::from_ne_bytes(word), Release);
        }
        self.length.store(text.len() as u64, Release);
    }

    pub fn load(&self) -> Vec<u8> {
        let words = self.words.each_ref().map(|word| word.load(Acquire).to_ne_bytes());
        words.as_flattened()[..(self.length.load(Acquire) as usize).min(WORDS * 8)].into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::MAX_SIDE;

    #[test]
    fn the_gold_word_reads_back() {
        let size = Size::new(MAX_SIDE, MAX_SIDE);
        let lying = [Pos::new(0, 0), Pos::new(999, 999)].map(RealGold::Lying);
        for gold in Seat::all().map(RealGold::Carried).chain(lying).chain([RealGold::Gone]) {
            assert_eq!(decode_real_gold(encode_real_gold(gold, size), size), gold);
        }
    }
}
