//! Mazewar in the arena: a game is one match.

use std::{error::Error, path::PathBuf, sync::atomic::Ordering::Relaxed, time::Duration};

use clap::Args;

use super::{
    entry::Bot,
    heat::{Game, HeatSettings, Played, Player},
    program::Cause,
};
use crate::{
    mazewar::simulated::{Entrant, MatchLength, Maze, Simulation},
    plain_text::trim,
};

#[derive(Debug, Args)]
pub struct MazewarArgs {
    /// Play in this maze: warren, burrow, rings, or a file
    #[arg(long, value_name = "MAZE")]
    maze: Option<PathBuf>,
    /// The length of each match: 90s, 5m...
    #[arg(long = "match", value_name = "DURATION", default_value = "2m")]
    length: MatchLength,
}

pub struct Mazewar {
    maze: Maze,
    length: MatchLength,
}

impl MazewarArgs {
    pub fn load(self) -> Result<Mazewar, Box<dyn Error>> {
        let maze = match self.maze {
            Some(path) => Maze::load(&path).map_err(|why| format!("{}: {why}", path.display()))?.0,
            None => Maze::built_in(),
        };
        Ok(Mazewar { maze, length: self.length })
    }
}

impl Game for Mazewar {
    fn seats(&self) -> usize {
        Simulation::seats(&self.maze)
    }

    fn play(&self, players: &mut [Player], settings: HeatSettings) -> Result<Played, String> {
        let entrant = |Player { name, bot }: &Player| {
            let robot = if let Bot::BuiltIn(strength) = bot { Some(*strength) } else { None };
            Entrant { name: name.clone(), robot }
        };
        let entrants = players.iter().map(entrant).collect();
        let mut simulation = Simulation::new(&self.maze, self.length, entrants, settings.seed);
        if settings.log_bytes.is_some() {
            simulation.record();
        }
        while !settings.is_stopped.load(Relaxed) && simulation.advance() {
            for (seat, line) in simulation.questions() {
                let Some(program) = players[seat].bot.program() else { continue };
                program.tell(line);
                let answer = program.ask(|line| !trim(line).is_empty());
                match answer.map(|line| simulation.answer(seat, &line)) {
                    Some(Ok(_)) => continue,
                    // The protocol has no line to say so in, and the program would wait for ever.
                    Some(Err(why)) => program.give_up(Cause::BadCommand(why.to_string())),
                    None => {}
                }
                simulation.remove(seat);
            }
        }
        for (seat, last_line) in simulation.questions() {
            if let Some(program) = players[seat].bot.program() {
                program.tell(last_line);
            }
        }
        let time = Duration::from_secs(self.length.seconds().into());
        Ok(Played { scores: simulation.scores(), time, recording: simulation.into_recording() })
    }
}
