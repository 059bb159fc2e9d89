//! A live game on a terminal, for a player or a watcher.
//!
//! A plain game has libmap's look and its dialogs ([`Plain`]). A game with rounds has a look of its
//! own ([`Rounds`]).

use std::{mem, rc::Rc};

use super::{GAME_OVER, Theme, plain::Plain, rounds::Rounds};
use crate::{
    game::{
        drivers::live::{
            Client,
            entry::{self, Arrival, JoinRequest},
        },
        options::{GameChoice, JoinOptions},
        rules::Kind,
        shared::SharedGame,
        warn_of_map,
    },
    recording::Recorder,
    run::{Application, Context, Outcome, Step, on_terminal},
    term::{Screen, Terminal},
    ui::{Key, Surface},
};

/// For a player, or a watcher whom the players know of.
pub fn join(options: &JoinOptions, recorder: Option<Recorder>) -> Outcome {
    // Whatever can fail on its own does so before the others see us arrive.
    let request = JoinRequest::new(options, recorder)?;
    let terminal = Terminal::open()?;
    show(request.join(Kind::Human)?, terminal)
}

pub fn spectate(choice: &GameChoice, recorder: Option<Recorder>) -> Outcome {
    // That no game is running can be said without a terminal.
    let (mut arrival, terminal) = (entry::spectate(choice)?, Terminal::open()?);
    if let Some(recorder) = recorder {
        arrival.client.record(recorder);
    }
    show(arrival, terminal)
}

fn show(Arrival { client, warnings, notes }: Arrival, terminal: Terminal) -> Outcome {
    let game = &*Rc::clone(client.game());
    let (has_seat, is_spectator) = (client.me().is_some(), !client.is_member());
    let mut map_screen = (!game.settings().format.has_rounds()).then(|| terminal.screen());
    // A plain game's watchers need a feed for their chat, which libmap's screen lacks.
    let mut look: Box<dyn Application<Client>> =
        match map_screen.take_if(|_| has_seat || is_spectator) {
            Some(screen) => Box::new(Plain::new(screen, game, client.me())),
            None => Box::new(Rounds::new(Theme::of(terminal.surface()), &client.snapshot())),
        };
    for note in notes {
        look.note(note);
    }
    let outcome = on_terminal(
        terminal,
        client,
        LiveScreen { look, game, map_screen, has_seat, is_spectator },
    );
    // Printed any sooner, these would be hidden by the game.
    warn_of_map(&warnings);
    outcome
}

struct LiveScreen<'game> {
    look: Box<dyn Application<Client> + 'game>,
    game: &'game SharedGame,
    /// For the `Map` that a plain game's watcher gets with a seat.
    map_screen: Option<Screen>,
    has_seat: bool,
    /// A player who has left sees the game go on too, but has notices to read before it ends.
    is_spectator: bool,
}

impl Application<Client> for LiveScreen<'_> {
    fn press(&mut self, client: &mut Client, key: Key, cx: &mut Context) -> Step {
        self.look.press(client, key, cx)
    }

    fn update(&mut self, client: &mut Client, cx: &mut Context) -> Step {
        if self.is_spectator && client.is_over() {
            cx.quit();
            return Ok(());
        }
        let had_seat = mem::replace(&mut self.has_seat, client.me().is_some());
        if self.has_seat && !had_seat {
            cx.ring_bell();
            if let Some(screen) = self.map_screen.take() {
                self.look = Box::new(Plain::new(screen, self.game, client.me()));
            }
        }
        self.look.update(client, cx)?;
        cx.wake_at(client.command_deadline());
        Ok(())
    }

    fn draw(&mut self, client: &Client, surface: &mut Surface) {
        self.look.draw(client, surface);
    }

    fn note(&mut self, text: String) {
        self.look.note(text);
    }

    fn parting_words(&mut self, client: &mut Client) -> String {
        if self.is_spectator && client.is_over() {
            GAME_OVER.into()
        } else {
            self.look.parting_words(client)
        }
    }
}
