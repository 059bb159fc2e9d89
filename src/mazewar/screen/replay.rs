//! `--replay`: the spectator's screen, fed from a recording and on its clock.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use super::{display::Surface, spectator::SpectatorScreen, views};
use crate::{
    mazewar::{lines::Line, picture::Graphics, rules::maze::Maze, view::View},
    recording::{BadLine, Game, State},
    run::{self, Outcome, Playback, ReplayOutput},
    ui::{self, Key, Layers},
};

pub fn replay(path: &Path, output: ReplayOutput) -> Outcome {
    run::replay(path, Game::Mazewar, output, |first_line, surface| {
        Replay::new(first_line, Graphics::new(surface.colours(), surface.charset()))
    })
}

pub struct Replay {
    maze: Maze,
    overview: View,
    screen: SpectatorScreen,
    /// The screen's time for the start of the recording.
    start: Instant,
}

impl Replay {
    pub fn new(first_line: &str, graphics: Graphics) -> Result<Self, BadLine> {
        let maze = serde_json::from_str::<Line>(first_line)?.maze()?;
        let (screen, start) = (SpectatorScreen::new(graphics), Instant::now());
        let overview = View::default();
        let mut replay = Self { maze, overview, screen, start };
        replay.apply(Duration::ZERO, first_line)?;
        Ok(replay)
    }

    pub fn view(&mut self, time: Duration, surface: Surface) -> Layers {
        self.screen.handle_events(self.start + time, []);
        views::spectator(&self.screen.scene(&self.overview, &[]), &self.maze, surface)
    }
}

impl State for Replay {
    fn apply(&mut self, time: Duration, line: &str) -> Result<(), BadLine> {
        let (overview, events) = serde_json::from_str::<Line>(line)?.read(&self.maze)?;
        self.overview = overview;
        self.screen.handle_events(self.start + time, events);
        Ok(())
    }

    fn restore(&mut self, time: Duration, snapshot: &str) -> Result<(), BadLine> {
        self.screen.forget_news();
        self.apply(time, snapshot)
    }
}

impl Playback for Replay {
    /// The replay's status bar covers the last row.
    fn draw(&mut self, time: Duration, surface: &mut ui::Surface) {
        let (size, charset) = (surface.size(), surface.charset());
        let graphics = Graphics::new(surface.colours(), charset);
        surface.extend(self.view(time, Surface { size, graphics, charset }));
    }

    fn press(&mut self, key: Key) {
        // The replay decides when to quit.
        let _ = self.screen.handle_key(key);
    }

    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[("Tab", "the whole scoreboard")]
    }
}
