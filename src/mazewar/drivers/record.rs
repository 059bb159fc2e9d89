//! `--record`: keeps the lines that a spectator would print, whatever drives the game.

use crate::{
    mazewar::{
        lines::{ChangedLines, Line},
        rules::Maze,
        view::{Event, Moment},
    },
    recording::Recorder,
};

pub struct GameRecorder {
    pub file: Recorder,
    lines: ChangedLines,
    /// How often a match has started or ended. A replay jumps from one such moment to the next.
    rounds: u64,
}

impl GameRecorder {
    pub fn new(file: Recorder) -> Self {
        Self { file, lines: ChangedLines::default(), rounds: 0 }
    }

    pub fn record(&mut self, maze: &Maze, moment: &Moment) {
        let begins_round = |event| matches!(event, &Event::MatchStarted | &Event::MatchOver);
        self.rounds += u64::from(moment.events.iter().any(begins_round));
        let line = self.lines.next(maze, Line::for_spectator(moment));
        // With its events, so that a jump to the end of a match shows the podium.
        let snapshot = || Line::for_spectator(moment).to_json();
        self.file.record(moment.time, self.rounds, line, snapshot);
    }
}
