//! Reads a recording a section at a time. Nothing in the file is trusted.
//!
//! There is no index, which a cut file would lack and a long one would make large. To find a time,
//! the reader hops along the blocks' headers: an hour has about 4,000.

use std::{
    fs::File,
    io::{self, Read, Write},
    iter,
    os::{
        fd::AsFd,
        unix::fs::{FileExt, FileTypeExt},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use zstd::stream::read::Decoder;

use super::format::{
    BlockHeader, BlockKind, FILE_HEADER_BYTES, Game, MAGIC, MAX_FILE_BYTES, MAX_SECTION_BYTES,
    SNAPSHOT_MARK, VERSION, WINDOW_LOG, game_byte,
};

#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct ReplayError {
    path: PathBuf,
    pub(super) problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("neither a file nor a pipe")]
    NotAFile,
    #[error("not a recording")]
    Foreign,
    #[error("a recording of the other game: play it with {} --replay", .0.program())]
    OtherGame(Game),
    #[error("a recording in version {0} of the format, and this program reads version {VERSION}")]
    OtherVersion(u8),
    #[error("too large: a recording may have at most 1 GiB")]
    TooLarge,
    #[error("the recording was cut short before its first line")]
    Empty,
    #[error("the recording is damaged at byte {0}")]
    Damaged(u64),
    #[error("the recording is damaged at {} ms: {}", .0.as_millis(), .1)]
    BadLine(Duration, String),
}

/// An open file, whose checksums are right.
pub struct Recording {
    path: PathBuf,
    game: Game,
    blocks: Blocks,
    first_line: String,
    duration: Duration,
    is_cut: bool,
}

pub(super) struct Section {
    /// Never empty, and in order of time.
    pub entries: Vec<Entry>,
    pub next: Option<Block>,
}

pub(super) struct Entry {
    pub time: Duration,
    pub is_snapshot: bool,
    pub json: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Block {
    offset: u64,
    header: BlockHeader,
}

impl Block {
    pub fn start(self) -> Duration {
        self.header.start()
    }

    fn end(self) -> u64 {
        self.offset + BlockHeader::BYTES as u64 + u64::from(self.header.length)
    }
}

impl Recording {
    /// Opens a recording of this game, and checks all of it. The path `-` is standard input.
    pub fn open(path: &Path, game: Game) -> Result<Self, ReplayError> {
        Self::check(path, game).map_err(|problem| ReplayError { path: path.into(), problem })
    }

    /// What the game recorded first.
    pub fn first_line(&self) -> &str {
        &self.first_line
    }

    /// The error for a [first line](Self::first_line) that the game cannot read.
    pub fn bad_first_line(&self, why: impl ToString) -> ReplayError {
        self.error(Problem::BadLine(Duration::ZERO, why.to_string()))
    }

    pub fn game(&self) -> Game {
        self.game
    }

    /// The time of the last line.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// Whether the file ends in the middle of a block.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn round_starts(&self) -> impl Iterator<Item = Duration> {
        self.sections().filter(|it| it.header.kind == BlockKind::Round).map(Block::start)
    }

    /// The first block of each section.
    pub(super) fn sections(&self) -> impl Iterator<Item = Block> {
        // The headers have been checked. If the file has changed since, `load` says so.
        let blocks = self.blocks.from(FILE_HEADER_BYTES).map_while(Result::ok);
        blocks.filter(|block| block.header.kind != BlockKind::Continuation)
    }

    pub(super) fn load_first(&self) -> Result<Section, ReplayError> {
        self.blocks.load(FILE_HEADER_BYTES).map_err(|problem| self.error(problem))
    }

    pub(super) fn load(&self, section: Block) -> Result<Section, ReplayError> {
        self.blocks.load(section.offset).map_err(|problem| self.error(problem))
    }

    pub(super) fn error(&self, problem: Problem) -> ReplayError {
        ReplayError { path: self.path.clone(), problem }
    }

    fn check(path: &Path, game: Game) -> Result<Self, Problem> {
        let is_stdin = path == Path::new("-");
        let mut file = if is_stdin {
            io::stdin().as_fd().try_clone_to_owned()?.into()
        } else {
            File::open(path)?
        };
        let kind = file.metadata()?.file_type();
        let is_piped = kind.is_fifo() || kind.is_socket();
        if !(kind.is_file() || is_piped) {
            return Err(Problem::NotAFile);
        }
        let mut header = Vec::new();
        (&file).take(FILE_HEADER_BYTES).read_to_end(&mut header)?;
        check_file_header(&header, game)?;
        if is_piped {
            // A replay jumps about, which a pipe cannot.
            let mut copy = tempfile::tempfile()?;
            copy.write_all(&header)?;
            io::copy(&mut file.take(MAX_FILE_BYTES), &mut copy)?;
            file = copy;
        }
        let metadata = file.metadata()?;
        if metadata.len() > MAX_FILE_BYTES {
            return Err(Problem::TooLarge);
        }

        let mut blocks = Blocks { file, end: metadata.len() };
        let (mut end, mut time, mut last_section) = (FILE_HEADER_BYTES, 0, None);
        for block in blocks.from(FILE_HEADER_BYTES) {
            let block = block?;
            blocks.payload(block)?;
            if block.header.kind != BlockKind::Continuation {
                last_section = Some(block.offset);
            }
            if block.header.time < time || last_section.is_none() {
                return Err(Problem::Damaged(block.offset));
            }
            (end, time) = (block.end(), block.header.time);
        }
        blocks.end = end;

        let last_section = blocks.load(last_section.ok_or(Problem::Empty)?)?;
        let duration = last_section.entries.last().map_or(Duration::ZERO, |entry| entry.time);
        let first_line = blocks.load(FILE_HEADER_BYTES)?.entries.swap_remove(0).json;
        let is_cut = end < metadata.len();
        Ok(Self { path: path.into(), game, blocks, first_line, duration, is_cut })
    }
}

