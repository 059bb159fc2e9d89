//! Connects the screen of a game with rounds to the live game.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use super::{Client, FrontEnd, Step};
use crate::{
    game::{
        rules::{Command, Phase},
        screen::{self, Request, Theme, Viewer, messages},
        shared::PlayError,
    },
    grid::Dir,
    term::{Key, Screen},
    ui::{Compositor, KeyPacer},
};

/// Presses of one key wait for the top speed. Any more than these would run on after it is let go.
const MAX_STEPS_AHEAD: usize = 3;

pub struct Rounds {
    viewer: Viewer,
    moves: KeyPacer<Dir>,
    compositor: Compositor,
    screen: Screen,
}

impl Rounds {
    pub fn new(screen: Screen, notes: &[String]) -> Self {
        let mut viewer = Viewer::new(Theme::new(screen.colours(), screen.charset()));
        for note in notes {
            viewer.news.note(note, Instant::now());
        }
        let moves = KeyPacer::with_max_alike(MAX_STEPS_AHEAD);
        Self { viewer, moves, compositor: Compositor::default(), screen }
    }
}

impl FrontEnd for Rounds {
    fn update(&mut self, client: &mut Client) -> Result<Option<Instant>, PlayError> {
        if client.snapshot().phase != Phase::Playing {
            self.moves.clear();
        } else if client.next_move_in() == Some(Duration::ZERO)
            && let Some(dir) = self.moves.poll(Instant::now())
        {
            client.queue(Command::Move(dir));
        }
        client.play_queued()?;
        while let Some(event) = client.next_event() {
            self.viewer.news.report(&event, &client.snapshot(), Instant::now());
        }
        while let Some(message) = client.take_message()? {
            self.viewer.news.message_received(&message, &client.snapshot(), Instant::now());
        }

        // The clock is read after the snapshot's, so that no deadline comes early.
        let (snapshot, room, now) = (client.snapshot(), self.screen.size(), Instant::now());
        self.viewer.banner = client.waiting_for().map(messages::stall);
        let next_change = self.viewer.advance(&snapshot, room, now);
        self.compositor.show(&self.screen, screen::draw(&snapshot, &self.viewer, room));
        let next_move = self.moves.deadline().zip(client.next_move_in());
        Ok(next_move.map(|(due, wait)| due.max(now + wait)).into_iter().chain(next_change).min())
    }

    fn press(&mut self, client: &mut Client, key: Key, now: Instant) -> Step {
        if key == Key::Resize {
            self.compositor.clear();
        }
        match self.viewer.press(key, &client.snapshot(), now) {
            Some(Request::Move(dir)) => self.moves.press(now, dir, Duration::ZERO),
            Some(Request::Play(command)) => client.queue(command),
            // A last message may still be waiting to be sent.
            Some(Request::Quit) => return client.play_queued().map(ControlFlow::Break),
            None => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn parting_text(&self, client: &Client) -> String {
        screen::parting_text(&client.snapshot(), &self.viewer)
    }
}
