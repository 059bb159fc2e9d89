//! Mazewar on a terminal.
//!
//! Keys and clicks pass through [`controls`] to the session. What the player should then see is a
//! [`Scene`], which the three views turn into frames of cells without touching the terminal.

mod birds_eye;
mod controls;
mod layout;
mod picture;
mod rats_eye;
mod scene;
mod status;
#[cfg(test)]
mod tests;

use std::{
    collections::VecDeque,
    error::Error,
    ops::ControlFlow,
    process::ExitCode,
    time::{Duration, Instant},
};

use self::{
    controls::{Action, Controls},
    picture::Palette,
    scene::Scene,
};
use super::{host::GameFull, rules, session::Session, world::Event};
use crate::{
    io::Interest,
    term::{Key, Screen, Terminal},
    ui::{Compositor, frame},
};

/// How long "You tagged" and "Tagged by" stay in the middle of the view.
const NEWS_TIME: Duration = Duration::from_millis(1500);
/// Two rats can tag each other at once.
const MAX_NEWS: usize = 2;
/// In a crowd the scene changes hundreds of times a second. Only a key is answered sooner.
const FRAME_TIME: Duration = Duration::from_millis(70);

/// Plays until the player quits, a signal comes or the terminal closes.
pub fn play(session: Session) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    terminal.enable_mouse();
    let screen = terminal.screen();
    let mut game = Game::new(session, &screen);
    loop {
        game.catch_up()?;
        if game.obey_player(&mut terminal).is_break() {
            return Ok(ExitCode::SUCCESS);
        }
        game.draw();
        if let Some(stop) = terminal.wait(game.interest(), Some(game.deadline()))?.stop {
            return Ok(stop.into());
        }
    }
}

struct Game<'a> {
    session: Session,
    screen: &'a Screen,
    controls: Controls,
    /// Oldest first, each with the time at which it goes.
    news: VecDeque<(Event, Instant)>,
    /// What the panels hold. Most datagrams leave it as it is.
    shown: Option<Scene>,
    panels: Compositor,
    /// Until then, only the player's own input is drawn.
    resting_until: Option<Instant>,
}

impl<'a> Game<'a> {
    fn new(session: Session, screen: &'a Screen) -> Self {
        let (controls, news, shown, panels, resting_until) = Default::default();
        Self { session, screen, controls, news, shown, panels, resting_until }
    }

    fn catch_up(&mut self) -> Result<(), GameFull> {
        self.session.pump()?;
        let now = Instant::now();
        self.news.retain(|&(_, until)| now < until);
        for event in self.session.events() {
            if matches!(event, Event::TaggedBy(_)) {
                // The rat is somewhere else now, and so is the corner.
                self.controls.stop_peeking();
            }
            if self.news.len() == MAX_NEWS {
                self.news.pop_front();
            }
            self.news.push_back((event, now + NEWS_TIME));
        }
        Ok(())
    }

    /// Breaks when the player quits.
    fn obey_player(&mut self, terminal: &mut Terminal) -> ControlFlow<()> {
        while let Some(key) = terminal.read_key() {
            self.resting_until = None;
            match key {
                Key::Resize => {
                    self.shown = None;
                    self.panels.clear();
                }
                _ => self.obey(key)?,
            }
        }
        ControlFlow::Continue(())
    }

    fn obey(&mut self, key: Key) -> ControlFlow<()> {
        let session = &self.session;
        let can_peek = |side| rules::peek(session.maze(), session.world().me.pose, side).is_some();
        match self.controls.handle(key, can_peek) {
            Some(Action::Quit) => return ControlFlow::Break(()),
            Some(Action::Command(command)) => self.session.command(command),
            None => {}
        }
        ControlFlow::Continue(())
    }

    fn draw(&mut self) {
        let now = Instant::now();
        self.resting_until.take_if(|until| *until <= now);
        if self.resting_until.is_some() {
            return;
        }
        let maze = self.session.maze();
        let mut scene = Scene::new(maze, &self.session.world(), self.controls.peek());
        scene.news.extend(self.news.iter().map(|(event, _)| event.clone()));
        scene.notices.extend(self.session.notices().iter().map(ToString::to_string));
        if self.shown.as_ref() == Some(&scene) {
            return;
        }
        let palette = Palette::new(self.screen.colours(), self.screen.charset());
        let views: Vec<_> = scene.views(maze, self.screen.size(), palette).collect();
        self.panels.show(self.screen, views.iter().map(|(area, frame)| (*area, frame)));
        self.shown = Some(scene);
        self.resting_until = Some(now + FRAME_TIME);
    }

    fn interest(&self) -> impl Iterator<Item = Interest<'_>> {
        self.session.fds().map(Interest::Read)
    }

    fn deadline(&self) -> Instant {
        let timers = self.news.iter().map(|&(_, until)| until).chain(self.resting_until);
        timers.fold(self.session.next_deadline(), Instant::min)
    }
}
