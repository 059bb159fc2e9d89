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
use crate::{io::Interest, map::Map, term::Terminal};

pub fn run(cli: &Cli) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let entry = Entry::new(cli)?;
    let mut terminal = Terminal::open()?;
    let Admission { seat, warnings, mut notes } = entry.join(Kind::Human)?;

    let game = Rc::clone(seat.game());
    let wanted = cli.bots.unwrap_or(0).into();
    if opponents::start(&game, wanted, cli.pace())? < wanted {
        notes.push("too few seats for the bots");
    }
    let board = game.board();
    let mut map = Map::scrolling(terminal.screen(), board.cells(), board.size());
    map.set_status_vital(board.has_rounds());
    let outcome = play(&game, Session::new(&game, seat, map, notes), &mut terminal);
    drop(terminal);
    // Printed any sooner, they would be hidden by the game.
    warnings.iter().for_each(|warning| warn_of_map(warning));
    outcome
}

fn play(game: &Game, mut session: Session, terminal: &mut Terminal) -> Outcome {
    let mut bell = Bell::listen(game);
    while !session.is_finished() {
        session.catch_up();
        let deadline = session.deadline().into_iter().chain(bell.deadline()).min();
        let ready = terminal.wait(bell.fd().map(Interest::Read), deadline)?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        session.heed(bell.silence(bell.fd().is_some_and(|fd| ready.has(fd))))?;
        // Keys typed after the last notice are left for the shell.
        while !session.is_finished()
            && let Some(key) = terminal.read_key()
        {
            session.press(key);
        }
    }
    Ok(ExitCode::SUCCESS)
}
