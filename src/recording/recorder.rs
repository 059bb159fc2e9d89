//! What a game records through. It decides when a snapshot is due, and never waits for the disk.
//!
//! A file cannot be polled, and a write to it can block for any time. So a thread does the writing.

use std::{
    fs::{self, File},
    io, mem,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use nix::sys::signal::{SigSet, SigmaskHow};

use super::{
    format::Game,
    writer::{BLOCK_TIME, Entry, EntryKind, Writer},
};

/// A jump replays the lines since the last snapshot, so these two bound its work.
const SNAPSHOT_INTERVAL: Duration = Duration::from_secs(10);
const SNAPSHOT_INTERVAL_BYTES: usize = 2 << 20;
/// How much may wait for the disk before the recording is given up.
const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// How long a game that has ended waits for the disk.
const FINISH_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("{} exists already, and a recording never overwrites a file", .0.display())]
    Exists(PathBuf),
    #[error("cannot record to {}: {}", .0.display(), .1)]
    Create(PathBuf, io::Error),
    #[error("the recording has ended early: {0}")]
    Ended(Arc<io::Error>),
}

/// Dropping it finishes the recording, without saying how that went.
pub struct Recorder {
    /// `None` once the recording has ended.
    sink: Option<Sink>,
    failure: Option<Arc<io::Error>>,
    is_failure_taken: bool,
    /// The time and the round of the last snapshot.
    last_snapshot: Option<(Duration, u64)>,
    bytes_since_snapshot: usize,
    /// The file, for as long as nothing has been recorded. It is removed if nothing ever is.
    empty_file: Option<PathBuf>,
}

enum Sink {
    Thread(WriterThread),
    Memory(Writer<Vec<u8>>),
}

impl Recorder {
    /// Records to a new file.
    pub fn create(path: &Path, game: Game) -> Result<Self, RecordError> {
        let refuse = |why: io::Error| match why.kind() {
            io::ErrorKind::AlreadyExists => RecordError::Exists(path.into()),
            _ => RecordError::Create(path.into(), why),
        };
        let file = File::create_new(path).map_err(refuse)?;
        let mut recorder = Self::on_thread(file, game, close).map_err(refuse)?;
        recorder.empty_file = Some(path.into());
        Ok(recorder)
    }

    /// For a simulated game, which would outrun a disk. [`Self::into_bytes`] gives the file.
    pub fn in_memory(game: Game) -> Self {
        Self::new(Sink::Memory(Writer::new(Vec::new(), game)))
    }

