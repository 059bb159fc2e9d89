//! The live driver: a game in shared memory, on the machine's clock.
//!
//! [`client`] is the one way to take part. [`terminal`], [`pipes`] and [`bot`] each hold one loop,
//! which connects it to a person, a program or the built-in bot.

pub mod bot;
mod client;
pub mod entry;
mod observer;
mod opponents;
pub mod pipes;
mod plain;
mod rounds;
pub mod terminal;

use std::{ops::ControlFlow, time::Instant};

use client::Client;

use crate::{game::shared::PlayError, term::Key};

/// What one kind of screen does with keys and with the game's events.
trait FrontEnd {
    /// Plays the queued commands, and draws. Returns when to do so again, if nothing else happens.
    fn update(&mut self, client: &mut Client) -> Result<Option<Instant>, PlayError>;

    /// Breaks when the user is done.
    fn press(&mut self, client: &mut Client, key: Key) -> Step;

    /// Shows a remark from the program itself.
    fn note(&mut self, text: String);

    /// What to leave on the restored terminal.
    fn parting_text(&self, _client: &Client) -> String {
        String::new()
    }
}

type Step = Result<ControlFlow<()>, PlayError>;
