//! Who takes part.

use std::path::Path;

use clap::ValueEnum;

use crate::{
    class::Submission,
    confinement::{ProgramFiles, SandboxFactory},
    plain_text::trim,
    strength::Strength,
};

pub const MAX_ENTRIES: usize = 1000;
/// As for a student's folder.
const MAX_NAME_BYTES: usize = 255;

/// As it is given, its program is a command. It gets its sandbox once its rivals are known.
pub struct Entry<Program = Submission> {
    /// Whole, although a game shows only its start.
    pub name: String,
    pub bot: Bot<Program>,
}

pub enum Bot<Program> {
    BuiltIn(Strength),
    Program(Program),
}

impl<Program> Bot<Program> {
    pub fn is_program(&self) -> bool {
        matches!(self, Self::Program(_))
    }

    pub fn program(&mut self) -> Option<&mut Program> {
        if let Self::Program(program) = self { Some(program) } else { None }
    }
}

impl Entry<String> {
    pub fn files(&self, folder: &Path) -> ProgramFiles {
        match &self.bot {
            Bot::BuiltIn(_) => ProgramFiles::default(),
            Bot::Program(command) => ProgramFiles::named_by(command, folder),
        }
    }

    pub fn confine(self, folder: &Path, sandboxes: &SandboxFactory) -> Entry {
        let bot = match self.bot {
            Bot::BuiltIn(strength) => Bot::BuiltIn(strength),
            Bot::Program(command) => {
                let sandbox = sandboxes.sandbox(&ProgramFiles::named_by(&command, folder));
                Bot::Program(Submission { folder: folder.into(), command, sandbox })
            }
        };
        Entry { name: self.name, bot }
    }
}

/// Each is `NAME=COMMAND`, `NAME=BUILT_IN` or `BUILT_IN`. The last may repeat, and is then numbered.
pub fn parse_all(texts: &[String]) -> Result<Vec<Entry<String>>, String> {
    let built_in = |text: &str| Strength::from_str(trim(text), true).ok();
    let mut entries = Vec::<Entry<_>>::new();
    for text in texts {
        let refuse = |why: &str| Err(format!("--entry {text}: {why}"));
        entries.push(match (text.split_once('='), built_in(text)) {
            (Some((_, command)), _) if trim(command).is_empty() => {
                return refuse("the command is missing");
            }
            (Some((name, _)), _) if !(1..=MAX_NAME_BYTES).contains(&trim(name).len()) => {
                return refuse(&format!("a name takes 1 to {MAX_NAME_BYTES} bytes"));
            }
            (Some((name, command)), _) => {
                let bot = built_in(command).map_or(Bot::Program(command.into()), Bot::BuiltIn);
                Entry { name: trim(name).into(), bot }
            }
            (None, Some(bot)) => {
                let mut names =
                    [bot.to_string()].into_iter().chain((2..).map(|n| format!("{bot}-{n}")));
                let is_free = |name: &String| entries.iter().all(|it| it.name != *name);
                Entry { name: names.find(is_free).unwrap_or_default(), bot: Bot::BuiltIn(bot) }
            }
            (None, None) => {
                let bots = Strength::NAMES.join(", ");
                return refuse(&format!("give NAME=COMMAND, or a built-in bot: {bots}"));
            }
        });
    }
    Ok(entries)
}
