//! Plays one game: starts its programs, seats them, and ends them.

use std::sync::atomic::Ordering::Relaxed;

use super::{
    entry::{Bot, Entry},
    game::{Game, Mover, Played, Player, Terms},
    program::{Cause, Conduct, Handling, Process, Program},
};

/// Every program is started afresh, so that no game depends on which came before it. The game is
/// recorded if logs are kept.
pub fn play(
    game: &dyn Game,
    entries: &[&Entry],
    seed: u64,
    handling: Handling,
) -> Result<(Played, Vec<Conduct>), String> {
    let start = |entry: &&Entry| match &entry.bot {
        Bot::BuiltIn(_) => Ok(None),
        Bot::Program((submission, sandbox)) => Process::start(submission, sandbox)
            .map(Some)
            .map_err(|why| format!("cannot start {}: {why}", entry.name)),
    };
    let processes = entries.iter().map(start).collect::<Result<Vec<_>, _>>()?;
    let mut players = Vec::new();
    for (entry, process) in entries.iter().zip(&processes) {
        let mover = match (&entry.bot, process) {
            (Bot::Program((_, sandbox)), Some(process)) => {
                let program = Program::new(&entry.name, sandbox, process, &processes, handling);
                Mover::Program(Box::new(program.map_err(|why| why.to_string())?))
            }
            (Bot::BuiltIn(bot), _) => Mover::BuiltIn(bot),
            (Bot::Program(_), None) => unreachable!("every program has been started"),
        };
        players.push(Player { name: entry.name_in_game(), mover });
    }

    let is_stopped = handling.is_stopped;
    let terms = Terms { seed, is_recorded: handling.log_bytes.is_some(), is_stopped };
    let played = game.play(&mut players, terms)?;
    if is_stopped.load(Relaxed) {
        return Err(Cause::Stopped.to_string());
    }
    for player in &mut players {
        if let Mover::Program(program) = &mut player.mover {
            program.end_input();
        }
    }
    let finish = |player: Player| match player.mover {
        Mover::Program(program) => program.finish(),
        Mover::BuiltIn(_) => Conduct::default(),
    };
    Ok((played, players.into_iter().map(finish).collect()))
}