    pub(super) fn on_thread<Out: io::Write + Send + 'static>(
        out: Out,
        game: Game,
        close: fn(Out) -> io::Result<()>,
    ) -> io::Result<Self> {
        Ok(Self::new(Sink::Thread(WriterThread::spawn(Writer::new(out, game), close)?)))
    }

    fn new(sink: Sink) -> Self {
        let sink = Some(sink);
        Self {
            sink,
            failure: None,
            is_failure_taken: false,
            last_snapshot: None,
            bytes_since_snapshot: 0,
            empty_file: None,
        }
    }

    /// Records the lines of one moment, `time` after the start. There may be none.
    ///
    /// Each line is a JSON object, without the time. `snapshot` gives another, with the whole game
    /// as it is after these lines, and is seldom called. A round begins whenever `round` changes.
    pub fn record(
        &mut self,
        time: Duration,
        round: u64,
        lines: impl IntoIterator<Item = String>,
        snapshot: impl FnOnce() -> String,
    ) {
        let mut has_lines = false;
        for json in lines {
            has_lines = true;
            self.bytes_since_snapshot += json.len();
            self.write(Entry { time, kind: EntryKind::Line, json });
        }
        let begins_round = self.last_snapshot.is_none_or(|(_, last)| last != round);
        let is_due = self.last_snapshot.is_some_and(|(last, _)| time >= last + SNAPSHOT_INTERVAL)
            || self.bytes_since_snapshot >= SNAPSHOT_INTERVAL_BYTES;
        if has_lines && self.sink.is_some() && (begins_round || is_due) {
            (self.last_snapshot, self.bytes_since_snapshot) = (Some((time, round)), 0);
            let kind = EntryKind::Snapshot { begins_round };
            self.write(Entry { time, kind, json: snapshot() });
        }
    }

    /// Why the recording has ended, as when the disk is full. It is given once, and the game goes on.
    pub fn take_failure(&mut self) -> Option<RecordError> {
        if let Some(Sink::Thread(thread)) = &self.sink
            && let Ok(outcome) = thread.outcome.try_recv()
        {
            (self.sink, self.failure) = (None, outcome.err().map(Arc::new));
        }
        let failure =
            self.failure.clone().filter(|_| !mem::replace(&mut self.is_failure_taken, true));
        failure.map(RecordError::Ended)
    }

    /// Writes what is left, and closes the file. It fails if anything was lost, even if that failure has been taken.
    pub fn finish(self) -> Result<(), RecordError> {
        self.into_bytes().map(drop)
    }

    /// Like [`Self::finish`], and gives the file that was made [in memory](Self::in_memory).
    pub fn into_bytes(mut self) -> Result<Vec<u8>, RecordError> {
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => self.close().map_err(Arc::new),
        }
        .map_err(RecordError::Ended)
    }

    fn write(&mut self, entry: Entry) {
        self.empty_file = None;
        let outcome = match &mut self.sink {
            Some(Sink::Thread(thread)) => thread.send(entry),
            Some(Sink::Memory(writer)) => writer.write(&entry),
            None => Ok(()),
        };
        if let Err(why) = outcome {
            (self.sink, self.failure) = (None, Some(Arc::new(why)));
        }
    }

    fn close(&mut self) -> io::Result<Vec<u8>> {
        if let Some(path) = self.empty_file.take() {
            fs::remove_file(path)?;
        }
        match self.sink.take() {
            Some(Sink::Thread(thread)) => thread.finish().map(|()| Vec::new()),
            Some(Sink::Memory(writer)) => writer.finish(),
            None => Ok(Vec::new()),
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

struct WriterThread {
    entries: Sender<Entry>,
    backlog_bytes: Arc<AtomicUsize>,
    outcome: Receiver<io::Result<()>>,
}

impl WriterThread {
    fn spawn<Out: io::Write + Send + 'static>(
        writer: Writer<Out>,
        close: fn(Out) -> io::Result<()>,
    ) -> io::Result<Self> {
        let ((entries, queue), (report, outcome)) = (mpsc::channel(), mpsc::channel());
        let backlog_bytes = Arc::new(AtomicUsize::new(0));
        let backlog = Arc::clone(&backlog_bytes);
        // The thread inherits this mask, and so leaves every signal to the game's poller.
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let spawned = thread::Builder::new()
            .name("recorder".into())
            .spawn(move || report.send(write_entries(writer, &queue, &backlog).and_then(close)));
        mask.thread_set_mask()?;
        spawned.map(|_| Self { entries, backlog_bytes, outcome })
    }

    fn send(&self, entry: Entry) -> io::Result<()> {
        if self.backlog_bytes.fetch_add(entry.json.len(), Relaxed) > MAX_BACKLOG_BYTES {
            return Err(too_slow());
        }
        // The thread stops listening only after it has reported why.
        self.entries.send(entry).or_else(|_| self.outcome.try_recv().unwrap_or(Ok(())))
    }

    fn finish(self) -> io::Result<()> {
        drop(self.entries);
        self.outcome.recv_timeout(FINISH_TIMEOUT).unwrap_or_else(|_| Err(too_slow()))
    }
}

/// A network file system may report a full disk only now, and dropping the file would ignore that.
fn close(file: File) -> io::Result<()> {
    Ok(nix::unistd::close(file)?)
}

fn too_slow() -> io::Error {
    io::Error::other("the disk cannot keep up")
}

/// Also ends each block on time, so that the last lines before a lull reach the file.
fn write_entries<Out: io::Write>(
    mut writer: Writer<Out>,
    queue: &Receiver<Entry>,
    backlog_bytes: &AtomicUsize,
) -> io::Result<Out> {
    while let Ok(mut entry) = queue.recv() {
        let deadline = Instant::now() + BLOCK_TIME;
        loop {
            writer.write(&entry)?;
            backlog_bytes.fetch_sub(entry.json.len(), Relaxed);
            match queue.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(next) => entry = next,
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => break,
            }
        }
        writer.flush()?;
    }
    writer.finish()
}
