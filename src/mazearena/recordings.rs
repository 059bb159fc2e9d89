//! `--record` and `--lost-by`: which games are kept, and where.

use std::{
    error::Error,
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use super::outcome::Outcome;
use crate::recording::RecordError;

pub struct Recordings {
    folder: PathBuf,
    /// The index of the entry whose lost games alone are wanted.
    loser: Option<usize>,
    /// Of a game's number in a file's name, so that the names sort.
    digits: usize,
}

impl Recordings {
    /// The folder must be new or empty, so that no two contests' games are mixed.
    pub fn new(folder: PathBuf, loser: Option<usize>, games: u32) -> Result<Self, String> {
        let refuse = |why: &dyn Error| format!("cannot record to {}: {why}", folder.display());
        let files = fs::create_dir_all(&folder).and_then(|()| fs::read_dir(&folder));
        if files.map_err(|why| refuse(&why))?.next().is_some() {
            return Err(format!("cannot record to {}: it is not empty", folder.display()));
        }
        Ok(Self { folder, loser, digits: games.to_string().len() })
    }

    pub fn may_want(&self, entries: &[usize]) -> bool {
        self.loser.is_none_or(|loser| entries.contains(&loser))
    }

    pub fn save(
        &self,
        game: u32,
        outcome: &Outcome,
        recording: Result<Vec<u8>, RecordError>,
    ) -> Result<(), String> {
        if self.loser.is_some() && outcome.winner() == self.loser {
            return Ok(());
        }
        let path = self.folder.join(format!("{:01$}.rec", game + 1, self.digits));
        let write = || -> Result<(), Box<dyn Error>> {
            let bytes = recording?;
            Ok(File::create_new(&path)?.write_all(&bytes)?)
        };
        write().map_err(|why| format!("cannot record to {}: {why}", path.display()))
    }
}
