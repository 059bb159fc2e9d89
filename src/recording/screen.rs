//! `--replay` on a terminal: the viewer's clock, the keys that move it, and the status bar.

use std::{
    error::Error,
    process::ExitCode,
    time::{Duration, Instant},
};

use super::{
    cursor::{Cursor, State},
    reader::{Recording, ReplayError},
};
use crate::{
    grid::{Dir, Size},
    term::{Key, Screen, Style, Terminal},
    ui::{
        Compositor, Help, Hint, Layer,
        frame::{self, Area, Frame, Row},
        key_bar,
    },
};

const FRAME_TIME: Duration = Duration::from_millis(40);
const SHORT_JUMP: Duration = Duration::from_secs(5);
const LONG_JUMP: Duration = Duration::from_secs(60);
const SLOWEST: f64 = 0.125;
const FASTEST: f64 = 32.0;

/// A game that can be watched again.
pub trait Playback: State {
    /// The spectator's screen at this time, from the bottom layer up. `room` is all of the screen
    /// but the status bar, which takes the place of the game's own hints about keys.
    fn draw(&mut self, time: Duration, room: Size, screen: &Screen) -> Vec<Layer>;

    /// A key that the replay has no use for, such as Tab or a digit.
    fn press(&mut self, _key: Key) {}

    /// What those keys do, for the help.
    fn keys(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

/// Plays the recording until the viewer quits. `game` has been made from its first line.
pub fn replay(
    recording: &Recording,
    game: &mut impl Playback,
    terminal: &mut Terminal,
) -> Result<ExitCode, Box<dyn Error>> {
    let mut viewer = Viewer::new(recording, game)?;
    let (screen, mut compositor) = (terminal.screen(), Compositor::default());
    let mut last_tick = Instant::now();
    loop {
        let layers = viewer.draw(&screen);
        compositor.show(&screen, layers);
        let deadline = viewer.is_playing().then_some(last_tick + FRAME_TIME);
        if let Some(stop) = terminal.wait([], deadline)?.stop {
            return Ok(stop.into());
        }

        // Time spent suspended, or behind on a slow machine, is not played.
        viewer.pass(last_tick.elapsed().min(5 * FRAME_TIME))?;
        last_tick = Instant::now();
        while let Some(key) = terminal.read_key() {
            match key {
                Key::Char('q' | 'Q') => return Ok(ExitCode::SUCCESS),
                Key::Resize => compositor.clear(),
                key => viewer.press(key)?,
            }
        }
    }
}

pub(super) struct Viewer<'a, Game> {
    recording: &'a Recording,
    pub cursor: Cursor<'a, Game>,
    speed: f64,
    is_paused: bool,
    shows_help: bool,
}

impl<'a, Game: Playback> Viewer<'a, Game> {
    pub fn new(recording: &'a Recording, game: &'a mut Game) -> Result<Self, ReplayError> {
        let cursor = Cursor::new(recording, game)?;
        Ok(Self { recording, cursor, speed: 1.0, is_paused: false, shows_help: false })
    }

    /// Lets some of the viewer's own time pass.
    pub fn pass(&mut self, time: Duration) -> Result<(), ReplayError> {
        if !self.is_playing() {
            return Ok(());
        }
        self.cursor.play_to(self.cursor.time() + time.mul_f64(self.speed))
    }

