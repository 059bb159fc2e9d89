//! Packs timed lines into blocks. It writes as it goes, and so may block.

use std::{
    io::{self, Write},
    mem,
    time::Duration,
};

use zstd::stream::write::Encoder;

use super::format::{
    BlockHeader, BlockKind, Game, MAGIC, MAX_FILE_BYTES, MAX_SECTION_BYTES, SNAPSHOT_MARK, VERSION,
    WINDOW_LOG, game_byte,
};

/// The most play that a block holds, and so the most that a cut or a `kill -9` loses.
pub const BLOCK_TIME: Duration = Duration::from_secs(1);
/// A whole state of Mazewar that is much like the last then takes a dozen bytes. Level 3 needs 24.
const COMPRESSION_LEVEL: i32 = 6;

pub struct Entry {
    pub time: Duration,
    pub kind: EntryKind,
    pub json: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Line,
    Snapshot { begins_round: bool },
}

pub struct Writer<Out> {
    out: Out,
    /// What goes out before the next block: at first the file's header, and then nothing.
    preamble: Vec<u8>,
    file_bytes: u64,
    section: Option<Section>,
    /// The kind and the time of the block that is being filled.
    block: Option<(BlockKind, u32)>,
    /// That of the last entry, in milliseconds.
    time: u32,
}

struct Section {
    encoder: Encoder<'static, Vec<u8>>,
    text_bytes: usize,
}

impl<Out: Write> Writer<Out> {
    pub fn new(out: Out, game: Game) -> Self {
        let preamble = [&MAGIC[..], &[VERSION, game_byte(game)]].concat();
        Self { out, preamble, file_bytes: 0, section: None, block: None, time: 0 }
    }

    pub fn write(&mut self, Entry { time, kind, json }: &Entry) -> io::Result<()> {
        let time = u32::try_from(time.as_millis())
            .map_err(|_| io::Error::other("a recording may last at most 49 days"))?
            .max(self.time);
        let is_block_over = |(_, start)| u128::from(time - start) >= BLOCK_TIME.as_millis();
        if *kind != EntryKind::Line || self.block.is_some_and(is_block_over) {
            self.flush()?;
        }

        let (block_kind, mark) = match (kind, &self.section) {
            (EntryKind::Line, Some(_)) => (BlockKind::Continuation, (time - self.time).to_string()),
            (EntryKind::Line, None) => (BlockKind::Section, "0".into()),
            (EntryKind::Snapshot { begins_round: false }, _) => {
                (BlockKind::Section, SNAPSHOT_MARK.into())
            }
            (EntryKind::Snapshot { begins_round: true }, _) => {
                (BlockKind::Round, SNAPSHOT_MARK.into())
            }
        };
        let section = match &mut self.section {
            Some(section) if block_kind == BlockKind::Continuation => section,
            section => section.insert(Section::new()?),
        };
        section.add(&format!("{mark} {json}\n"))?;
        self.block.get_or_insert((block_kind, time));
        self.time = time;
        Ok(())
    }

    /// Ends the block, and writes it.
    pub fn flush(&mut self) -> io::Result<()> {
        let (Some((kind, time)), Some(section)) = (self.block.take(), &mut self.section) else {
            return Ok(());
        };
        section.encoder.flush()?;
        let payload = mem::take(section.encoder.get_mut());
        let (length, checksum) = (payload.len() as u32, crc32fast::hash(&payload));
        let header = BlockHeader { kind, time, length, checksum }.encode();
        let bytes = [mem::take(&mut self.preamble), header, payload].concat();
        self.file_bytes += bytes.len() as u64;
        if self.file_bytes > MAX_FILE_BYTES {
            return Err(io::Error::other("a recording may have at most 1 GiB"));
        }
        self.out.write_all(&bytes)
    }

    pub fn finish(mut self) -> io::Result<Out> {
        self.flush().map(|()| self.out)
    }
}

impl Section {
    fn new() -> io::Result<Self> {
        let mut encoder = Encoder::new(Vec::new(), COMPRESSION_LEVEL)?;
        encoder.window_log(WINDOW_LOG)?;
        Ok(Self { encoder, text_bytes: 0 })
    }

    fn add(&mut self, text: &str) -> io::Result<()> {
        self.text_bytes += text.len();
        if self.text_bytes > MAX_SECTION_BYTES {
            return Err(io::Error::other("too much happened at once"));
        }
        self.encoder.write_all(text.as_bytes())
    }
}
