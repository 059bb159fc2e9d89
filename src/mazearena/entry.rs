//! Who takes part.

use std::{
    io,
    path::{Path, PathBuf},
};

use super::game::Game;
use crate::{
    class::Submission,
    confinement::{ProgramFiles, Sandbox, SandboxOptions},
    name::Name,
    plain_text::{printable, trim},
};

pub const MAX_ENTRIES: usize = 1000;
/// As for a student's folder.
const MAX_NAME_BYTES: usize = 255;

/// An entry as it was given. It has no sandbox yet, since that depends on who its rivals are.
pub type Candidate = Entry<Submission>;

pub struct Entry<Program = (Submission, Sandbox)> {
    /// Whole, although a game shows only its start.
    pub name: String,
    pub bot: Bot<Program>,
}

pub enum Bot<Program> {
    /// One of [`Game::built_in_bots`].
    BuiltIn(&'static str),
    Program(Program),
}

impl<Program> Entry<Program> {
    pub fn name_in_game(&self) -> Name {
        printable(&self.name).parse().unwrap_or_else(|_| Name::numbered("bot", 0))
    }

    pub fn is_program(&self) -> bool {
        matches!(self.bot, Bot::Program(_))
    }
}

/// Each is `NAME=COMMAND`, `NAME=BUILT_IN` or `BUILT_IN`. The last may repeat, and is then numbered.
pub fn parse_all(
    texts: &[String],
    game: &dyn Game,
    folder: &Path,
) -> Result<Vec<Candidate>, String> {
    let built_in = |text: &str| {
        game.built_in_bots().iter().copied().find(|bot| bot.eq_ignore_ascii_case(trim(text)))
    };
    let program = |command: &str| {
        let files = ProgramFiles::named_by(command, folder);
        Bot::Program(Submission { folder: folder.into(), command: command.into(), files })
    };
    let mut candidates = Vec::<Candidate>::new();
    for text in texts {
        let refuse = |why: &str| Err(format!("--entry {text}: {why}"));
        let (name, bot) = match (text.split_once('='), built_in(text)) {
            (Some((_, command)), _) if trim(command).is_empty() => {
                return refuse("the command is missing");
            }
            (Some((name, _)), _) if !(1..=MAX_NAME_BYTES).contains(&trim(name).len()) => {
                return refuse(&format!("a name takes 1 to {MAX_NAME_BYTES} bytes"));
            }
            (Some((name, command)), _) => (
                trim(name).into(),
                built_in(command).map_or_else(|| program(command), Bot::BuiltIn),
            ),
            (None, Some(bot)) => {
                let mut names = [bot.into()].into_iter().chain((2..).map(|n| format!("{bot}-{n}")));
                let is_free = |name: &String| candidates.iter().all(|it| it.name != *name);
                (names.find(is_free).unwrap_or_default(), Bot::BuiltIn(bot))
            }
            (None, None) => {
                let bots = game.built_in_bots().join(", ");
                return refuse(&format!("give NAME=COMMAND, or a built-in bot: {bots}"));
            }
        };
        candidates.push(Entry { name, bot });
    }
    Ok(candidates)
}

/// Gives each program a sandbox that hides its rivals' files and the `secrets`.
pub fn confine(
    candidates: Vec<Candidate>,
    options: &SandboxOptions,
    secrets: &[PathBuf],
) -> io::Result<Vec<Entry>> {
    let files = |candidate: &Candidate| match &candidate.bot {
        Bot::Program(submission) => Some(submission.files.clone()),
        Bot::BuiltIn(_) => None,
    };
    let rivals = Vec::from_iter(candidates.iter().filter_map(files));
    let confine = |Entry { name, bot }: Candidate| {
        let bot = match bot {
            Bot::BuiltIn(bot) => Bot::BuiltIn(bot),
            Bot::Program(submission) => {
                let sandbox = Sandbox::new(options, &submission.files, &rivals, secrets)?;
                Bot::Program((submission, sandbox))
            }
        };
        Ok(Entry { name, bot })
    };
    candidates.into_iter().map(confine).collect()
}
