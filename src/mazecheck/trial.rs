//! One attempt at one check, in a process of its own: it starts the student's programs, and keeps
//! the notes from which the report is written.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet},
    error::Error,
    fmt::Display,
    fs,
    io::{self, ErrorKind},
    ops::Deref,
    os::unix::{fs::symlink, process::ExitStatusExt},
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    thread,
    time::Duration,
};

use nix::sys::{
    prctl,
    signal::{Signal, killpg},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    Game, Subject,
    check::{Failure, Outcome, Unmet},
    redirect::Redirection,
    terminal::Terminal,
    waiting,
};
use crate::{
    class::log::last_lines,
    confinement::{Launcher, Namespaces, Sandbox, intercept},
};

/// Room for the course's own map, which some programs insist on, with any notice below our maps.
const ROWS: u16 = 40;
const COLUMNS: u16 = 120;
const STDERR_LINES: usize = 8;
const MAX_SCRIPT_BYTES: u64 = 64 << 10;
/// Of a larger folder, such as /tmp, only so many files are offered to the program.
pub const MAX_FILES: usize = 2000;

/// The runner writes it to the process's standard input.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub subject: Subject,
    pub number: String,
    /// How often this check has asked to run again.
    pub attempt: usize,
    /// The programs' working folder, which the process makes.
    pub scratch: PathBuf,
    /// `None` in private namespaces.
    pub redirection: Option<Redirection>,
    pub notes: RefCell<Notes>,
    #[serde(skip)]
    pub launcher: OnceCell<io::Result<Launcher>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Notes {
    pub steps: Vec<String>,
    pub advice: BTreeSet<String>,
    pub facts: BTreeMap<String, Value>,
}

/// The whole life of the process: a [`Trial`] comes in, and its outcome and [`Notes`] go out.
pub fn serve() -> Result<ExitCode, Box<dyn Error>> {
    let trial: Trial = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let check = trial.subject.game.checks().iter().find(|it| it.number == trial.number);
    let check = check.ok_or("there is no such check")?;
    // A daemon then stays our descendant, so that we can wait for it to fall asleep.
    prctl::set_child_subreaper(true)?;
    let outcome = trial.mirror_folder().map_err(Unmet::from).and_then(|()| (check.run)(&trial));
    let outcome = outcome.map_err(|unmet| match &unmet {
        Unmet::Failed(failure) => excuse(failure).unwrap_or(unmet),
        _ => unmet,
    });
    crate::io::print(&serde_json::to_string(&(outcome, &trial.notes))?)?;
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
        Some(Unmet::Again)
    } else {
        intercept::obstacle().map(Unmet::NotJudged)
    }
}

impl Trial {
    /// Adds a sentence to what was done, which a failure shows.
    pub fn step(&self, sentence: impl Display) {
        self.notes.borrow_mut().steps.push(sentence.to_string());
    }

    /// Advice is shown whatever the verdict, and never fails a check.
    pub fn advise(&self, sentence: impl Display) {
        self.notes.borrow_mut().advice.insert(sentence.to_string());
    }

    /// Keeps a fact for this check's next attempt and, if it passes, for those that rest on it.
    pub fn remember(&self, key: &str, value: impl Serialize) {
        self.notes.borrow_mut().facts.insert(key.into(), json!(value));
    }

    /// The default stands for a fact that has not been kept.
    pub fn recall<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        self.notes
            .borrow()
            .facts
            .get(key)
            .and_then(|it| T::deserialize(it).ok())
            .unwrap_or_default()
    }

    /// Whether the network, the message queues and the process table are this check's alone.
    pub fn is_isolated(&self) -> bool {
        self.redirection.is_none()
    }

    /// Where the files are that the programs take to be in /dev/shm.
    pub fn shm_folder(&self) -> &Path {
        self.redirection.as_ref().map_or("/dev/shm".as_ref(), |it| &it.folder)
    }

    /// Starts a command in the sandbox, on a terminal of its own.
    pub fn start(&self, words: &[String]) -> Outcome<Program> {
        let launcher = self.launcher.get_or_init(|| self.make_launcher());
        let launcher = launcher.as_ref().map_err(|why| io::Error::other(why.to_string()))?;
        let (name, arguments) = words.split_first().ok_or(io::Error::other("no command"))?;
        // A path that leaves the folder is not mirrored.
        let resolve = |word: &String| match word.starts_with("../") {
            true => self.subject.folder.join(word),
            false => word.into(),
        };
        let mut command = Command::new(resolve(name));
        command.args(arguments.iter().map(resolve)).current_dir(&self.scratch);
        let mut refusal = None;
        let spawn = |command| launcher.spawn(command).inspect_err(|it| refusal = cause_of(it));
        match (Terminal::start(command, ROWS, COLUMNS, spawn), refusal) {
            (Ok(terminal), _) => Ok(Program(terminal, self.subject.sandbox.clone())),
            (Err(why), None) => Err(why.into()),
            (Err(why), Some(cause)) => {
                let happened = format!("{name} cannot be run: {why}.");
                Err(Failure::new("The program starts.", happened, cause).into())
            }
        }
    }

    fn make_launcher(&self) -> io::Result<Launcher> {
        let Self { subject, scratch, redirection, .. } = self;
        let launcher = |folder: &Path| {
            subject.sandbox.clone().writing_in(folder).launcher(scratch, redirection.is_none())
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
        fs::create_dir(&self.scratch)?;
        let named = self.subject.words.iter().map(|word| word.trim_start_matches("./"));
        for name in named.filter_map(|word| word.split('/').next()) {
            let (original, mirror) = (self.subject.folder.join(name), self.scratch.join(name));
            // Most words name no file, and some name one twice.
            let _ = match original.symlink_metadata() {
                Ok(file) if file.is_file() && file.len() <= MAX_SCRIPT_BYTES => {
                    fs::copy(original, mirror).map(drop)
                }
                found => found.and_then(|_| symlink(original, mirror)),
            };
        }
        for file in fs::read_dir(&self.subject.folder)?.take(MAX_FILES).flatten() {
            let _ = symlink(file.path(), self.scratch.join(file.file_name()));
        }
        Ok(())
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

    /// Also reaches the game that a script has started.
    pub fn signal_group(&self, signal: Signal) {
        if self.status().is_none() {
            let _ = killpg(self.pid(), signal);
        }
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
        let tail = last_lines(&self.stderr(), STDERR_LINES).join("\n");
        if tail.is_empty() {
            return failure;
        }
        if let Some(hint) = self.1.hint(None, &tail) {
            failure.cause = format!("{} {hint}", failure.cause).trim().into();
        }
        failure.showing("The end of its standard error", tail)
    }
}
