//! Gold Chase on a terminal: one loop that draws, waits for a key or a change, and acts.
//!
//! A plain game has libmap's look and its dialogs ([`Plain`]). A game with rounds has a look of its
//! own ([`Rounds`]). `--watch` uses the same loop.

use std::{error::Error, process::ExitCode, rc::Rc, time::Instant};

use super::{
    Client, FrontEnd,
    entry::{self, Arrival, Entry},
    plain::Plain,
    rounds::Rounds,
};
use crate::{
    game::{
        Outcome,
        options::{JoinOptions, WatchOptions},
        rules::{Kind, State},
        warn_of_map,
    },
    io::{self, Interest},
    term::Terminal,
};

pub fn play(options: &JoinOptions) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let entry = Entry::new(options)?;
    let terminal = Terminal::open()?;
    show(entry.join(Kind::Human)?, terminal)
}

pub fn watch(options: &WatchOptions) -> Outcome {
    // Bots are started only once there is a terminal to watch them on, but that no game is running
    // can be said without one.
    let terminal = options.with_bots.is_some().then(Terminal::open).transpose()?;
    show(entry::watch(options)?, terminal.map_or_else(Terminal::open, Ok)?)
}

/// Shows the game to a player or a spectator until they leave.
fn show(arrival: Arrival, mut terminal: Terminal) -> Outcome {
    let Arrival { mut client, warnings, notes } = arrival;
    let game = Rc::clone(client.game());
    let mut front_end: Box<dyn FrontEnd> = match game.settings().format.has_rounds() {
        true => Box::new(Rounds::new(terminal.screen(), &notes)),
        false => Box::new(Plain::new(terminal.screen(), &game, client.me(), notes)),
    };
    let outcome = run_loop(&mut *front_end, &mut client, &mut terminal);
    let parting_text = match outcome {
        Ok(Ending::GameOver) => "The game is over: everybody has left.\n".into(),
        Ok(Ending::Left(_)) => front_end.parting_text(&client),
        Err(_) => String::new(),
    };
    drop((client, front_end, terminal));

    // Printed any sooner, these would be hidden by the game. A closed terminal takes neither.
    let _ = io::print(&parting_text);
    warn_of_map(&warnings);
    Ok(match outcome? {
        Ending::GameOver => ExitCode::SUCCESS,
        Ending::Left(status) => status,
    })
}

enum Ending {
    /// By a key or by a signal.
    Left(ExitCode),
    /// A spectator has nobody left to watch.
    GameOver,
}

fn run_loop(
    front_end: &mut dyn FrontEnd,
    client: &mut Client,
    terminal: &mut Terminal,
) -> Result<Ending, Box<dyn Error>> {
    // A player who has left sees the game go on too, but has notices to read before it ends.
    let is_spectator = client.me().is_none();
    while !(is_spectator && client.is_over()) {
        let deadline = front_end.update(client)?.into_iter().chain(client.deadline()).min();
        let ready = terminal.wait(client.fd().map(Interest::Read), deadline)?;
        if let Some(stop) = ready.stop {
            return Ok(Ending::Left(stop.into()));
        }
        client.refresh(&ready)?;
        let now = Instant::now();
        while let Some(key) = terminal.read_key() {
            if front_end.press(client, key, now)?.is_break() {
                return Ok(Ending::Left(ExitCode::SUCCESS));
            }
        }
    }
    Ok(Ending::GameOver)
}
