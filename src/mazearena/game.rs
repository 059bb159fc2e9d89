//! What the arena needs of a game.

use std::{sync::atomic::AtomicBool, time::Duration};

use super::program::Program;
use crate::{name::Name, recording::RecordError};

pub trait Game: Sync {
    /// The most that can play at once.
    fn seats(&self) -> usize;

    fn built_in_bots(&self) -> &'static [&'static str];

    /// Plays one game. The same seed and the same choices must give the same game.
    fn play(&self, players: &mut [Player], terms: Terms) -> Result<Played, String>;
}

#[derive(Clone, Copy)]
pub struct Terms<'contest> {
    pub seed: u64,
    pub is_recorded: bool,
    /// Once this is set the game should end soon, and will not be counted.
    pub is_stopped: &'contest AtomicBool,
}

pub struct Played {
    /// Each player's. The highest wins.
    pub scores: Vec<i32>,
    /// On the game's clock.
    pub time: Duration,
    /// The file for `--replay`, if that was asked for.
    pub recording: Option<Result<Vec<u8>, RecordError>>,
}

pub struct Player<'contest> {
    pub name: Name,
    pub mover: Mover<'contest>,
}

pub enum Mover<'contest> {
    BuiltIn(&'static str),
    Program(Box<Program<'contest>>),
}
