//! Connects the screen of a game with rounds, and the steering, to the live game.

use std::time::{Duration, Instant};

use super::{Theme, Viewer, messages, scores, steering::Steering, viewer::Request};
use crate::{
    game::{
        drivers::live::Client,
        rules::{Command, Event, Phase, Reply, Snapshot},
    },
    run::{Application, Context, Step},
    ui::{Key, Surface},
};

pub struct Rounds {
    viewer: Viewer,
    steering: Steering,
    /// The game as the last update left it.
    snapshot: Option<Snapshot>,
}

impl Rounds {
    pub fn new(theme: Theme, snapshot: &Snapshot) -> Self {
        let mut viewer = Viewer::new(theme);
        viewer.news.learn_names(snapshot);
        Self { viewer, steering: Steering::default(), snapshot: None }
    }

    fn take_events(&mut self, client: &mut Client, cx: &mut Context) {
        while let Some(event) = client.next_event() {
            if matches!(event, Event::Reply(Reply::Moved(_))) {
                continue;
            }
            let snapshot = client.snapshot();
            // A run does not go on into the next round, or while its player is not there to steer.
            let is_absent = snapshot.my_piece().is_none_or(|me| me.is_away);
            if is_absent || matches!(event, Event::NewRound { .. }) {
                self.steering = Steering::default();
            }
            if ends_a_lonely_wait(&event, &snapshot) {
                cx.ring_bell();
            }
            self.viewer.news.report(&event, &snapshot, cx.now);
        }
    }
}

impl Application<Client> for Rounds {
    fn press(&mut self, client: &mut Client, key: Key, cx: &mut Context) -> Step {
        let snapshot = client.snapshot();
        match (self.viewer.press(key, &snapshot, cx.now), snapshot.phase) {
            (Some(Request::Steer(steer)), Phase::Playing) => self.steering.press(steer),
            (Some(Request::Steer(steer)), Phase::Countdown) => self.steering.press_early(steer),
            (Some(Request::Steer(_)) | None, _) => {}
            (Some(Request::Play(command)), _) => client.queue(command),
            (Some(Request::Quit), _) => {
                // A last message may still be waiting to be sent.
                client.play_queued()?;
                cx.quit();
            }
        }
        Ok(())
    }

    fn update(&mut self, client: &mut Client, cx: &mut Context) -> Step {
        self.take_events(client, cx);
        // A move is chosen only when it can be made at once, so that the latest key counts.
        if self.steering.is_active()
            && client.next_move_in() == Some(Duration::ZERO)
            && let Some(dir) = self.steering.next_move(&client.snapshot())
        {
            client.queue(Command::Move(dir));
        }
        client.play_queued()?;
        self.take_events(client, cx);
        while let Some(message) = client.take_message()? {
            self.viewer.news.message_received(&message, &client.snapshot(), cx.now);
        }
        self.viewer.banner = client.waiting_for().map(messages::stall);

        let next_move = self.steering.is_active().then(|| client.next_move_in()).flatten();
        // The clock is read after the snapshot's, so that no deadline comes early.
        let (snapshot, now) = (self.snapshot.insert(client.snapshot()), Instant::now());
        self.viewer.news.expire(now);
        cx.wake_at(self.viewer.next_change(snapshot, now));
        cx.wake_at(next_move.map(|wait| now + wait));
        Ok(())
    }

    fn draw(&mut self, _: &Client, surface: &mut Surface) {
        if let Some(snapshot) = &self.snapshot {
            self.viewer.draw(snapshot, surface.size(), surface);
        }
    }

    fn note(&mut self, text: String) {
        self.viewer.news.note(&text, Instant::now());
    }

    fn parting_words(&mut self, client: &mut Client) -> String {
        let snapshot = client.snapshot();
        if !snapshot.format().has_rounds() {
            return String::new();
        }
        format!("Gold Chase standings\n{}", scores::overall(&snapshot, &self.viewer.theme))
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
