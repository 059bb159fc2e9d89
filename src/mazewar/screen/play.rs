//! A player's loop: take in the network and the keys, draw, and sleep.

use std::{error::Error, iter, ops::ControlFlow, process::ExitCode, time::Instant};

use super::{
    controls::{self, Controls, Request},
    display::SceneDisplay,
    news,
    rats_eye::RatsEye,
    roster::Roster,
    scene::{PlayerScene, SceneBuilder},
    views,
};
use crate::{
    io::{self, Interest},
    mazewar::{
        host::GameFull,
        rules::{self, MatchLength, Phase},
        session::Session,
        world::Identity,
    },
    term::{Key, Terminal},
};

/// Plays until the player quits, a signal comes or the terminal closes, then prints the standings.
pub fn play(session: Session) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    terminal.enable_mouse();
    let mut screen = PlayerScreen::new(session, &terminal);
    let status = screen.run(&mut terminal)?;
    let standings = screen.standings();
    drop((screen, terminal));
    // After a hangup there is nobody to read them.
    let _ = io::print(&standings);
    Ok(status)
}

struct PlayerScreen {
    session: Session,
    me: Identity,
    controls: Controls,
    scenes: SceneBuilder,
    rats_eye: RatsEye,
    display: SceneDisplay<PlayerScene>,
    /// Until when another `m` calls a match.
    confirm_until: Option<Instant>,
}

impl PlayerScreen {
    fn new(session: Session, terminal: &Terminal) -> Self {
        let (display, me) = (SceneDisplay::new(terminal.screen()), session.world().me);
        let roster = Roster::new(display.surface().palette, Some((me.id, &me.name)));
        Self {
            session,
            me: Identity { id: me.id, name: me.name },
            controls: Controls::default(),
            scenes: SceneBuilder::new(roster),
            rats_eye: RatsEye::default(),
            display,
            confirm_until: None,
        }
    }

    fn run(&mut self, terminal: &mut Terminal) -> Result<ExitCode, Box<dyn Error>> {
        loop {
            self.catch_up()?;
            let now = Instant::now();
            while let Some(key) = terminal.read_key() {
                if self.handle_key(now, key).is_break() {
                    return Ok(ExitCode::SUCCESS);
                }
            }
            self.apply_commands(now);
            self.draw(now);

            let timers =
                [self.controls.deadline(), self.scenes.news.deadline(), self.display.deadline()];
            let deadline =
                timers.into_iter().flatten().fold(self.session.next_deadline(), Instant::min);
            let interests = self.session.fds().map(Interest::Read);
            if let Some(stop) = terminal.wait(interests, Some(deadline))?.stop {
                return Ok(stop.into());
            }
        }
    }

    fn catch_up(&mut self) -> Result<(), GameFull> {
        self.session.pump()?;
        self.record_events(Instant::now());
        Ok(())
    }

    fn record_events(&mut self, now: Instant) {
        let SceneBuilder { roster, news, .. } = &mut self.scenes;
        news.expire(now);
        for event in self.session.events() {
            if news::moves_our_rat(&event) {
                self.controls.reset();
            }
            news.record(now, event, Some(&self.me), roster);
        }
    }

    /// Breaks when the player quits.
    fn handle_key(&mut self, now: Instant, key: Key) -> ControlFlow<()> {
        self.display.handle_key(key);
        let has_podium = self.scenes.news.has_podium();
        let is_busy = self.controls.draft().is_some() || self.controls.overlay().is_some();
        if has_podium && !is_busy && controls::closes_podium(key) {
            self.scenes.news.close_podium(now);
            // These are meant for the podium, and must not also step back or fire.
            if matches!(key, Key::Escape | Key::Enter) {
                return ControlFlow::Continue(());
            }
        }
        match self.controls.press(now, key) {
            Some(Request::Quit) => return ControlFlow::Break(()),
            Some(Request::Say(text)) => {
                if let Err(backlog) = self.session.act(|node, now| node.say(now, text)) {
                    self.scenes.news.answer(now, &backlog.to_string());
                }
            }
            Some(Request::CallMatch) => self.call_match(now, has_podium),
            None => {}
        }
        self.apply_commands(now);
        ControlFlow::Continue(())
    }

    /// The key is next to those that turn and fire, and a match binds everybody. So except on the
    /// podium, it must be pressed twice.
    fn call_match(&mut self, now: Instant, has_podium: bool) {
        let latest = self.session.world().current_match;
        let length = latest.as_ref().map_or(MatchLength::DEFAULT, |latest| latest.length);
        let is_confirmed = self.confirm_until.take().is_some_and(|until| now < until);
        if latest.is_some_and(|latest| latest.phase != Phase::Over) {
            self.scenes.news.answer(now, "A match is already on");
        } else if is_confirmed || has_podium {
            self.session.act(|node, now| node.call_match(now, length));
        } else {
            self.confirm_until = Some(now + news::ANSWER_TIME);
            self.scenes.news.answer(now, &format!("m again calls a match of {length}"));
        }
    }

    /// Carries out the steps, turns and shots that are due.
    fn apply_commands(&mut self, now: Instant) {
        loop {
            let session = &self.session;
            let can_peek =
                |side| rules::peek(session.maze(), session.world().me.pose, side).is_some();
            let Some(command) = self.controls.poll(now, can_peek) else { break };
            self.session.command(command);
            self.display.hurry();
        }
        self.record_events(now);
    }

    fn draw(&mut self, now: Instant) {
        if self.display.is_due(now) {
            let Self { session, controls, scenes, rats_eye, display, .. } = self;
            let maze = session.maze();
            let scene = scenes.player_scene(maze, &session.world(), controls, &session.notices());
            display
                .show(now, scene, |scene, surface| views::player(scene, maze, rats_eye, surface));
        }
    }

    fn standings(&mut self) -> String {
        let world = self.session.world();
        let rats: Vec<_> = iter::once(&world.me).chain(&world.others).collect();
        let charset = self.display.surface().charset;
        self.scenes.parting_text(&rats, Some(self.me.id), world.current_match.as_ref(), charset)
    }
}
