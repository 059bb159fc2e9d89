//! A game as a spectator is told it: the lines of `--watch --headless`, and of a recording.

use std::time::Duration;

use super::Protocol;
use crate::{
    game::{
        drivers::replay::ReplayedGame,
        rules::{Event, Snapshot, Time},
    },
    recording::Recorder,
};

/// Every snapshot that it is given must be a spectator's, so that it can tell no secret.
pub struct Transcript {
    protocol: Protocol,
    began: Time,
    /// What the lines so far add up to, for a replay to jump to.
    game: ReplayedGame,
}

impl Transcript {
    pub fn new(snapshot: &Snapshot) -> Self {
        Self {
            protocol: Protocol::new(snapshot),
            began: snapshot.now,
            game: ReplayedGame::default(),
        }
    }

    /// Takes in what has happened up to the snapshot. Returns the new lines, and their time.
    pub fn update(
        &mut self,
        events: &[Event],
        snapshot: &Snapshot,
        recorder: Option<&mut Recorder>,
    ) -> (Duration, Vec<String>) {
        for event in events {
            self.protocol.handle_event(event, snapshot);
        }
        self.protocol.handle_steps(snapshot);
        // Whole milliseconds, as a recording keeps them.
        let time = Duration::from_millis((snapshot.now - self.began).as_millis() as u64);
        let mut lines = Vec::new();
        for line in self.protocol.take_lines() {
            lines.push(line.to_string());
            self.game.apply(time, line);
        }
        if let Some(recorder) = recorder {
            let game = || serde_json::to_string(&self.game).expect("a snapshot is plain data");
            recorder.record(time, self.game.wins_seen, lines.iter().cloned(), game);
        }
        (time, lines)
    }
}
