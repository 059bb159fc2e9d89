//! `--replay`: the spectator's screen, fed from a recording and on its clock.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use super::{GameScreen, keys::SCOREBOARD_HELP, layers::Layer, news::News};
use crate::{
    mazewar::{lines::Line, rules::Phase},
    recording::{BadLine, Game, State},
    run::{self, Outcome, Playback, ReplayOutput},
    ui::{Key, Surface},
};

pub fn replay(path: &Path, output: ReplayOutput) -> Outcome {
    run::replay(path, Game::Mazewar, output, Replay::new)
}

pub struct Replay {
    screen: GameScreen,
    /// The screen's time for the start of the recording.
    start: Instant,
}

impl Replay {
    pub fn new(first_line: &str, surface: &Surface) -> Result<Self, BadLine> {
        let maze = serde_json::from_str::<Line>(first_line)?.maze()?;
        let mut replay =
            Self { screen: GameScreen::new(maze, surface, None), start: Instant::now() };
        replay.apply(Duration::ZERO, first_line)?;
        Ok(replay)
    }
}

impl State for Replay {
    /// A line of chat stays for up to 30 seconds, depending on the 10 seconds before it.
    const MEMORY: Duration = Duration::from_secs(40);

    /// Every line has the whole view, so the next one replaces all but its events.
    fn is_superseded(line: &str) -> bool {
        line.ends_with(r#""events":[]}"#)
    }

    fn apply(&mut self, time: Duration, line: &str) -> Result<(), BadLine> {
        let (view, events) = serde_json::from_str::<Line>(line)?.read(&self.screen.maze)?;
        self.screen.handle_moment(self.start + time, view, &events);
        Ok(())
    }

    fn restore(&mut self, time: Duration, snapshot: &str) -> Result<(), BadLine> {
        self.screen.news = News::default();
        self.screen.layers.close(Layer::is_podium);
        self.apply(time, snapshot)
    }
}

impl Playback for Replay {
    fn draw(&mut self, time: Duration, surface: &mut Surface) {
        self.screen.expire(self.start + time);
        self.screen.draw_game(&[], surface);
    }

    fn round_title(&self, _: Duration) -> String {
        match self.screen.view.current_match.as_ref().map(|latest| latest.phase) {
            Some(Phase::Playing) => "Match",
            Some(Phase::Over) => "Podium",
            Some(Phase::Countdown) | None => "Start",
        }
        .into()
    }

    /// No key of a spectator's depends on the time, and the replay decides when to quit.
    fn press(&mut self, key: Key) {
        self.screen.handle_key(self.start, key);
    }

    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[SCOREBOARD_HELP]
    }
}
