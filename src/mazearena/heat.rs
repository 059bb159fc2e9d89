//! Plays one game: starts its programs, seats them, and ends them.

use std::{
    cell::RefCell,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use super::{
    entry::{Bot, Entry},
    program::{Cause, Conduct, Program},
};
use crate::{confinement::TimeLimit, name::Name, plain_text::printable, recording::RecordError};

/// What the arena needs of a game.
pub trait Game: Sync {
    /// The most that can play at once.
    fn seats(&self) -> usize;

    /// Plays one game. The same seed and the same choices must give the same game.
    fn play(&self, players: &mut [Player], settings: HeatSettings) -> Result<Played, String>;
}

#[derive(Clone, Copy)]
pub struct HeatSettings<'contest> {
    pub seed: u64,
    /// `None` leaves the programs alone, for a debugger.
    pub time_limit: Option<TimeLimit>,
    /// A program leaves the game after this many turns, with no forfeit.
    pub max_turns: usize,
    /// The size of each program's log. If there is one, the game is recorded too.
    pub log_bytes: Option<usize>,
    /// Copies the programs' standard error to ours.
    pub shows_errors: bool,
    /// Once this is set the game should end soon, and will not be counted.
    pub is_stopped: &'contest AtomicBool,
}

pub struct Player<'heat> {
    pub name: Name,
    pub bot: Bot<Program<'heat>>,
}

pub struct Played {
    /// Each player's. The highest wins.
    pub scores: Vec<i32>,
    /// On the game's clock.
    pub time: Duration,
    /// The file for `--replay`, if that was asked for.
    pub recording: Option<Result<Vec<u8>, RecordError>>,
}

/// Every program is started afresh, so that no game depends on which came before it.
pub fn play(
    game: &dyn Game,
    entries: &[&Entry],
    settings: HeatSettings,
) -> Result<(Played, Vec<Conduct>), String> {
    let (processes, mut players) = (RefCell::default(), Vec::new());
    for Entry { name, bot } in entries {
        let bot = match bot {
            Bot::BuiltIn(strength) => Bot::BuiltIn(*strength),
            Bot::Program(submission) => {
                let program = Program::start(name, submission, &processes, settings);
                Bot::Program(program.map_err(|why| format!("cannot start {name}: {why}"))?)
            }
        };
        let name = printable(name).parse().unwrap_or_else(|_| Name::numbered("bot", 0));
        players.push(Player { name, bot });
    }
    let played = game.play(&mut players, settings)?;
    if settings.is_stopped.load(Relaxed) {
        return Err(Cause::Stopped.to_string());
    }
    players.iter_mut().filter_map(|player| player.bot.program()).for_each(Program::end_input);
    let finish = |player: Player| match player.bot {
        Bot::Program(program) => program.finish(),
        Bot::BuiltIn(_) => Conduct::default(),
    };
    Ok((played, players.into_iter().map(finish).collect()))
}
