//! `--record`: a folder with each game's recording, each program's log of it, and an index.

use std::{
    error::Error,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use super::PROGRAM;
use crate::{io::warn, plain_text::is_control};

pub struct Recordings {
    folder: PathBuf,
    /// After the first failure nothing more is written. The contest goes on, and then reports it.
    pub failure: OnceLock<String>,
}

impl Recordings {
    /// The folder must be new or empty, so that no two contests' games are mixed.
    pub fn new(folder: &Path) -> Result<Self, String> {
        let refuse = |why: &dyn Error| format!("cannot record to {}: {why}", folder.display());
        let files = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder));
        if files.map_err(|why| refuse(&why))?.next().is_some() {
            return Err(format!("cannot record to {}: it is not empty", folder.display()));
        }
        Ok(Self { folder: folder.into(), failure: OnceLock::new() })
    }

    /// Leaves the whole file or none of it. Returns its path in the folder, if it was saved.
    pub fn save(&self, file: String, bytes: Result<&[u8], String>) -> Option<String> {
        if self.failure.get().is_some() {
            return None;
        }
        let path = self.folder.join(&file);
        let write = || -> Result<(), Box<dyn Error>> {
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
            let mut file = File::create_new(&path)?;
            file.write_all(bytes?)?;
            // A network file system may report a full disk only now.
            Ok(nix::unistd::close(file)?)
        };
        let Err(why) = write() else { return Some(file) };
        let _ = fs::remove_file(&path);
        if self.failure.set(format!("cannot record to {}: {why}", path.display())).is_ok() {
            warn(PROGRAM, format_args!("recording has stopped, but the contest goes on: {why}"));
        }
        None
    }

    /// Each entry has a folder of its own, which can be handed back to its author.
    pub fn save_log(&self, name: &str, stem: &str, text: &str) -> Option<String> {
        self.save(format!("logs/{}/{stem}.log", as_folder(name)), Ok(text.as_bytes()))
    }
}

/// Escapes, as a URL does, what would lead to another folder or upset a terminal.
fn as_folder(name: &str) -> String {
    let escape = |(index, letter): (usize, char)| {
        let is_special = "/%".contains(letter) || is_control(letter) || (index, letter) == (0, '.');
        if is_special { format!("%{:02X}", u32::from(letter)) } else { letter.into() }
    };
    name.chars().enumerate().map(escape).collect()
}
