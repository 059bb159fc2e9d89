//! Connects the screen of a game with rounds, and the steering, to the live game.

use std::{
    ops::ControlFlow,
    time::{Duration, Instant},
};

use super::{Client, FrontEnd, Step};
use crate::{
    game::{
        rules::{Command, Event, Phase, Reply, Snapshot},
        screen::{self, Request, Theme, Viewer, messages, steering::Steering},
        shared::PlayError,
    },
    term::{Key, Screen},
    ui::Compositor,
};

pub struct Rounds {
    viewer: Viewer,
    steering: Steering,
    compositor: Compositor,
    screen: Screen,
    /// `None` once a key or an event may have changed more than the board.
    drawn: Option<Drawn>,
}

/// The last frame that was drawn whole. While players only move, only its board is drawn again.
struct Drawn {
    /// They come and go with no event.
    watchers: usize,
    /// When time alone changes it.
    until: Option<Instant>,
}

impl Rounds {
    pub fn new(screen: Screen) -> Self {
        let viewer = Viewer::new(Theme::new(screen.colours(), screen.charset()));
        let (steering, compositor) = Default::default();
        Self { viewer, steering, compositor, screen, drawn: None }
    }

    fn take_events(&mut self, client: &mut Client) {
        while let Some(event) = client.next_event() {
            if matches!(event, Event::Reply(Reply::Moved(_))) {
                continue;
            }
            self.drawn = None;
            let snapshot = client.snapshot();
            // A run does not go on into the next round, or while its player is not there to steer.
            let is_absent = snapshot.my_piece().is_none_or(|me| me.is_away);
            if is_absent || matches!(event, Event::NewRound { .. }) {
                self.steering = Steering::default();
            }
            if ends_a_lonely_wait(&event, &snapshot) {
                self.screen.ring_bell();
            }
            self.viewer.news.report(&event, &snapshot, Instant::now());
        }
    }

    /// Returns when time alone will next change the screen.
    fn draw(&mut self, client: &Client) -> Option<Instant> {
        // The clock is read after the snapshot's, so that no deadline comes early.
        let (snapshot, room, now) = (client.snapshot(), self.screen.size(), Instant::now());
        self.viewer.banner = client.waiting_for().map(messages::stall);
        let until = self.viewer.advance(&snapshot, room, now);
        let is_current = |drawn: &Drawn| {
            drawn.until.is_none_or(|until| now < until) && drawn.watchers == snapshot.watchers.len()
        };
        if self.viewer.banner.is_none() && self.drawn.as_ref().is_some_and(is_current) {
            self.compositor.show_lowest(screen::draw_board(&snapshot, &self.viewer, room));
        } else {
            self.compositor.show(&self.screen, screen::draw(&snapshot, &self.viewer, room));
            // Otherwise the text changes with no event: a carrier's time, or who is ready.
            let is_steady = snapshot.phase == Phase::Playing
                && !snapshot.am_i_carrying()
                && self.viewer.banner.is_none();
            self.drawn = is_steady.then_some(Drawn { until, watchers: snapshot.watchers.len() });
        }
        until
    }
}

impl FrontEnd for Rounds {
    fn update(&mut self, client: &mut Client) -> Result<Option<Instant>, PlayError> {
        self.take_events(client);
        // A move is chosen only when it can be made at once, so that the latest key counts.
        if self.steering.is_active()
            && client.next_move_in() == Some(Duration::ZERO)
            && let Some(dir) = self.steering.next_move(&client.snapshot())
        {
            client.queue(Command::Move(dir));
        }
        client.play_queued()?;
        self.take_events(client);
        while let Some(message) = client.take_message()? {
            self.drawn = None;
            self.viewer.news.message_received(&message, &client.snapshot(), Instant::now());
        }

        let next_change = self.draw(client);
        let next_move = self.steering.is_active().then(|| client.next_move_in()).flatten();
        Ok(next_move.map(|wait| Instant::now() + wait).into_iter().chain(next_change).min())
    }

    fn press(&mut self, client: &mut Client, key: Key) -> Step {
        if key == Key::Resize {
            self.compositor.clear();
        }
        let (snapshot, had_help) = (client.snapshot(), self.viewer.is_help_open);
        let request = self.viewer.press(key, &snapshot, Instant::now());
        if had_help || !matches!(request, Some(Request::Steer(_))) {
            self.drawn = None;
        }
        match (request, snapshot.phase) {
            (Some(Request::Steer(steer)), Phase::Playing) => self.steering.press(steer),
            (Some(Request::Steer(steer)), Phase::Countdown) => self.steering.press_early(steer),
            (Some(Request::Steer(_)) | None, _) => {}
            (Some(Request::Play(command)), _) => client.queue(command),
            // A last message may still be waiting to be sent.
            (Some(Request::Quit), _) => return client.play_queued().map(ControlFlow::Break),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn note(&mut self, text: String) {
        self.viewer.news.note(&text, Instant::now());
        self.drawn = None;
    }

    fn parting_text(&self, client: &Client) -> String {
        let snapshot = client.snapshot();
        let has_scores = snapshot.format().has_rounds();
        if has_scores { screen::parting_text(&snapshot, &self.viewer) } else { String::new() }
    }
}

/// Whether a second person has come while we were waiting, and so may be looking elsewhere.
fn ends_a_lonely_wait(event: &Event, snapshot: &Snapshot) -> bool {
    let has_come = match event {
        Event::Joined { who, is_bot, .. } => !is_bot && Some(who.seat) != snapshot.me,
        _ => matches!(event, Event::Arrived { .. }),
    };
    let people = snapshot.players.iter().filter(|player| !player.kind.is_bot()).count();
    let is_waiting =
        snapshot.me.is_none() || matches!(snapshot.phase, Phase::Gathering | Phase::Podium(_));
    has_come && people + snapshot.watchers.len() == 2 && snapshot.am_i_listed() && is_waiting
}
