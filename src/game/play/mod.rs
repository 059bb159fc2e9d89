//! A human's game: one loop that waits for a key or the bell, acts, and draws.

mod errands;
mod session;
mod status_line;

use std::{process::ExitCode, rc::Rc};

use session::Session;
pub use status_line::StatusLine;

use super::{
    Cli, Outcome,
    entry::{Admission, Entry},
    opponents,
    shared::{Bell, Game, Kind},
    warn_of_map,
};
use crate::{
    map::Map,
    term::{Events, Screen, Watch},
};

pub fn run(cli: &Cli) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let entry = Entry::new(cli)?;
    let screen = Screen::open()?;
    let events = Events::new()?;
    let Admission { seat, warnings, mut notes } = entry.join(Kind::Human)?;

    let game = Rc::clone(seat.game());
    let wanted = cli.bots.unwrap_or(0).into();
    if opponents::start(&game, wanted, cli.pace())? < wanted {
        notes.push("too few seats for the bots");
    }
    let board = game.board();
    let mut map = Map::scrolling(screen, board.cells(), board.size());
    map.set_status_vital(board.has_rounds());
    let outcome = play(&game, Session::new(&game, seat, map, notes), &events);
    // Printed any sooner, they would be hidden by the game.
    warnings.iter().for_each(|warning| warn_of_map(warning));
    outcome
}

fn play(game: &Game, mut session: Session, events: &Events) -> Outcome {
    let mut bell = Bell::listen(game);
    while !session.is_finished() {
        session.catch_up();
        let deadline = session.deadline().into_iter().chain(bell.deadline()).min();
        let screen = Some(session.screen());
        let ready = events.wait(Watch { screen, fd: bell.fd(), deadline, stdin: false })?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        session.heed(bell.silence(ready.fd))?;
        if ready.input {
            session.read_keys();
        }
    }
    Ok(ExitCode::SUCCESS)
}
