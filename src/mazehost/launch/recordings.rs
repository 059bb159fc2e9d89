//! The folder of `--record`, and a file in it for each table.

use std::{
    fs::{self, File},
    io, iter,
    path::{Path, PathBuf},
};

use crate::mazehost::{
    evening::TableId,
    log::{local_time, log},
};

const EXTENSION: &str = "rec";
/// Where they go in a folder that has other things in it.
const SUBFOLDER: &str = "mazehost-recordings";

pub struct RecordingFolder(pub PathBuf);

impl RecordingFolder {
    /// Makes it if need be. The sandbox will let the games read and change all that is in it, so
    /// it must hold nothing but recordings: `--record ~` must not open up the home folder.
    pub fn prepare(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
        let has_only_recordings =
            paths.all(|path| path.extension().is_some_and(|it| it == EXTENSION));
        let folder = if has_only_recordings { folder.into() } else { folder.join(SUBFOLDER) };
        fs::create_dir_all(&folder)?;
        tempfile::tempfile_in(&folder)?;
        Ok(Self(folder))
    }

    /// Such as `2027-01-31-203015-mazewar-2.rec`. If it cannot be made, the table plays without it.
    pub fn new_file(&self, table: TableId) -> Option<PathBuf> {
        let (date, time) = local_time().unwrap_or_default();
        let (time, game) = (time.replace(':', ""), table.game.program());
        let stem = format!("{date}-{time}-{game}-{}", table.number);
        let stems = iter::once(stem.clone()).chain((2..).map(|part| format!("{stem}-{part}")));
        let mut paths = stems.map(|stem| self.0.join(stem).with_extension(EXTENSION));
        let path = paths.find(|path| !path.exists())?;
        let trial = File::create_new(&path).and_then(|_| fs::remove_file(&path));
        trial.inspect_err(|why| log(format_args!("{table} is not being recorded: {why}"))).ok()?;
        Some(path)
    }
}
