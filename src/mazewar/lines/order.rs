//! What a program's line asks for, and how long that takes. It is the same live and in the arena.

use std::time::Duration;

use crate::{
    io::split_command,
    mazewar::{
        rules::Command,
        view::{ChatTextError, Request, World},
    },
};

/// How long `wait` lasts.
pub const WAIT_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    Request(Request),
    Match,
    Wait,
    Quit,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadOrder {
    #[error(
        "unknown command {0:?}: use forward, back, left, right, about, fire, wait, match, say TEXT \
         or quit"
    )]
    Unknown(String),
    #[error(transparent)]
    Chat(#[from] ChatTextError),
}

impl Order {
    /// A blank line holds none.
    pub fn parse(line: &str) -> Result<Option<Self>, BadOrder> {
        let (word, rest) = split_command(line);
        let command = |command| Self::Request(Request::Command(command));
        Ok(Some(match (word.as_str(), rest) {
            ("", _) => return Ok(None),
            ("forward", "") => command(Command::Forward),
            ("back", "") => command(Command::Back),
            ("left", "") => command(Command::Left),
            ("right", "") => command(Command::Right),
            ("about", "") => command(Command::About),
            ("fire", "") => command(Command::Fire),
            ("wait", "") => Self::Wait,
            ("match", "") => Self::Match,
            ("say", text) => Self::Request(Request::Say(text.parse()?)),
            ("quit", "") => Self::Quit,
            _ => return Err(BadOrder::Unknown(format!("{word} {rest}").trim_end().into())),
        }))
    }

    /// The time until it is carried out and answered.
    pub fn delay(&self, world: &World) -> Duration {
        match self {
            Self::Wait => WAIT_TIME,
            Self::Request(Request::Command(command)) if command.is_step() => world.step_delay,
            _ => Duration::ZERO,
        }
    }
}
