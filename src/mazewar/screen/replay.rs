//! `--replay`: the spectator's screen, fed from a recording and on its clock.

use std::{
    error::Error,
    process::ExitCode,
    time::{Duration, Instant},
};

use super::{display::Surface, spectator::SpectatorScreen, views};
use crate::{
    grid::Size,
    mazewar::{lines::Line, picture::Graphics, rules::maze::Maze, view::View},
    recording,
    recording::{BadLine, Playback, Recording, State},
    term::{Key, Screen, Terminal},
    ui::{Layer, Layers},
};

/// Plays the recording until the viewer quits.
pub fn replay(recording: &Recording) -> Result<ExitCode, Box<dyn Error>> {
    let mut terminal = Terminal::open()?;
    let mut game = Replay::new(recording.first_line(), Surface::of(&terminal.screen()).graphics)
        .map_err(|why| recording.bad_first_line(why))?;
    recording::replay(recording, &mut game, &mut terminal)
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
    fn draw(&mut self, time: Duration, _: Size, screen: &Screen) -> Vec<Layer> {
        self.view(time, Surface::of(screen)).into_iter().map(Layer::from).collect()
    }

    fn press(&mut self, key: Key) {
        // The replay decides when to quit.
        let _ = self.screen.handle_key(key);
    }

    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[("Tab", "the whole scoreboard")]
    }
}
