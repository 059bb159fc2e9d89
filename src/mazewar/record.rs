//! `--record`: keeps the lines that a spectator would print, whatever drives the game.

use super::{
    headless::{SpectatorLine, Transcript},
    maze::Maze,
    world::{Event, Moment},
};
use crate::recording::Recorder;

pub struct GameRecorder {
    pub file: Recorder,
    transcript: Transcript,
    /// How many matches have started. A replay jumps from one to the next.
    matches: u64,
}

impl GameRecorder {
    pub fn new(file: Recorder) -> Self {
        Self { file, transcript: Transcript::default(), matches: 0 }
    }

    pub fn record(&mut self, maze: &Maze, moment: &Moment) {
        self.matches += u64::from(moment.events.contains(&Event::MatchStarted));
        let line = self.transcript.next_line(maze, moment);
        let snapshot = || SpectatorLine::new(&moment.overview, &[]).to_json();
        self.file.record(moment.time, self.matches, line, snapshot);
    }
}
