//! A player's loop: take in the network and the keys, draw, and sleep.

use std::{error::Error, iter, ops::ControlFlow, process::ExitCode, time::Instant};

use super::{
    controls::{self, Controls, Request},
    display::Display,
    news,
    rats_eye::RatsEye,
    roster::Roster,
    scene::{Memory, PlayerScene},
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
    memory: Memory,
    rats_eye: RatsEye,
    display: Display<PlayerScene>,
}

impl PlayerScreen {
    fn new(session: Session, terminal: &Terminal) -> Self {
        let (display, me) = (Display::new(terminal.screen()), session.world().me);
        let roster = Roster::new(display.surface().palette, Some((me.id, &me.name)));
        Self {
            session,
            me: Identity { id: me.id, name: me.name },
            controls: Controls::default(),
            memory: Memory::new(roster),
            rats_eye: RatsEye::default(),
            display,
        }
    }

    fn run(&mut self, terminal: &mut Terminal) -> Result<ExitCode, Box<dyn Error>> {
        loop {
            self.catch_up()?;
            // One time for all the keys, so that the pacer sees that they came together.
            let now = Instant::now();
            while let Some(key) = terminal.read_key() {
                if self.handle_key(now, key).is_break() {
                    return Ok(ExitCode::SUCCESS);
                }
            }
            self.apply_commands(now);
            self.draw(now);

            let timers =
                [self.controls.deadline(), self.memory.news.deadline(), self.display.deadline()];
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
        let Memory { roster, news } = &mut self.memory;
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
        if controls::is_press(key) {
            self.memory.news.close_podium(now);
        }
        match self.controls.press(now, key) {
            Some(Request::Quit) => return ControlFlow::Break(()),
            Some(Request::Say(text)) => {
                if let Err(backlog) = self.session.act(|node, now| node.say(now, text)) {
                    self.memory.news.refuse(now, &backlog.to_string());
                }
            }
            Some(Request::CallMatch) => {
                let latest = self.session.world().current_match;
                let length = latest.map_or(MatchLength::DEFAULT, |latest| latest.length);
                self.session.act(|node, now| node.call_match(now, length));
            }
            None => {}
        }
        self.apply_commands(now);
        ControlFlow::Continue(())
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
            let Self { session, controls, memory, rats_eye, display, .. } = self;
            let maze = session.maze();
            let scene = memory.player_scene(maze, &session.world(), controls, &session.notices());
            display
                .show(now, scene, |scene, surface| views::player(scene, maze, rats_eye, surface));
        }
    }

    /// The running totals, and then the latest match's standings if there has been one.
    fn standings(&mut self) -> String {
        let world = self.session.world();
        let rats: Vec<_> = iter::once(&world.me).chain(&world.others).collect();
        let mut table =
            |of_match| self.memory.scores(&rats, Some(self.me.id), of_match).standings();
        let text = match world.current_match.as_ref().filter(|it| it.phase != Phase::Countdown) {
            Some(latest) => {
                let which = if latest.phase == Phase::Over { "last match" } else { "match so far" };
                let (in_match, totals) = (table(Some(latest)), table(None));
                format!("Running totals\n{totals}\nStandings in the {which}\n{in_match}")
            }
            None => format!("Standings\n{}", table(None)),
        };
        let charset = self.display.surface().charset;
        text.lines().map(|line| charset.render(line) + "\n").collect()
    }
}
