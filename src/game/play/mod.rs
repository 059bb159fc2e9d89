//! Gold Chase on a terminal: one loop that draws, waits for a key or a change, and acts.
//!
//! A plain game has libmap's look and its dialogs ([`plain`]). A game with rounds has a look of its
//! own ([`rounds`]). Both draw through [`crate::map::Map`], and `--watch` uses the same loop.

mod help;
mod keys;
mod messages;
mod plain;
mod plain_spectator;
mod rounds;
mod status_line;

use std::{ops::ControlFlow, process::ExitCode, rc::Rc, time::Instant};

use plain::PlainPlayer;
use plain_spectator::PlainSpectator;
use rounds::Rounds;

use super::{
    Outcome,
    client::Client,
    entry::{Admission, Entry},
    options::JoinOptions,
    rules::{Kind, Player, Seat, View},
    warn_of_map,
};
use crate::{
    io::{self, Interest},
    map::Dialog,
    term::{Key, Terminal},
};

/// What one kind of screen does with keys and with the game's events.
trait FrontEnd {
    /// Takes in what has happened and draws it. Returns when to do so again, if nothing else happens.
    fn update(&mut self, client: &mut Client) -> Option<Instant>;

    /// Breaks when the user is done. Keys that arrived together come with the same `now`.
    fn press(&mut self, client: &mut Client, key: Key, now: Instant) -> ControlFlow<()>;

    /// What to leave on the restored terminal.
    fn parting_text(&self, _client: &Client) -> String {
        String::new()
    }
}

pub fn run(options: &JoinOptions) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let entry = Entry::new(options)?;
    let terminal = Terminal::open()?;
    show(entry.join(Kind::Human)?, terminal)
}

/// Shows the game to a player or a spectator until they leave.
pub fn show(admission: Admission, mut terminal: Terminal) -> Outcome {
    let Admission { mut client, warnings, notes } = admission;
    let game = Rc::clone(client.game());
    let (screen, cells, view) = (terminal.screen(), game.cells(), client.view());
    let mut front_end: Box<dyn FrontEnd> = match client.me() {
        _ if view.format().has_rounds() => Box::new(Rounds::new(screen, cells, &client, &notes)),
        Some(me) => Box::new(PlainPlayer::new(screen, cells, view, me, notes)),
        None => Box::new(PlainSpectator::new(screen, cells, view, notes)),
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
) -> Result<Ending, Box<dyn std::error::Error>> {
    // A player who has left sees the game go on too, but has notices to read before it ends.
    let is_spectator = client.me().is_none();
    while !(is_spectator && client.is_over()) {
        let deadline = front_end.update(client).into_iter().chain(client.deadline()).min();
        let ready = terminal.wait(client.fd().map(Interest::Read), deadline)?;
        if let Some(stop) = ready.stop {
            return Ok(Ending::Left(stop.into()));
        }
        client.refresh(client.fd().is_some_and(|fd| ready.has(fd)))?;
        let now = Instant::now();
        while let Some(key) = terminal.read_key() {
            if front_end.press(client, key, now).is_break() {
                return Ok(Ending::Left(ExitCode::SUCCESS));
            }
        }
    }
    Ok(Ending::GameOver)
}

/// The box that explains why nobody can move, while a stopped process holds the lock.
fn stall_banner(client: &Client) -> Option<Dialog> {
    client.waiting_for().map(|holder| Dialog::Notice {
        text: format!("Waiting for {holder}, who seems to be stopped."),
        footer: "Press Q to quit",
    })
}

/// Whom a map that scrolls keeps in view. A spectator who has not chosen follows the real gold.
fn followed(view: View, chosen: Option<Seat>) -> Option<Player> {
    let mut seats = [view.me(), chosen, view.carrier()].into_iter().flatten();
    seats.find_map(|seat| view.player(seat)).or_else(|| view.players().next())
}
