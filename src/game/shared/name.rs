//! What a game is called in /dev/shm, and who may open it.

use std::{fs, io, path::PathBuf};

use nix::{
    sys::stat::{Mode, umask},
    unistd::geteuid,
};

const FOLDER: &str = "/dev/shm";
/// Even in four-byte characters, this keeps within the limit on a file's name.
const MAX_NAME_CHARS: usize = 48;

/// The segment and the semaphore go by the same name: glibc prefixes the latter's file with `sem.`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GameName {
    pub name: String,
    pub is_shared: bool,
}

pub fn valid_name(name: &str) -> Result<String, String> {
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it));
    if is_plain && (1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        Ok(name.into())
    } else {
        Err(format!("use 1 to {MAX_NAME_CHARS} letters, digits, dots, dashes and underscores"))
    }
}

impl GameName {
    /// Every game that this user could join, running or left over.
    pub fn all() -> io::Result<Vec<Self>> {
        let files =
            fs::read_dir(FOLDER)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let mut names: Vec<_> = files.filter_map(|file| Self::from_file(&file)).collect();
        names.sort();
        Ok(names)
    }

    fn from_file(file: &str) -> Option<Self> {
        [false, true].into_iter().find_map(|is_shared| {
            let name = valid_name(file.strip_prefix(&prefix(is_shared))?).ok()?;
            Some(Self { name, is_shared })
        })
    }

    /// As `shm_open` and `sem_open` want it.
    pub(super) fn object(&self) -> String {
        format!("/{}{}", prefix(self.is_shared), self.name)
    }

    pub(super) fn path(&self) -> PathBuf {
        format!("{FOLDER}{}", self.object()).into()
    }

    /// Creates an object with this game's exact mode. A later `chmod` would come too late for a
    /// second user who starts at the same moment.
    pub(super) fn create<T>(&self, create: impl FnOnce(Mode) -> T) -> T {
        let before = umask(Mode::empty());
        let created = create(Mode::from_bits_truncate(if self.is_shared { 0o666 } else { 0o600 }));
        umask(before);
        created
    }
}

fn prefix(is_shared: bool) -> String {
    if is_shared { "goldchase.shared.".into() } else { format!("goldchase.{}.", geteuid()) }
}
