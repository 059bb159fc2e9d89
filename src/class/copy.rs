//! Copies a submission, and undoes what archives and other machines have done to it.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::Path,
    time::SystemTime,
};

use super::{Unusable, files::*};

const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 20_000;
const CLUTTER: [&str; 4] = ["__MACOSX", "__pycache__", ".DS_Store", ".git"];

pub fn copy(original: &Path, copy: &Path) -> Result<(), Unusable> {
    if is_archive(original) {
        return Err(Unusable::not_judged("it is an archive: unpack it into a folder"));
    } else if original.is_file() {
        return Err(Unusable::not_judged("it is a loose file: put it in a folder"));
    }
    let original = original.canonicalize()?;
    let (mut folders, mut files, mut bytes) = (vec![(original.clone(), copy.to_owned())], 0, 0);
    while let Some((from, to)) = folders.pop() {
        for path in sorted_entries(&from)?.into_iter().filter(|path| !is_clutter(path)) {
            let target = to.join(path.file_name().unwrap_or_default());
            // A link could lead to the instructor's files, or to another student's.
            let is_inside = path.canonicalize().is_ok_and(|it| it.starts_with(&original));
            files += 1;
            bytes += if is_inside { path.metadata()?.len() } else { 0 };
            if files > MAX_FILES || bytes > MAX_BYTES {
                let limit = format!("{MAX_FILES} files or {} MiB", MAX_BYTES >> 20);
                return Err(Unusable::not_judged(format!("it has more than {limit}")));
            }
            if is_inside && path.is_file() {
                copy_file(&path, &target)?;
            } else if path.is_dir() && !path.is_symlink() {
                fs::create_dir(&target)?;
                folders.push((path, target));
            }
        }
    }
    Ok(restore_run_bits(copy)?)
}

fn is_clutter(path: &Path) -> bool {
    let name = name(path);
    // Cargo and other tools mark their output with that file.
    CLUTTER.contains(&&*name) || name.starts_with("._") || path.join("CACHEDIR.TAG").exists()
}

/// The shell and `make` would take a carriage return or a byte-order mark as part of a word.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let is_script = is_run_script(from) || ending(from) == "sh";
    let mode = if is_script { 0o700 } else { 0o600 };
    let mut copy = OpenOptions::new().write(true).create_new(true).mode(mode).open(to)?;
    let kind = FileKind::of(from);
    if (is_script && kind != FileKind::Program) || is_makefile(from) || kind == FileKind::Script {
        let text = fs::read(from)?;
        let lines = without_byte_order_mark(&text).split(|&byte| byte == b'\n');
        let lines: Vec<_> = lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
        copy.write_all(&lines.join(&b'\n'))
    } else {
        io::copy(&mut File::open(from)?, &mut copy).map(drop)
    }
}

/// Otherwise `make` could find nothing to do, and an old program would be judged. A library may be
/// the only copy, so it stays, but looks older than any source.
pub fn remove_stale_output(copy: &Path) -> io::Result<()> {
    for file in files_beneath(copy) {
        let is_program =
            matches!(FileKind::of(&file), FileKind::Program | FileKind::ForeignProgram);
        if is_program || has_ending(&file, &["o", "class", "gch"]) {
            fs::remove_file(file)?;
        } else if has_ending(&file, &["a", "so"]) {
            File::open(file)?.set_modified(SystemTime::UNIX_EPOCH)?;
        }
    }
    Ok(())
}
