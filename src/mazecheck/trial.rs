//! One attempt at one check, in a process of its own: it starts the student's programs, and keeps
//! the notes from which the report is written.

use std::{
    collections::BTreeMap,
    error::Error,
    fmt::Display,
    fs,
    io::{self, ErrorKind},
    ops::Deref,
    os::unix::{fs::symlink, process::ExitStatusExt},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
    time::Duration,
};

use nix::sys::{prctl, signal::Signal};
use serde::{Deserialize, Serialize};

use super::{
    Game, Subject,
    check::{Failure, Outcome, Unmet},
    intercept,
    redirect::{self, Redirection},
    terminal::Terminal,
    waiting,
};
use crate::confinement::{Launcher, Namespaces, Sandbox};

/// Room for the course's own map, which some programs insist on, with any notice below our maps.
const ROWS: u16 = 40;
const COLUMNS: u16 = 120;
const STDERR_LINES: usize = 8;
const MAX_SCRIPT_BYTES: u64 = 64 << 10;
/// Of a larger folder, such as /tmp, only so many files are offered to the program.
pub const MAX_FILES: usize = 2000;

/// What the runner asks of the process.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub subject: Subject,
    pub number: String,
    pub attempt: usize,
    pub facts: BTreeMap<String, String>,
    /// The programs' working folder, which does not exist yet.
    pub scratch: PathBuf,
    /// `None` in private namespaces.
    pub redirection: Option<Redirection>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    pub steps: Vec<String>,
    pub advice: Vec<String>,
    pub facts: BTreeMap<String, String>,
}

pub struct Trial {
    request: Request,
    notes: Mutex<Notes>,
    launcher: OnceLock<io::Result<Launcher>>,
}

/// The whole life of the process: a [`Request`] comes in, and the outcome and [`Notes`] go out.
pub fn serve() -> Result<ExitCode, Box<dyn Error>> {
    let request: Request = serde_json::from_reader(io::stdin().lock())?;
    let check = request.subject.game.checks().iter().find(|it| it.number == request.number);
    let check = check.ok_or("there is no such check")?;
    // A daemon then stays our descendant, so that we can wait for it to fall asleep.
    prctl::set_child_subreaper(true)?;
    let notes = Mutex::new(Notes { facts: request.facts.clone(), ..Notes::default() });
    let trial = Trial { request, notes, launcher: OnceLock::new() };
    let outcome = trial.mirror_folder().map_err(Unmet::from).and_then(|()| (check.run)(&trial));
    let outcome = outcome.map_err(|unmet| match &unmet {
        Unmet::Failed(failure) => excuse(failure).unwrap_or(unmet),
        _ => unmet,
    });
    crate::io::print(&serde_json::to_string(&(outcome, &*trial.notes()))?)?;
    Ok(ExitCode::SUCCESS)
}

/// What to say in place of a failure that the checker may have caused.
fn excuse(failure: &Failure) -> Option<Unmet> {
    let says = |sign: &str| failure.exhibits.iter().any(|(_, text)| text.contains(sign));
    if says("Sanitizer failed to allocate") || says("ReserveShadowMemoryRange") {
        Some(Unmet::NotJudged("A sanitizer cannot start in the sandbox. Use --unconfined.".into()))
    } else if says("Too many open files") || intercept::has_lost_a_call() {
        // All the checks that are running share the user's allowance of message queues.
        thread::sleep(Duration::from_millis(200));
        Some(Unmet::Again(String::new()))
    } else {
        redirect::obstacle().map(Unmet::NotJudged)
    }
}

impl Trial {
    /// Adds a sentence to what was done, which a failure shows.
    pub fn step(&self, sentence: impl Display) {
        self.notes().steps.push(sentence.to_string());
    }

    /// Advice is shown whatever the verdict, and never fails a check.
    pub fn advise(&self, sentence: impl Display) {
        self.notes().advice.push(sentence.to_string());
    }

    /// Keeps a fact for this check's next attempt and, if it passes, for those that rest on it.
    pub fn remember(&self, key: &str, value: impl Display) {
        self.notes().facts.insert(key.into(), value.to_string());
    }

    pub fn recall(&self, key: &str) -> Option<String> {
        self.notes().facts.get(key).cloned()
    }

    pub fn number(&self) -> &str {
        &self.request.number
    }

    /// How often this check has asked to run again.
    pub fn attempt(&self) -> usize {
        self.request.attempt
    }

    /// The student's command, as it was typed.
    pub fn words(&self) -> &[String] {
        &self.request.subject.words
    }

    /// Whether the network, the message queues and the process table are this check's alone.
    pub fn is_isolated(&self) -> bool {
        self.request.redirection.is_none()
    }

    pub fn students_folder(&self) -> &Path {
        &self.request.subject.folder
    }

    /// The programs' working folder.
    pub fn scratch(&self) -> &Path {
        &self.request.scratch
    }

    /// Where the files are that the programs take to be in /dev/shm.
    pub fn shm_folder(&self) -> &Path {
        self.request.redirection.as_ref().map_or("/dev/shm".as_ref(), |it| &it.folder)
    }

