//! Lists a submission's files, and tells their kinds.

use std::{
    collections::VecDeque,
    fs::{self, File, Permissions},
    io::{self, Read},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// It is told by the contents, since archives lose the run bits.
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
        let is_library = has_ending(file, &["o", "so"]) || name(file).contains(".so.");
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

/// Makes every program and script beneath the folder executable.
pub fn restore_run_bits(folder: &Path) -> io::Result<()> {
    let is_runnable =
        |file: &&PathBuf| matches!(FileKind::of(file), FileKind::Program | FileKind::Script);
    let set = |file| fs::set_permissions(file, Permissions::from_mode(0o700));
    files_beneath(folder).iter().filter(is_runnable).try_for_each(set)
}

pub fn is_archive(path: &Path) -> bool {
    path.is_file() && has_ending(path, &["7z", "bz2", "gz", "rar", "tar", "tgz", "zip"])
}

pub fn is_source(file: &Path) -> bool {
    has_ending(file, &["c", "cc", "cpp", "go", "java", "js", "py", "rs"])
}

pub fn is_makefile(file: &Path) -> bool {
    ["makefile", "gnumakefile"].contains(&&*name(file).to_lowercase())
}

pub fn is_run_script(file: &Path) -> bool {
    ["run", "run.sh"].contains(&&*name(file).to_lowercase())
}

pub fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The file name's extension, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    endings.contains(&&*ending(path))
}

pub fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

/// Every plain file beneath a folder, the shallowest first. It follows no link, since a build can
/// make one to anywhere.
pub fn files_beneath(folder: &Path) -> Vec<PathBuf> {
    let (mut paths, mut files) = (VecDeque::from([folder.to_owned()]), Vec::new());
    while let Some(path) = paths.pop_front() {
        match fs::symlink_metadata(&path) {
            Ok(kind) if kind.is_dir() => paths.extend(sorted_entries(&path).unwrap_or_default()),
            Ok(kind) if kind.is_file() => files.push(path),
            _ => {}
        }
    }
    files
}
