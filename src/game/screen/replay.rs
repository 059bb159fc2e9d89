//! `--replay`: the spectator's screen, fed from a recording.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Theme, Viewer};
use crate::{
    game::{
        drivers::replay::ReplayedGame,
        lines::Line,
        maps::field::Field,
        rules::{Format, Settings, Snapshot},
    },
    grid::{Grid, MAX_SIDE, Size},
    recording::{BadLine, Game, State},
    run::{self, Outcome, Playback, ReplayOutput},
    ui::{Key, Surface},
};

pub fn run(path: &Path, output: ReplayOutput) -> Outcome {
    run::replay(path, Game::Goldchase, output, |first_line, surface| {
        let (settings, field, game) = read_start(first_line)?;
        let mut viewer = Viewer::new(Theme::of(surface));
        viewer.shows_hints = false;
        viewer.news.learn_names(&game.snapshot(Duration::ZERO, settings, &field));
        Ok(Replay { settings, field, game, viewer, origin: Instant::now() })
    })
}

fn read_start(json: &str) -> Result<(Settings, Arc<Field>, ReplayedGame), BadLine> {
    let line = Line::parse(json)?;
    let Line::Start { ref walls, rounds, chase, first_to, .. } = line else {
        return Err("it does not begin with the map".into());
    };
    let size = Size::new(walls.first().map_or(0, String::len), walls.len());
    if size.width.max(size.height) > MAX_SIDE || walls.iter().any(|row| row.len() != size.width) {
        return Err(format!("its map is no rectangle of up to {MAX_SIDE}x{MAX_SIDE}").into());
    }
    let map = Grid::from_fn(size, |pos| walls[pos.y].as_bytes()[pos.x] == b'*');
    let field = Field::of(map).ok_or("its map has no floor")?;
    let format = Format::of_flags(rounds, chase);
    let mut game = ReplayedGame::default();
    game.apply(Duration::ZERO, line);
    Ok((Settings { size, gold: 0, format, first_to }, field, game))
}

struct Replay {
    settings: Settings,
    field: Arc<Field>,
    game: ReplayedGame,
    viewer: Viewer,
    /// What the viewer takes for the start of the recording, so that news ages on its clock.
    origin: Instant,
}

impl Replay {
    fn snapshot(&self, time: Duration) -> Snapshot {
        self.game.snapshot(time, self.settings, &self.field)
    }
}

impl State for Replay {
    /// The wait for a match to start counts down for longer than any news stays.
    const MEMORY: Duration = Duration::from_secs(30);

    fn apply(&mut self, time: Duration, line: &str) -> Result<(), BadLine> {
        if let Some(event) = self.game.apply(time, Line::parse(line)?) {
            let snapshot = self.snapshot(time);
            self.viewer.news.report(&event, &snapshot, self.origin + time);
        }
        Ok(())
    }

    fn restore(&mut self, time: Duration, snapshot: &str) -> Result<(), BadLine> {
        self.game = serde_json::from_str(snapshot)?;
        self.viewer.news.clear();
        self.viewer.news.learn_names(&self.snapshot(time));
        Ok(())
    }
}

impl Playback for Replay {
    fn draw(&mut self, time: Duration, surface: &mut Surface) {
        let room = Size { height: surface.size().height - 1, ..surface.size() };
        let snapshot = self.snapshot(time);
        self.viewer.news.expire(self.origin + time);
        self.viewer.draw(&snapshot, room, surface);
    }

    fn round_title(&self, time: Duration) -> String {
        format!("Round {}", self.snapshot(time).round)
    }

    fn press(&mut self, key: Key) {
        self.viewer.follow(key);
    }

    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[("1-5", "follow a player")]
    }
}
