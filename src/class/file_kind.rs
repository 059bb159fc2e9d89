//! Tells programs from other files by their contents, since archives lose the run bits.

use std::{
    fs::{self, File, Permissions},
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use super::{ending, files_beneath};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A compiled program for Linux.
    Program,
    /// A program for macOS or Windows.
    ForeignProgram,
    /// It begins with `#!`.
    Script,
    Other,
}

impl FileKind {
    pub fn of(file: &Path) -> Self {
        let mut start = Vec::new();
        let _ = File::open(file).and_then(|file| file.take(20).read_to_end(&mut start));
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_library = name.ends_with(".so") || name.contains(".so.") || ending(file) == "o";
        match without_byte_order_mark(&start) {
            _ if is_library => Self::Other,
            // The type at byte 16 is 2 or 3 in a program, and 4 in a core dump.
            [0x7f, b'E', b'L', b'F', rest @ ..] if matches!(rest.get(12), Some(2 | 3)) => {
                Self::Program
            }
            [0xcf, 0xfa, 0xed, 0xfe, ..] => Self::ForeignProgram,
            // Java's classes begin as macOS's universal programs do.
            [0xca, 0xfe, 0xba, 0xbe, ..] if ending(file) != "class" => Self::ForeignProgram,
            [b'M', b'Z', ..] if ending(file) == "exe" => Self::ForeignProgram,
            [b'#', b'!', ..] => Self::Script,
            _ => Self::Other,
        }
    }
}

pub fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

/// Makes every program and script beneath the folder executable, and says whether any was not.
pub fn restore_run_bits(folder: &Path) -> io::Result<bool> {
    let mut has_changed = false;
    for file in files_beneath(folder) {
        let is_runnable = matches!(FileKind::of(&file), FileKind::Program | FileKind::Script);
        if is_runnable && fs::metadata(&file)?.permissions().mode() & 0o100 == 0 {
            fs::set_permissions(&file, Permissions::from_mode(0o700))?;
            has_changed = true;
        }
    }
    Ok(has_changed)
}
