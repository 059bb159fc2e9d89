//! What a game is called in /dev/shm, and who may open it.

use std::{
    collections::BTreeSet,
    ffi::CString,
    fs::{self, DirEntry},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use nix::{
    sys::stat::{Mode, umask},
    unistd::geteuid,
};

const FOLDER: &str = "/dev/shm";
const SEGMENT: &str = "goldchase.";
/// It differs from `SEGMENT` because musl keeps both kinds of object under their bare names.
const SEMAPHORE: &str = "goldchase-sem.";
/// What the C library puts before a semaphore's name to make its file's name.
const LIBC_PREFIX: &str = if cfg!(target_env = "gnu") { "sem." } else { "" };
/// Even in four-byte characters, this keeps within the limit on a file's name.
const MAX_NAME_CHARS: usize = 48;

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
    /// Every game that this user could join, running or dead.
    pub fn all() -> io::Result<Vec<Self>> {
        Self::list(|_| true)
    }

    /// The games whose files this user owns, and so may remove.
    pub(super) fn owned() -> io::Result<Vec<Self>> {
        Self::list(|file| file.metadata().is_ok_and(|it| it.uid() == geteuid().as_raw()))
    }

    fn list(is_wanted: impl Fn(&DirEntry) -> bool) -> io::Result<Vec<Self>> {
        let files = fs::read_dir(FOLDER)?.flatten();
        let names = files.filter_map(|file| {
            Self::from_file(file.file_name().to_str()?).filter(|_| is_wanted(&file))
        });
        Ok(BTreeSet::from_iter(names).into_iter().collect())
    }

    /// The game that a segment's or a semaphore's file belongs to.
    fn from_file(file: &str) -> Option<Self> {
        let semaphore = || file.strip_prefix(LIBC_PREFIX)?.strip_prefix(SEMAPHORE);
        let rest = file.strip_prefix(SEGMENT).or_else(semaphore)?;
        [false, true].into_iter().find_map(|is_shared| {
            let name = valid_name(rest.strip_prefix(&scope(is_shared))?).ok()?;
            Some(Self { name, is_shared })
        })
    }

    /// The name for `shm_open`.
    pub(super) fn segment(&self) -> CString {
        c_name(&self.object(SEGMENT))
    }

    /// The name for `sem_open`.
    pub(super) fn semaphore(&self) -> CString {
        c_name(&self.object(SEMAPHORE))
    }

    /// The segment's file.
    pub(super) fn path(&self) -> PathBuf {
        Path::new(FOLDER).join(self.object(SEGMENT))
    }

    pub(super) fn has_semaphore(&self) -> bool {
        Path::new(FOLDER).join(format!("{LIBC_PREFIX}{}", self.object(SEMAPHORE))).exists()
    }

    fn object(&self, prefix: &str) -> String {
        format!("{prefix}{}{}", scope(self.is_shared), self.name)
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

fn scope(is_shared: bool) -> String {
    if is_shared { "shared.".into() } else { format!("{}.", geteuid()) }
}

fn c_name(object: &str) -> CString {
    CString::new(format!("/{object}")).expect("valid names hold no NUL")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_semaphore_never_has_a_segments_name_and_both_lead_back_to_their_game() {
        for is_shared in [false, true] {
            let game = GameName { name: "sem.lab".into(), is_shared };
            let [segment, semaphore] = [SEGMENT, SEMAPHORE].map(|prefix| game.object(prefix));
            assert!(!semaphore.starts_with(SEGMENT));
            for file in [segment, format!("{LIBC_PREFIX}{semaphore}")] {
                assert_eq!(GameName::from_file(&file), Some(game.clone()));
            }
        }
        assert_eq!(GameName::from_file("sem.AbCdEf"), None);
    }
}
