//! A human's game: one loop that waits for a key or a change, acts, and draws.

mod session;
mod status_line;

use std::{process::ExitCode, rc::Rc};

use session::Session;
pub use status_line::StatusLine;

use super::{
    Outcome,
    entry::{Admission, Entry},
    options::JoinOptions,
    rules::Kind,
    warn_of_map,
};
use crate::{io::Interest, map::Map, term::Terminal};

pub fn run(options: &JoinOptions) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let entry = Entry::new(options)?;
    let mut terminal = Terminal::open()?;
    let Admission { client, warnings, notes } = entry.join(Kind::Human)?;

    let game = Rc::clone(client.game());
    let mut map = Map::scrolling(terminal.screen(), game.cells(), client.view().size());
    map.set_status_vital(client.view().format().has_rounds());
    let outcome = play(Session::new(client, map, notes), &mut terminal);
    drop(terminal);
    // Printed any sooner, they would be hidden by the game.
    warn_of_map(&warnings);
    outcome
}

fn play(mut session: Session, terminal: &mut Terminal) -> Outcome {
    while !session.is_finished() {
        session.catch_up();
        let client = &mut session.client;
        let ready = terminal.wait(client.fd().map(Interest::Read), client.deadline())?;
        if let Some(stop) = ready.stop {
            return Ok(stop.into());
        }
        client.refresh(client.fd().is_some_and(|fd| ready.has(fd)))?;
        // Keys typed after the last notice are left for the shell.
        while !session.is_finished()
            && let Some(key) = terminal.read_key()
        {
            session.press(key);
        }
    }
    Ok(ExitCode::SUCCESS)
}
