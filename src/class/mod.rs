//! A class's submissions, for `mazecheck` and `mazearena`: a folder for each student, which is
//! copied, built in the sandbox, and searched for its program. The originals are never changed.

mod build;
mod copy;
mod files;
pub mod log;
mod program;
pub mod table;
#[cfg(test)]
mod tests;

use std::{
    io,
    path::{Path, PathBuf},
    sync::atomic::AtomicBool,
};

use clap::Args;
use files::{ending, is_archive, is_source, name, sorted_entries};
use tempfile::TempDir;

use crate::confinement::{ProgramFiles, Sandbox, SandboxFactory, TimeLimit};

const MAX_STUDENTS: usize = 1000;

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
    build_limit: TimeLimit,
}

pub struct Student {
    /// The folder's whole name. It may hold any character.
    pub name: String,
    original: PathBuf,
}

/// A submission that is ready to run.
pub struct Submission {
    /// Where the command runs.
    pub folder: PathBuf,
    /// For the shell.
    pub command: String,
    pub sandbox: Sandbox,
}

/// Why a submission cannot run.
pub struct Unusable {
    /// One line, such as "it does not build: make exited with status 2".
    pub reason: String,
    /// What the build printed, if that explains it. It is safe to print.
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
        let originals = sorted_entries(&folder).map_err(|why| explain(&why))?;
        let students = originals.into_iter().filter(|it| is_submission(it));
        let students = Vec::from_iter(students.map(|it| Student { name: name(&it), original: it }));
        if !(1..=MAX_STUDENTS).contains(&students.len()) {
            let count = students.len();
            let need = format!("it needs a folder for each of 1 to {MAX_STUDENTS} students");
            return Err(explain(&format!("{need}, and has {count}")));
        }
        let copies =
            TempDir::new().map_err(|why| format!("cannot make a temporary folder: {why}"))?;
        Ok(Some(Self {
            folder,
            students,
            options: options.clone(),
            copies,
            build_limit: build::TIME_LIMIT,
        }))
    }

    /// The folders that hold everybody's work. No student's program may read them.
    pub fn secrets(&self) -> [PathBuf; 2] {
        [self.folder.clone(), self.copies.path().into()]
    }

    /// Copies and builds one student's work. It gives up soon after `is_stopped` is set.
    pub fn prepare(
        &self,
        student: &Student,
        sandboxes: &SandboxFactory,
        is_stopped: &AtomicBool,
    ) -> Result<Submission, Unusable> {
        let ClassOptions { build, run, .. } = &self.options;
        let copy = TempDir::new_in(&self.copies)?.keep().canonicalize()?;
        copy::copy(&student.original, &copy)?;
        let folder = program::project_folder(&copy)?;
        let build = build.clone().or_else(|| program::usual_build(&folder));
        if let Some(command) = build.filter(|command| !command.trim().is_empty()) {
            copy::remove_stale_output(&copy)?;
            let (copy, folder, limit) = (&copy, &folder, self.build_limit);
            build::Build { command: &command, copy, folder, limit, is_stopped }.run(sandboxes)?;
        }
        let command = run.clone().map_or_else(|| program::command(&folder), Ok)?;
        let sandbox = sandboxes.sandbox(&ProgramFiles::submitted(&command, &copy));
        Ok(Submission { folder, command, sandbox })
    }
}

/// A loose program or an archive that is still packed counts too, so that nobody goes missing.
fn is_submission(path: &Path) -> bool {
    let stem = path.with_extension("");
    let unpacked = if ending(&stem) == "tar" { stem.with_extension("") } else { stem };
    let is_clutter = name(path).starts_with('.') || name(path) == "__MACOSX";
    !is_clutter && (path.is_dir() || (is_archive(path) || is_source(path)) && !unpacked.is_dir())
}
