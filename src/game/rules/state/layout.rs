//! The header, which comes before the cells.
//!
//! Everything is atomic, because other processes write it, and nothing read from it is trusted.

use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{Acquire, Release},
};

use super::{
    encoding::{AtomicTime, NameText},
    ring::{EventRings, Inbox},
};
use crate::{
    game::rules::{Format, MAX_PEOPLE, Seat, Settings},
    grid::{MAX_SIDE, Size},
};

pub const MAGIC: [u8; 8] = *b"GOLDCHAS";
/// Raise this with any change to the structures below or to the JSON of an event.
/// `magic` and `version` never move.
pub const VERSION: u32 = 5;

#[repr(C)]
pub struct Header {
    magic: AtomicU64,
    version: AtomicU32,
    /// Written with `pwrite` to wake the others. Its value means nothing.
    pub wake: AtomicU32,
    /// A `Setup`, and then its checksum.
    setup: [AtomicU64; 8],
    /// [`NEVER`](super::encoding::NEVER) while a match waits for somebody to be ready.
    pub round_starts_at: AtomicTime,
    pub protected_until: AtomicTime,
    pub podium_until: AtomicTime,
    pub carry_until: AtomicTime,
    pub carry_nearest: AtomicU32,
    pub carry_renewals: AtomicU32,
    pub round_number: AtomicU32,
    pub match_number: AtomicU32,
    /// A `RealGold`. The `G_GOLD` bit in the cells is derived from this.
    pub real_gold: AtomicU32,
    /// How many times the dice have been used since they were seeded.
    pub draws: AtomicU32,
    /// Whether a rival has met the carrier since `protected_until` was set.
    pub is_challenged: AtomicU32,
    /// Raised after each change to the gold bits in the cells.
    pub gold_revision: AtomicU32,
    pub seats: [SeatRecord; Seat::COUNT],
    pub people: [PersonRecord; MAX_PEOPLE],
    pub events: EventRings,
    pub inboxes: [Inbox; Seat::COUNT],
}

#[repr(C)]
pub struct SeatRecord {
    /// The player's cell, or 0 for a free seat. Their bit in the cells is derived from this.
    pub place: AtomicU32,
    /// Their `PersonId`.
    pub occupant: AtomicU32,
    /// How many messages have been taken from this seat's inbox.
    pub messages_read: AtomicU32,
    /// It counts only while the real gold is carried.
    pub is_offside: AtomicU32,
    pub ready_at: AtomicTime,
}

/// A `Person`. Each field makes sense by itself, so a death between two stores does no harm.
#[repr(C)]
pub struct PersonRecord {
    /// 0 for a slot that has never been used.
    pub id: AtomicU32,
    pub attendance: AtomicU32,
    pub kind: AtomicU32,
    pub wants_seat: AtomicU32,
    pub has_own_pace: AtomicU32,
    pub ready_for: AtomicU32,
    /// A `Score`.
    pub score: [AtomicU32; 4],
    pub since: AtomicTime,
    pub name: NameText,
}

/// What is fixed when a game is created. Each process checks it once and keeps its own copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    /// Random, to tell this game from a later one in the same segment.
    pub id: u64,
    pub seed: u64,
    pub settings: Settings,
}

impl Header {
    pub fn write_setup(&self, setup: &Setup) {
        let Setup { id, seed, settings: Settings { size, gold, format, first_to } } = *setup;
        let [width, height, gold] = [size.width, size.height, gold].map(|it| it as u64);
        let words = [id, seed, width, height, gold, format as u64, first_to.unwrap_or(0).into()];
        for (slot, word) in self.setup.iter().zip(words.into_iter().chain([checksum(&words)])) {
            slot.store(word, Release);
        }
        self.version.store(VERSION, Release);
        self.magic.store(u64::from_ne_bytes(MAGIC), Release);
    }

    /// `None` if it is corrupt.
    pub fn read_setup(&self) -> Option<Setup> {
        let [words @ .., sum] = self.setup.each_ref().map(|slot| slot.load(Acquire));
        let [id, seed, width, height, gold, format, first_to] = words;
        let sides = 1..=MAX_SIDE as u64;
        let is_sane = sides.contains(&width) && sides.contains(&height) && gold < width * height;
        let settings = Settings {
            size: Size::new(width as usize, height as usize),
            gold: gold as usize,
            format: *Format::ALL.get(format as usize)?,
            first_to: Some(first_to as u32).filter(|&wins| wins > 0),
        };
        (is_sane && sum == checksum(&words)).then_some(Setup { id, seed, settings })
    }

    pub fn game_id(&self) -> u64 {
        self.setup[0].load(Acquire)
    }
}

fn checksum(words: &[u64]) -> u64 {
    words.iter().fold(u64::from_ne_bytes(MAGIC), |sum, word| sum.rotate_left(11) ^ word)
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    /// docs/shared-memory.md lists these.
    #[test]
    fn the_header_changes_only_with_the_version() {
        let offsets = [
            offset_of!(Header, round_starts_at),
            offset_of!(Header, seats),
            offset_of!(Header, people),
            offset_of!(Header, events),
            offset_of!(Header, inboxes),
            size_of::<Header>(),
        ];
        assert_eq!((VERSION, offsets), (5, [80, 144, 264, 11_528, 276_800, 300_520]));
    }
}
