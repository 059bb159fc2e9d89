//! What a player asks of the game.

use super::ChatText;
use crate::mazewar::rules::{Command, MatchTerms};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// It also brings back a rat that is away.
    Command(Command),
    /// Sends a line of chat to everybody.
    Say(ChatText),
    /// Does nothing if a match is on. A newcomer first finishes joining, to find that out.
    CallMatch(MatchTerms),
    /// Takes the rat out of the maze, or puts it back.
    SetAway(bool),
}
