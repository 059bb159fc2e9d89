//! Where the passphrase of a private game comes from. It is never an argument, which every user of
//! the machine could read in the list of processes.

use std::{
    env,
    fs::File,
    io::{self, Read},
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use encoding_rs::UTF_8;
use unicode_normalization::UnicodeNormalization;

use crate::{
    io::warn,
    mazewar::{PROGRAM, protocol::links::GameKey},
};

pub const VARIABLE: &str = "MAZEWAR_PASSPHRASE";
const MAX_BYTES: usize = 1024;
/// Room for the longest phrase in UTF-16, with white space around it.
const MAX_FILE_BYTES: usize = 8 * MAX_BYTES;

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
    let (source, saved) = match (file, env::var_os(VARIABLE)) {
        (Some(path), _) => {
            let saved =
                read(path).map_err(|cause| PassphraseError::Unreadable(path.into(), cause))?;
            (path.display().to_string(), saved)
        }
        (None, Some(value)) => (VARIABLE.into(), value.into_vec()),
        (None, None) => return Ok(None),
    };
    let text = normalised(&saved);
    let phrase = text.as_ref().map_or_else(|| without_line_end(&saved), String::as_bytes);
    if phrase.len() > MAX_BYTES || saved.len() > MAX_FILE_BYTES {
        return Err(PassphraseError::TooLong(source));
    }
    // Playing in the open instead would be a nasty surprise.
    if phrase.is_empty() {
        return Err(PassphraseError::Empty(source));
    }
    if text.is_none() {
        let effect = "so it matches only a copy of the same bytes";
        warn(PROGRAM, format_args!("the passphrase in {source} is not UTF-8 text, {effect}"));
    }
    Ok(Some(GameKey::derive(phrase)))
}

/// The phrase without all that depends on the editor or keyboard that it came from. `None` if the
/// bytes are not text, as in a random key, which decoding with replacements would weaken.
fn normalised(saved: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = UTF_8.decode(saved);
    let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let is_text = !is_malformed && !text.contains('\0');
    is_text.then(|| lines.collect::<Vec<_>>().join("\n").nfc().collect())
}

fn without_line_end(bytes: &[u8]) -> &[u8] {
    let line = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// Reads one byte more than the limit, to tell a file that is too long.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_the_same_however_it_was_saved() {
        let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
            "\u{feff}crème brûlée\r\n".encode_utf16().flat_map(to_bytes).collect()
        };
        let texts = [
            "crème brûlée",
            "\u{feff}crème brûlée\r\n",
            "\n \r\n\t crème brûlée\u{a0} \n\n",
            "cre\u{300}me bru\u{302}le\u{301}e\r",
        ];
        let forms = texts.map(Vec::from).into_iter();
        for saved in forms.chain([u16::to_le_bytes, u16::to_be_bytes].map(utf16)) {
            assert_eq!(normalised(&saved).as_deref(), Some("crème brûlée"), "{saved:x?}");
        }
    }

    #[test]
    fn every_line_counts_whatever_ends_it() {
        assert_eq!(normalised(b"Pear  drum \r\n\r\ncedar\r\n").unwrap(), "Pear  drum\ncedar");
    }
}
