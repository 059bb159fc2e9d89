//! Who takes part: what `--entry` says.

use super::game::Game;
use crate::{name::Name, plain_text::trim};

const MAX_ENTRIES: usize = 1000;

pub struct Entry {
    pub name: Name,
    pub bot: Bot,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Bot {
    /// One of [`Game::built_in_bots`].
    BuiltIn(&'static str),
    /// For the shell.
    Command(String),
}

/// Each is `NAME=COMMAND`, `NAME=BUILT_IN` or `BUILT_IN`. The last may repeat, and is then numbered.
pub fn parse_all(texts: &[String], game: &dyn Game) -> Result<Vec<Entry>, String> {
    if !(2..=MAX_ENTRIES).contains(&texts.len()) {
        return Err(format!("a contest takes 2 to {MAX_ENTRIES} entries; try adding --entry easy"));
    }
    let built_in = |text: &str| {
        game.built_in_bots().iter().copied().find(|bot| bot.eq_ignore_ascii_case(trim(text)))
    };
    let mut entries = Vec::<Entry>::new();
    for text in texts {
        let is_taken = |name: &str| entries.iter().any(|entry| entry.name.as_str() == name);
        let (name, bot) = match (text.split_once('='), built_in(text)) {
            (Some((_, command)), _) if trim(command).is_empty() => {
                return Err(format!("--entry {text}: the command is missing"));
            }
            (Some((name, command)), _) => {
                let bot =
                    built_in(command).map_or_else(|| Bot::Command(command.into()), Bot::BuiltIn);
                (name.into(), bot)
            }
            (None, Some(bot)) => {
                let mut names = [bot.into()].into_iter().chain((2..).map(|n| format!("{bot}-{n}")));
                (names.find(|name| !is_taken(name)).unwrap_or_default(), Bot::BuiltIn(bot))
            }
            (None, None) => {
                let bots = game.built_in_bots().join(", ");
                return Err(format!(
                    "--entry {text}: give NAME=COMMAND, or a built-in bot: {bots}"
                ));
            }
        };
        let name: Name = name.parse().map_err(|why| format!("--entry {text}: {why}"))?;
        if is_taken(name.as_str()) {
            return Err(format!("two entries are called {name}"));
        }
        entries.push(Entry { name, bot });
    }
    Ok(entries)
}
