//! Gold Chase on a terminal: one loop that draws, waits for a key or a change, and acts.
//!
//! A plain game has libmap's look and its dialogs ([`Plain`]). A game with rounds has a look of its
//! own ([`Rounds`]). `--watch` uses the same loop.

use std::{error::Error, mem, process::ExitCode, rc::Rc};

use super::{
    Client, FrontEnd,
    entry::{self, Arrival, Entry},
    plain::Plain,
    rounds::Rounds,
};
use crate::{
    game::{
        Outcome,
        options::{GameChoice, JoinOptions},
        rules::{Command, Kind, State},
        shared::SharedGame,
        warn_of_map,
    },
    io::{self, Interest, Presence},
    recording::Recorder,
    term::Terminal,
};

/// For a player, or a watcher whom the players know of.
pub fn join(options: &JoinOptions, recorder: Option<Recorder>) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let entry = Entry::new(options, recorder)?;
    let terminal = Terminal::open()?;
    show(entry.join(Kind::Human)?, terminal)
}

pub fn spectate(choice: &GameChoice, recorder: Option<Recorder>) -> Outcome {
    // That no game is running can be said without a terminal.
    let (mut arrival, terminal) = (entry::spectate(choice)?, Terminal::open()?);
    if let Some(recorder) = recorder {
        arrival.client.record(recorder);
    }
    show(arrival, terminal)
}

/// Shows the game until the user leaves.
fn show(arrival: Arrival, mut terminal: Terminal) -> Outcome {
    let Arrival { mut client, warnings, notes } = arrival;
    let game = Rc::clone(client.game());
    let mut front_end = open_front_end(&game, &client, &terminal);
    for note in notes {
        front_end.note(note);
    }
    let outcome = run_loop(&game, &mut front_end, &mut client, &mut terminal);
    let parting_text = match outcome {
        Ok(Ending::GameOver) => "The game is over: everybody has left.\n".into(),
        Ok(Ending::Left(_)) => front_end.parting_text(&client),
        Err(_) => String::new(),
    };
    client.leave();
    drop((front_end, terminal));

    // Printed any sooner, these would be hidden by the game. A closed terminal takes neither.
    let _ = io::print(&parting_text);
    warn_of_map(&warnings);
    Ok(match outcome? {
        Ending::GameOver => ExitCode::SUCCESS,
        Ending::Left(status) => status,
    })
}

/// A plain game's watchers need a feed for their chat, which libmap's screen lacks.
fn open_front_end<'game>(
    game: &'game SharedGame,
    client: &Client,
    terminal: &Terminal,
) -> Box<dyn FrontEnd + 'game> {
    if game.settings().format.has_rounds() || client.is_member() && client.me().is_none() {
        Box::new(Rounds::new(terminal.screen()))
    } else {
        Box::new(Plain::new(terminal.screen(), game, client.me()))
    }
}

enum Ending {
    /// By a key or by a signal.
    Left(ExitCode),
    /// A spectator has nobody left to watch.
    GameOver,
}

fn run_loop<'game>(
    game: &'game SharedGame,
    front_end: &mut Box<dyn FrontEnd + 'game>,
    client: &mut Client,
    terminal: &mut Terminal,
) -> Result<Ending, Box<dyn Error>> {
    // A player who has left sees the game go on too, but has notices to read before it ends.
    let (is_spectator, has_scores) = (!client.is_member(), game.settings().format.has_rounds());
    let mut seat = client.me();
    while !(is_spectator && client.is_over()) {
        let had_seat = mem::replace(&mut seat, client.me()).is_some();
        if seat.is_some() && !had_seat {
            terminal.screen().ring_bell();
            if !has_scores {
                *front_end = open_front_end(game, client, terminal);
            }
        }
        if let Some(why) = client.take_recording_failure() {
            front_end.note(why.to_string());
        }
        let deadline = front_end.update(client)?.into_iter().chain(client.deadline()).min();
        let ready = terminal.wait(client.fd().map(Interest::Read), deadline)?;
        match (ready.stop, ready.presence) {
            (Some(stop), _) => return Ok(Ending::Left(stop.into())),
            // There is nothing to come back to.
            (None, Some(Presence::Away)) if !has_scores => {
                return Ok(Ending::Left(ExitCode::SUCCESS));
            }
            (None, Some(presence)) => client.queue(Command::Away(presence == Presence::Away)),
            (None, None) => {}
        }
        client.refresh(&ready)?;
        while let Some(key) = terminal.read_key() {
            if front_end.press(client, key)?.is_break() {
                return Ok(Ending::Left(ExitCode::SUCCESS));
            }
        }
    }
    Ok(Ending::GameOver)
}
