//! The bytes of a recording, which the writer and the reader share.
//!
//! After the file's header come blocks, each with at most a second of lines. A *section* is a run of
//! blocks that can be read without any before it.

use std::time::Duration;

pub use crate::game_kind::Game;

pub const MAGIC: [u8; 8] = *b"MAZEREC\0";
pub const VERSION: u8 = 1;
/// The magic, the version and the game.
pub const FILE_HEADER_BYTES: u64 = 10;

/// Some ten days of a busy Mazewar.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// Of one section, both packed and unpacked. It bounds a reader's memory.
pub const MAX_SECTION_BYTES: usize = 32 << 20;
/// How far back the compression may refer, as a power of two.
pub const WINDOW_LOG: u32 = 18;

/// What a section's first line begins with, in place of a delay.
pub const SNAPSHOT_MARK: &str = "=";

/// What stands for the game in a file's header.
pub fn game_byte(game: Game) -> u8 {
    match game {
        Game::Goldchase => 1,
        Game::Mazewar => 2,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// It goes on with the section of the block before it.
    Continuation = 0,
    Section = 1,
    /// It begins a section, and a round too.
    Round = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockHeader {
    pub kind: BlockKind,
    /// That of its first line, in milliseconds.
    pub time: u32,
    pub length: u32,
    pub checksum: u32,
}

impl BlockHeader {
    pub const BYTES: usize = 17;

    /// The header has a checksum of its own, so that a damaged length cannot pass for a cut.
    pub fn encode(self) -> Vec<u8> {
        let mut bytes = vec![self.kind as u8];
        bytes.extend([self.time, self.length, self.checksum].map(u32::to_be_bytes).as_flattened());
        bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
        bytes
    }

    pub fn decode(bytes: &[u8; Self::BYTES]) -> Option<Self> {
        use BlockKind::{Continuation, Round, Section};
        let kind = [Continuation, Section, Round].into_iter().find(|&it| it as u8 == bytes[0])?;
        let &[time, length, checksum, own_checksum] = bytes[1..].as_chunks().0 else { return None };
        let [time, length, checksum] = [time, length, checksum].map(u32::from_be_bytes);
        let is_intact = crc32fast::hash(&bytes[..Self::BYTES - 4]).to_be_bytes() == own_checksum;
        is_intact.then_some(Self { kind, time, length, checksum })
    }

    pub fn start(self) -> Duration {
        Duration::from_millis(self.time.into())
    }
}
