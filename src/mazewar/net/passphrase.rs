//! Where the passphrase of a private game comes from. It is never an argument, which every user of
//! the machine could read in the list of processes.

use std::{
    env,
    fs::File,
    io::{self, Read},
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use crate::mazewar::links::GameKey;

const VARIABLE: &str = "MAZEWAR_PASSPHRASE";
const MAX_BYTES: usize = 1024;

/// All but the first name the file or the variable that the phrase came from.
#[derive(Debug, thiserror::Error)]
pub enum PassphraseError {
    #[error("cannot read the passphrase from {}: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("the passphrase in {0} is empty")]
    Empty(String),
    #[error("the passphrase in {0} is longer than {MAX_BYTES} bytes")]
    TooLong(String),
}

/// The key made from the file, or else from the environment. `None` means an open game.
pub fn key(file: Option<&Path>) -> Result<Option<GameKey>, PassphraseError> {
    let (source, text) = match (file, env::var_os(VARIABLE)) {
        (Some(path), _) => {
            let text =
                read(path).map_err(|cause| PassphraseError::Unreadable(path.into(), cause))?;
            (path.display().to_string(), text)
        }
        (None, Some(value)) => (VARIABLE.into(), value.into_vec()),
        (None, None) => return Ok(None),
    };
    let line = text.strip_suffix(b"\n").unwrap_or(&text);
    match line.strip_suffix(b"\r").unwrap_or(line) {
        // Playing in the open instead would be a nasty surprise.
        [] => Err(PassphraseError::Empty(source)),
        phrase if phrase.len() > MAX_BYTES => Err(PassphraseError::TooLong(source)),
        phrase => Ok(Some(GameKey::derive(phrase))),
    }
}

/// Reads just enough to tell a phrase and its line end from one that is too long.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 3).read_to_end(&mut text)?;
    Ok(text)
}