    pub fn press(&mut self, key: Key) -> Result<(), ReplayError> {
        let (now, was_help_shown) = (self.cursor.time(), self.shows_help);
        self.shows_help = false;
        self.is_paused |= matches!(key, Key::Char(',' | '.'));
        match key {
            Key::Char('?') => self.shows_help = !was_help_shown,
            Key::Char(' ') | Key::Escape if was_help_shown => {}
            Key::Char(' ') if self.is_at_end() => {
                self.is_paused = false;
                self.cursor.jump_to(Duration::ZERO)?;
            }
            Key::Char(' ') => self.is_paused = !self.is_paused,
            Key::Char('+' | '=') => self.speed = (self.speed * 2.0).min(FASTEST),
            Key::Char('-') => self.speed = (self.speed / 2.0).max(SLOWEST),
            Key::Char(',') => self.cursor.step_back()?,
            Key::Char('.') => self.cursor.step_forward()?,
            Key::Char('[') => self.cursor.previous_round()?,
            Key::Char(']') => self.cursor.next_round()?,
            Key::Arrow(Dir::Left) => self.cursor.jump_to(now.saturating_sub(SHORT_JUMP))?,
            Key::Arrow(Dir::Right) => self.cursor.jump_to(now + SHORT_JUMP)?,
            Key::Arrow(Dir::Down) => self.cursor.jump_to(now.saturating_sub(LONG_JUMP))?,
            Key::Arrow(Dir::Up) => self.cursor.jump_to(now + LONG_JUMP)?,
            Key::Home => self.cursor.jump_to(Duration::ZERO)?,
            Key::End => self.cursor.jump_to(self.recording.duration())?,
            key => self.cursor.game.press(key),
        }
        Ok(())
    }

    pub fn status_bar(&self, columns: usize) -> Row {
        let state = match self.is_at_end() {
            true if self.recording.is_cut() => "Cut short".into(),
            true => "The end".into(),
            false if self.is_paused => format!("Paused x{}", self.speed),
            false => format!("Replay x{}", self.speed),
        };
        let times = [self.cursor.time(), self.recording.duration()].map(clock);
        let status = format!(" {state}  {} ", times.join(" / "));
        let mut bar = frame::row([(&*status, Style::PLAIN.standout()), ("  ", Style::PLAIN)]);
        let hints = [
            Hint::new("Space", if self.is_playing() { "pause" } else { "play" }, 4),
            Hint::new("arrows", "jump", 3),
            Hint::new("[ ]", self.recording.game().round_name(), 1),
            Hint::new(", .", "step", 1),
            Hint::new("- +", "speed", 2),
            Hint::new("?", "help", 6),
            Hint::new("q", "quit", 5),
        ];
        bar.extend(key_bar(&hints, columns.saturating_sub(frame::width(&bar))));
        bar
    }

    fn draw(&mut self, screen: &Screen) -> Vec<Layer> {
        let Size { width, height } = screen.size();
        let room = Area::new(0, 0, width, height - 1);
        let time = self.cursor.time();
        let mut layers = self.cursor.game.draw(time, room.size, screen);
        if self.shows_help {
            let help = self.help(room.size, screen);
            layers.push((room.centre(help.size()), help).into());
        }
        let status_bar = Frame { rows: vec![self.status_bar(width)] };
        layers.push((Area::new(0, height - 1, width, 1), status_bar).into());
        layers
    }

    fn help(&self, room: Size, screen: &Screen) -> Frame {
        let rounds = format!("previous, next {}", self.recording.game().round_name());
        let own = [
            ("Space", "pause or play"),
            ("- +", "half, twice the speed"),
            (", .", "one step back, forward"),
            ("Left Right", "5 seconds back, forward"),
            ("Down Up", "a minute back, forward"),
            ("[ ]", &rounds),
            ("Home End", "the start, the end"),
        ];
        let keys = [&own, self.cursor.game.keys(), &[("q", "quit")]].concat();
        Help { title: "Replay", about: &[], keys: &keys }.frame(room, screen.charset())
    }

    fn is_playing(&self) -> bool {
        !(self.is_paused || self.shows_help || self.is_at_end())
    }

    fn is_at_end(&self) -> bool {
        self.cursor.time() >= self.recording.duration()
    }
}

/// Minutes, seconds and tenths.
fn clock(time: Duration) -> String {
    format!("{}:{:02}.{}", time.as_secs() / 60, time.as_secs() % 60, time.subsec_millis() / 100)
}
