//! The bytes of the segment: a `Header`, then the cells row by row.
//!
//! Everything is atomic, because other processes write it, and nothing read from it is trusted.

use std::sync::atomic::{
    AtomicU8, AtomicU32, AtomicU64,
    Ordering::{Acquire, Release},
};

use super::JoinError;
use crate::{
    game::player::Player,
    grid::{MAX_SIDE, Size},
    map::MAX_MESSAGE_CHARS,
};

const MAGIC: u64 = u64::from_ne_bytes(*b"GOLDCHAS");
/// Raise this with any change to the structures below. `magic` and `version` never move.
pub const VERSION: u32 = 1;

pub const INBOX_LETTERS: usize = 8;
pub const LETTER_BYTES: usize = MAX_MESSAGE_CHARS * 4;

#[repr(C)]
pub struct Header {
    magic: AtomicU64,
    version: AtomicU32,
    /// Written with `pwrite` to wake the others. Its value means nothing.
    pub bell: AtomicU32,
    /// A `Setup`, and then its checksum.
    setup: [AtomicU64; 7],
    /// How many random placements have been made from the seed.
    pub draws: AtomicU32,
    /// A `RealGold`. The `G_GOLD` bit on the board is only a picture of this.
    pub real_gold: AtomicU32,
    /// Counts every change to the board other than a plain step, so that steps are cheap to draw.
    pub revision: AtomicU32,
    /// Rounds finished in the upper bits and the last winner's index in the lowest byte.
    pub last_round: AtomicU32,
    pub seats: [SeatRecord; Player::COUNT],
}

#[repr(C)]
pub struct SeatRecord {
    /// The cell's index plus one, or 0 for a free seat. The player's bit is only a picture of this.
    pub place: AtomicU32,
    pub kind: AtomicU32,
    pub wins: AtomicU32,
    /// `inbox` is a ring: these count the letters put in and taken out.
    pub posted: AtomicU32,
    pub taken: AtomicU32,
    pub inbox: [LetterRecord; INBOX_LETTERS],
}

#[repr(C)]
pub struct LetterRecord {
    pub sender: AtomicU32,
    pub length: AtomicU32,
    pub text: [AtomicU8; LETTER_BYTES],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Human = 0,
    Bot = 1,
}

/// Where the real gold is. It is one word, so no death can leave it in two places or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RealGold {
    Gone,
    Carried(Player),
    /// On the cell with this index.
    Lying(usize),
}

impl RealGold {
    const FIRST_CELL: u32 = 1 + Player::COUNT as u32;

    pub fn encode(self) -> u32 {
        match self {
            Self::Gone => 0,
            Self::Carried(player) => player.number().into(),
            Self::Lying(index) => Self::FIRST_CELL + index as u32,
        }
    }

    pub fn decode(word: u32) -> Self {
        match word {
            0 => Self::Gone,
            Self::FIRST_CELL.. => Self::Lying((word - Self::FIRST_CELL) as usize),
            number => Player::from_index(number - 1).map_or(Self::Gone, Self::Carried),
        }
    }
}

/// What is fixed when a game is created. Each process checks it once and keeps its own copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    /// Random, to tell this game from a later one in the same segment.
    pub id: u64,
    pub seed: u64,
    pub size: Size,
    pub gold: usize,
    pub has_rounds: bool,
}

impl Header {
    pub fn write_setup(&self, setup: &Setup) {
        let Setup { id, seed, size, gold, has_rounds } = *setup;
        let words =
            [id, seed, size.width as u64, size.height as u64, gold as u64, has_rounds.into()];
        for (slot, word) in self.setup.iter().zip(words.into_iter().chain([checksum(&words)])) {
            slot.store(word, Release);
        }
        self.version.store(VERSION, Release);
        self.magic.store(MAGIC, Release);
    }

    pub fn read_setup(&self) -> Result<Setup, JoinError> {
        let [words @ .., sum] = self.setup.each_ref().map(|slot| slot.load(Acquire));
        let [id, seed, width, height, gold, has_rounds] = words;
        let sides = 1..=MAX_SIDE as u64;
        let is_sane = sides.contains(&width) && sides.contains(&height) && gold < width * height;
        match (self.magic.load(Acquire), self.version.load(Acquire)) {
            (MAGIC, VERSION) if is_sane && sum == checksum(&words) => Ok(Setup {
                id,
                seed,
                size: Size::new(width as usize, height as usize),
                gold: gold as usize,
                has_rounds: has_rounds != 0,
            }),
            (MAGIC, found) if found != VERSION => Err(JoinError::OtherVersion { found }),
            _ => Err(JoinError::Corrupt),
        }
    }

    pub fn game_id(&self) -> u64 {
        self.setup[0].load(Acquire)
    }
}

fn checksum(words: &[u64]) -> u64 {
    words.iter().fold(MAGIC, |sum, word| sum.rotate_left(11) ^ word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_changes_only_with_the_version() {
        assert_eq!((VERSION, size_of::<Header>()), (1, 18112));
    }

    #[test]
    fn the_gold_word_reads_back() {
        let others = [RealGold::Gone, RealGold::Lying(0), RealGold::Lying(999_999)];
        for gold in Player::all().map(RealGold::Carried).chain(others) {
            assert_eq!(RealGold::decode(gold.encode()), gold);
        }
    }
}