    /// Starts a command in the sandbox, on a terminal of its own.
    pub fn start(&self, words: &[String], variables: &[(&str, &str)]) -> Outcome<Program> {
        let launcher = self.launcher.get_or_init(|| self.make_launcher());
        let launcher = launcher.as_ref().map_err(|why| io::Error::other(why.to_string()))?;
        let (name, arguments) = words.split_first().ok_or(io::Error::other("no command"))?;
        // A path that leaves the folder is not mirrored.
        let resolve = |word: &String| match word.starts_with("../") {
            true => self.students_folder().join(word),
            false => word.into(),
        };
        let mut command = Command::new(resolve(name));
        command.args(arguments.iter().map(resolve)).envs(variables.iter().copied());
        command.current_dir(self.scratch());
        let mut refusal = None;
        let spawn = |command| launcher.spawn(command).inspect_err(|it| refusal = cause_of(it));
        match (Terminal::start(command, ROWS, COLUMNS, spawn), refusal) {
            (Ok(terminal), _) => Ok(Program(terminal, self.request.subject.sandbox.clone())),
            (Err(why), None) => Err(why.into()),
            (Err(why), Some(cause)) => {
                let happened = format!("{name} cannot be run: {why}.");
                Err(Failure::new("The program starts.", happened).because(cause).into())
            }
        }
    }

    fn make_launcher(&self) -> io::Result<Launcher> {
        let Request { subject, scratch, redirection, .. } = &self.request;
        let launcher = |folder: &Path| {
            subject.sandbox.clone().writing_in(folder).launcher(scratch, self.is_isolated())
        };
        let redirection = match (redirection, subject.game) {
            (None, _) => return launcher(Namespaces::QUEUES.as_ref()),
            (Some(_), Game::Mazewar) => return launcher(scratch),
            (Some(redirection), Game::Goldchase) => redirection,
        };
        // In a thread of its own, so that the launcher inherits the filter and we do not.
        let make = || redirection.apply().and_then(|()| launcher(&redirection.folder));
        thread::scope(|scope| scope.spawn(make).join()).unwrap_or(Err(ErrorKind::Other.into()))
    }

    /// Fills the working folder with links to the student's files. A script that the command names
    /// is copied instead, because it may look for a map beside its real self.
    fn mirror_folder(&self) -> io::Result<()> {
        fs::create_dir(self.scratch())?;
        let named = self.words().iter().map(|word| word.trim_start_matches("./"));
        for name in named.filter_map(|word| word.split('/').next()) {
            let (original, mirror) = (self.students_folder().join(name), self.scratch().join(name));
            // Most words name no file, and some name one twice.
            let _ = match original.symlink_metadata() {
                Ok(file) if file.is_file() && file.len() <= MAX_SCRIPT_BYTES => {
                    fs::copy(original, mirror).map(drop)
                }
                found => found.and_then(|_| symlink(original, mirror)),
            };
        }
        for file in fs::read_dir(self.students_folder())?.take(MAX_FILES).flatten() {
            let _ = symlink(file.path(), self.scratch().join(file.file_name()));
        }
        Ok(())
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Why a program cannot be executed, if that is its own fault.
fn cause_of(error: &io::Error) -> Option<&'static str> {
    Some(match error.raw_os_error()? {
        libc::ENOENT | libc::ENOTDIR => {
            "It has not been built, or it is a script whose first line names a missing interpreter \
             or ends in CRLF."
        }
        libc::EACCES => "It is not a program, or it lacks its run bit (chmod +x).",
        libc::ENOEXEC => "It was built for another machine, or it is a script with no #! line.",
        _ => return None,
    })
}

/// A running copy of the student's program.
pub struct Program(Terminal, Sandbox);

impl Deref for Program {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.0
    }
}

impl Program {
    /// Waits until it has read its keys and fallen asleep, or has ended. False if it never does.
    pub fn settle(&self) -> bool {
        waiting::until(|| !self.has_unread_keys() || self.status().is_some())
    }

    /// The signal with which it crashed. A shell reports one as a status above 128.
    pub fn crash(&self) -> Option<Signal> {
        use Signal::*;
        let status = self.status()?;
        let signal = Signal::try_from(status.signal().or(status.code().map(|it| it - 128))?).ok();
        signal.filter(|it| [SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP].contains(it))
    }

    /// How it ended, as in "crashed with SIGSEGV".
    pub fn ending(&self) -> Option<String> {
        let status = self.status()?;
        Some(match (self.crash(), status.code()) {
            (Some(signal), _) => format!("crashed with {signal}"),
            (None, Some(code)) => format!("exited with status {code}"),
            (None, None) => format!("was ended by {status}"),
        })
    }

    /// Adds how the program ended, if it has, and the end of its standard error.
    pub fn explain(&self, mut failure: Failure) -> Failure {
        if let Some(ending) = self.ending() {
            failure.happened += &format!(" The program {ending}.");
        }
        let errors = self.stderr();
        let lines = Vec::from_iter(errors.trim().lines());
        let tail = lines[lines.len().saturating_sub(STDERR_LINES)..].join("\n");
        if tail.is_empty() {
            return failure;
        }
        // Students print "shared memory" for many reasons, and none is a lack of memory.
        if let Some(hint) = self.1.hint(None, &tail.to_lowercase().replace("shared memory", "")) {
            failure.cause = format!("{} {hint}", failure.cause).trim().into();
        }
        failure.showing("The end of its standard error", tail)
    }
}