fn check_file_header(header: &[u8], game: Game) -> Result<(), Problem> {
    match header.strip_prefix(&MAGIC) {
        Some(&[VERSION, byte]) => match Game::ALL.into_iter().find(|&it| game_byte(it) == byte) {
            Some(found) if found == game => Ok(()),
            Some(found) => Err(Problem::OtherGame(found)),
            None => Err(Problem::Foreign),
        },
        Some(&[version, _]) => Err(Problem::OtherVersion(version)),
        Some(_) => Err(Problem::Empty),
        None if MAGIC.starts_with(header) => Err(Problem::Empty),
        None => Err(Problem::Foreign),
    }
}

struct Blocks {
    file: File,
    end: u64,
}

impl Blocks {
    /// The whole blocks from this offset on, up to the first error.
    fn from(&self, offset: u64) -> impl Iterator<Item = Result<Block, Problem>> {
        let after = |block: &Result<Block, _>| self.at(block.as_ref().ok()?.end()).transpose();
        iter::successors(self.at(offset).transpose(), after)
    }

    /// `None` at the end, or at a cut.
    fn at(&self, offset: u64) -> Result<Option<Block>, Problem> {
        let mut bytes = [0; BlockHeader::BYTES];
        if offset + bytes.len() as u64 > self.end {
            return Ok(None);
        }
        self.file.read_exact_at(&mut bytes, offset)?;
        match BlockHeader::decode(&bytes).map(|header| Block { offset, header }) {
            Some(block) if block.header.length as usize <= MAX_SECTION_BYTES => {
                Ok(Some(block).filter(|block| block.end() <= self.end))
            }
            _ => Err(Problem::Damaged(offset)),
        }
    }

    fn payload(&self, block: Block) -> Result<Vec<u8>, Problem> {
        let mut bytes = vec![0; block.header.length as usize];
        self.file.read_exact_at(&mut bytes, block.offset + BlockHeader::BYTES as u64)?;
        let is_intact = crc32fast::hash(&bytes) == block.header.checksum;
        is_intact.then_some(bytes).ok_or(Problem::Damaged(block.offset))
    }

    fn load(&self, offset: u64) -> Result<Section, Problem> {
        let damaged = || Problem::Damaged(offset);
        let mut blocks = self.from(offset);
        let first = blocks.next().ok_or_else(damaged)??;
        let (mut packed, mut next) = (self.payload(first)?, None);
        for block in blocks {
            let block = block?;
            if block.header.kind != BlockKind::Continuation {
                next = Some(block);
                break;
            }
            packed.extend(self.payload(block)?);
            if packed.len() > MAX_SECTION_BYTES {
                return Err(damaged());
            }
        }
        let end = next.map_or(Duration::from_millis(u32::MAX.into()), Block::start);
        let entries = unpack(&packed).and_then(|text| parse(&text, first.start(), end));
        Ok(Section { entries: entries.ok_or_else(damaged)?, next })
    }
}

fn unpack(packed: &[u8]) -> Option<String> {
    let mut decoder = Decoder::with_buffer(packed).ok()?;
    decoder.window_log_max(WINDOW_LOG).ok()?;
    let mut text = Vec::new();
    match decoder.take(MAX_SECTION_BYTES as u64 + 1).read_to_end(&mut text) {
        // A section's frame is never finished, since any block may turn out to be the last.
        Err(why) if why.kind() == io::ErrorKind::UnexpectedEof => String::from_utf8(text).ok(),
        _ => None,
    }
}

/// The entries of a section, which must lie between these times.
fn parse(text: &str, start: Duration, end: Duration) -> Option<Vec<Entry>> {
    let mut time = start;
    let entries = text.strip_suffix('\n')?.split('\n').enumerate().map(|(index, line)| {
        let (mark, json) = line.split_once(' ')?;
        let is_snapshot = index == 0 && mark == SNAPSHOT_MARK;
        if !is_snapshot {
            time += Duration::from_millis(mark.parse::<u32>().ok()?.into());
        }
        let is_object = json.starts_with('{') && !json.bytes().any(|byte| byte < b' ');
        (is_object && time <= end).then(|| Entry { time, is_snapshot, json: json.into() })
    });
    entries.collect()
}
