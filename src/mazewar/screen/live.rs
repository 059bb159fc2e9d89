//! The screen of a game that is being played now.

use std::time::{Duration, Instant};

use super::{GameScreen, Reaction, layers::Layer};
use crate::{
    grid::Size,
    mazewar::{drivers::live::Session, rules::MatchTerms, view::Request},
    run::{self, Application, Context, Outcome, Step},
    term::Terminal,
    ui::{Key, Surface},
};

/// Plays or watches until the user quits, and then prints the standings.
///
/// `fixed_terms` are the host's for every match. With a `first_match` the player is first shown the
/// keys, and stays out of the maze until Enter calls it.
pub fn show(
    mut session: Session,
    fixed_terms: Option<MatchTerms>,
    first_match: Option<MatchTerms>,
) -> Outcome {
    let mut terminal = Terminal::open()?;
    if session.has_seat() {
        terminal.enable_mouse();
    }
    let mut screen = GameScreen::new(session.maze().clone(), terminal.surface(), fixed_terms);
    if let Some(terms) = first_match {
        screen.layers.open(Layer::Briefing(terms));
        session.request(Request::SetAway(true))?;
    }
    run::on_terminal(terminal, session, screen)
}

impl Application<Session> for GameScreen {
    fn press(&mut self, session: &mut Session, key: Key, cx: &mut Context) -> Step {
        // The key before this one may have had the rat tagged.
        Application::update(self, session, cx)?;
        match self.handle_key(cx.now, key) {
            Some(Reaction::Request(request)) => {
                if let Err(backlog) = session.request(request) {
                    self.news.answer(cx.now, &backlog.to_string());
                }
            }
            Some(Reaction::Start(terms)) => {
                session.request(Request::SetAway(false))?;
                session.request(Request::CallMatch(terms))?;
            }
            Some(Reaction::Quit) => cx.quit(),
            None => {}
        }
        Ok(())
    }

    fn update(&mut self, session: &mut Session, cx: &mut Context) -> Step {
        loop {
            let moment = session.moment();
            if self.handle_moment(cx.now, moment.view, &moment.events) {
                cx.ring_bell();
            }
            let Some(command) = self.poll_command(cx.now) else { break };
            session.request(Request::Command(command))?;
            cx.draw_now();
        }
        cx.wake_at(self.deadline());
        Ok(())
    }

    fn draw(&mut self, session: &Session, surface: &mut Surface) {
        self.draw_game(&session.notices(), surface);
    }

    /// In a crowd the game changes hundreds of times a second. A large window's frames cost more,
    /// but it too gets two for each step of a missile.
    fn frame_time(&self, window: Size) -> Duration {
        Duration::from_millis((window.area() as u64 / 100).clamp(60, 100))
    }

    fn note(&mut self, text: String) {
        self.news.announce(Instant::now(), &text);
    }

    fn parting_words(&mut self, _: &mut Session) -> String {
        self.parting_text()
    }
}
