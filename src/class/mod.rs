//! A class's submissions, for `mazecheck` and `mazearena`: a folder for each student, which is
//! copied, built in the sandbox, and searched for its program. The originals are never changed.

mod build;
mod copy;
pub mod csv;
mod file_kind;
mod program;
#[cfg(test)]
mod tests;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

use clap::Args;
use tempfile::TempDir;

use crate::confinement::{ProgramFiles, SandboxOptions};

const MAX_STUDENTS: usize = 1000;
const ARCHIVES: [&str; 7] = ["7z", "bz2", "gz", "rar", "tar", "tgz", "zip"];

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "A class")]
pub struct ClassOptions {
    /// Take every student's subfolder of this folder
    #[arg(long, value_name = "FOLDER")]
    pub class: Option<PathBuf>,
    /// Build each with this command [default: make, if it has a Makefile]
    #[arg(long, value_name = "COMMAND", requires = "class")]
    pub build: Option<String>,
    /// Start each with this command [default: its run script, or its one program]
    #[arg(long, value_name = "COMMAND", requires = "class")]
    pub run: Option<String>,
}

/// Dropping it removes the copies.
pub struct Class {
    pub folder: PathBuf,
    /// In the order of their names.
    pub students: Vec<Student>,
    options: ClassOptions,
    copies: TempDir,
}

pub struct Student {
    /// The folder's whole name. It may hold any character.
    pub name: String,
    original: PathBuf,
}

/// A submission that is ready to run.
#[derive(Clone, Debug)]
pub struct Submission {
    /// Where the command runs.
    pub folder: PathBuf,
    /// For the shell.
    pub command: String,
    pub files: ProgramFiles,
}

/// Why a submission cannot run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub struct Unusable {
    /// One line, such as "it does not build: make exited with status 2".
    pub reason: String,
    /// What the build printed, if that explains it.
    pub output: String,
    /// False if the cause is a limit or a fault of ours, which should cost the student nothing.
    pub is_students_fault: bool,
}

impl Unusable {
    fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), output: String::new(), is_students_fault: true }
    }

    fn not_judged(reason: impl Into<String>) -> Self {
        Self { is_students_fault: false, ..Self::new(reason) }
    }
}

impl From<io::Error> for Unusable {
    fn from(why: io::Error) -> Self {
        Self::not_judged(format!("it could not be prepared: {why}"))
    }
}

impl Class {
    /// `None` without `--class`.
    pub fn open(options: &ClassOptions) -> Result<Option<Self>, String> {
        let Some(given) = &options.class else { return Ok(None) };
        let explain = |why: &dyn std::fmt::Display| format!("--class {}: {why}", given.display());
        let folder = given.canonicalize().map_err(|why| explain(&why))?;
        let mut students = Vec::new();
        for original in sorted_entries(&folder).map_err(|why| explain(&why))? {
            let name = original.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if is_submission(&original) && !name.starts_with('.') && name != "__MACOSX" {
                students.push(Student { name, original });
            }
        }
        if !(1..=MAX_STUDENTS).contains(&students.len()) {
            let count = students.len();
            let need = format!("it needs a folder for each of 1 to {MAX_STUDENTS} students");
            return Err(explain(&format!("{need}, and has {count}")));
        }
        let copies =
            TempDir::new().map_err(|why| format!("cannot make a temporary folder: {why}"))?;
        Ok(Some(Self { folder, students, options: options.clone(), copies }))
    }

    /// The folders that hold everybody's work. No student's program may read them.
    pub fn secrets(&self) -> [PathBuf; 2] {
        [self.folder.clone(), self.copies.path().into()]
    }

    /// Copies and builds one student's work. It gives up soon after `is_stopped` is set.
    pub fn prepare(
        &self,
        student: &Student,
        sandbox: &SandboxOptions,
        is_stopped: &AtomicBool,
    ) -> Result<Submission, Unusable> {
        let ClassOptions { build, run, .. } = &self.options;
        let copy = TempDir::new_in(&self.copies)?.keep().canonicalize()?;
        copy::copy(&student.original, &copy)?;
        let folder = program::project_folder(&copy)?;
        let build = build.clone().or_else(|| program::usual_build(&folder));
        if let Some(command) = build.filter(|command| !command.trim().is_empty()) {
            copy::remove_stale_output(&copy)?;
            build::Build::new(&command, &copy, sandbox, &self.secrets())?
                .run(&folder, is_stopped)?;
        }
        let command = run.clone().map_or_else(|| program::command(&folder), Ok)?;
        Ok(Submission { files: ProgramFiles::submitted(&command, &copy), folder, command })
    }
}

/// A loose program or an archive that is still packed counts too, so that nobody goes missing.
fn is_submission(path: &Path) -> bool {
    let stem = path.with_extension("");
    let unpacked = if ending(&stem) == "tar" { stem.with_extension("") } else { stem };
    path.is_dir() || (is_archive(path) || program::is_source(path)) && !unpacked.is_dir()
}

fn is_archive(path: &Path) -> bool {
    path.is_file() && ARCHIVES.contains(&ending(path).as_str())
}

/// The file name's extension, in lower case.
fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

/// Every plain file beneath a folder, the shallowest first. It follows no link, since a build can
/// make one to anywhere.
fn files_beneath(folder: &Path) -> Vec<PathBuf> {
    let (mut folders, mut files) =
        (std::collections::VecDeque::from([folder.to_owned()]), Vec::new());
    while let Some(folder) = folders.pop_front() {
        for path in sorted_entries(&folder).unwrap_or_default() {
            match fs::symlink_metadata(&path) {
                Ok(kind) if kind.is_dir() => folders.push_back(path),
                Ok(kind) if kind.is_file() => files.push(path),
                _ => {}
            }
        }
    }
    files
}
