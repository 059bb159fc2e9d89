//! A replay on a terminal: the viewer's clock, the keys that move it, and the status bar.

use std::time::{Duration, Instant};

use super::{Application, Context, Playback, Step};
use crate::{
    grid::Dir,
    recording::{self, Cursor, Recording, ReplayError},
    ui::{
        Binding, Help, Key, Keymap, Style, Surface,
        frame::{self, Frame, Row},
        key_bar,
    },
};

const FRAME_TIME: Duration = Duration::from_millis(40);
const SHORT_JUMP: Duration = Duration::from_secs(5);
const LONG_JUMP: Duration = Duration::from_secs(60);
const SLOWEST: f64 = 0.125;
const FASTEST: f64 = 32.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    PlayOrPause,
    Slower,
    Faster,
    StepBack,
    StepForward,
    Back(Duration),
    Forward(Duration),
    PreviousRound,
    NextRound,
    Help,
    Quit,
}

pub struct ReplayScreen<'a, Game> {
    recording: &'a Recording,
    pub cursor: Cursor<'a, Game>,
    speed: f64,
    is_paused: bool,
    shows_help: bool,
    last_tick: Instant,
}

impl<Game: Playback> Application<()> for ReplayScreen<'_, Game> {
    fn press(&mut self, _: &mut (), key: Key, cx: &mut Context) -> Step {
        self.tick(cx.now)?;
        if self.keys().action(key) == Some(Action::Quit) {
            cx.quit();
        }
        Ok(self.obey(key)?)
    }

    fn update(&mut self, _: &mut (), cx: &mut Context) -> Step {
        self.tick(cx.now)?;
        cx.wake_at(self.is_playing().then_some(cx.now + FRAME_TIME));
        Ok(())
    }

    fn draw(&mut self, _: &(), surface: &mut Surface) {
        let time = self.cursor.time();
        self.cursor.game.draw(time, surface);
        let bar_y = surface.size().height - 1;
        let (room, bar) = (surface.area().above(bar_y), surface.area().below(bar_y));
        if self.shows_help {
            let mut keys = self.keys().help();
            keys.splice(keys.len() - 1..keys.len() - 1, self.cursor.game.keys().iter().copied());
            let help = Help { title: "Replay", about: &[], keys: &keys };
            let help = help.frame(room.size, surface.charset());
            surface.put(room.centre(help.size()), help);
        }
        surface.put(bar, Frame { rows: vec![self.status_bar(bar.size.width)] });
    }
}

impl<'a, Game: Playback> ReplayScreen<'a, Game> {
    pub fn new(recording: &'a Recording, game: &'a mut Game) -> Result<Self, ReplayError> {
        let (cursor, last_tick) = (Cursor::new(recording, game)?, Instant::now());
        Ok(Self { recording, cursor, speed: 1.0, is_paused: false, shows_help: false, last_tick })
    }

    fn keys(&self) -> [Binding<Action>; 9] {
        use {Action::*, Key::*};
        let (round, rounds) = match self.recording.game() {
            recording::Game::Goldchase => ("round", "previous, next round"),
            recording::Game::Mazewar => ("match", "previous, next match"),
        };
        [
            Binding::new(&[(Char(' '), PlayOrPause)]).help("Space", "pause or play").hint(
                "Space",
                if self.is_playing() { "pause" } else { "play" },
                4,
            ),
            Binding::new(&[
                (Arrow(Dir::Left), Back(SHORT_JUMP)),
                (Arrow(Dir::Right), Forward(SHORT_JUMP)),
            ])
            .help("Left Right", "5 seconds back, forward")
            .hint("arrows", "jump", 3),
            Binding::new(&[
                (Arrow(Dir::Down), Back(LONG_JUMP)),
                (Arrow(Dir::Up), Forward(LONG_JUMP)),
            ])
            .help("Down Up", "a minute back, forward"),
            Binding::new(&[(Char('['), PreviousRound), (Char(']'), NextRound)])
                .help("[ ]", rounds)
                .hint("[ ]", round, 1),
            Binding::new(&[(Home, Back(Duration::MAX)), (End, Forward(Duration::MAX))])
                .help("Home End", "the start, the end"),
            Binding::new(&[(Char(','), StepBack), (Char('.'), StepForward)])
                .help(", .", "one step back, forward")
                .hint(", .", "step", 1),
            Binding::new(&[(Char('-'), Slower), (Char('+'), Faster), (Char('='), Faster)])
                .help("- +", "half, twice the speed")
                .hint("- +", "speed", 2),
            Binding::new(&[(Char('?'), Help)]).hint("?", "help", 6),
            Binding::new(&[(Char('q'), Quit)]).help("q", "quit").hint("q", "quit", 5),
        ]
    }

    fn tick(&mut self, now: Instant) -> Result<(), ReplayError> {
        // Time spent suspended, or behind on a slow machine, is not played.
        let elapsed = now.saturating_duration_since(self.last_tick).min(5 * FRAME_TIME);
        self.last_tick = now;
        self.pass(elapsed)
    }

    /// Lets some of the viewer's own time pass.
    pub fn pass(&mut self, time: Duration) -> Result<(), ReplayError> {
        if !self.is_playing() {
            return Ok(());
        }
        self.cursor.play_to(self.cursor.time() + time.mul_f64(self.speed))
    }

    pub fn obey(&mut self, key: Key) -> Result<(), ReplayError> {
        let (now, was_help_shown) = (self.cursor.time(), self.shows_help);
        self.shows_help = false;
        if was_help_shown && matches!(key, Key::Char(' ' | '?') | Key::Escape) {
            return Ok(());
        }
        let Some(action) = self.keys().action(key) else {
            self.cursor.game.press(key);
            return Ok(());
        };
        self.is_paused |= matches!(action, Action::StepBack | Action::StepForward);
        match action {
            Action::Help => self.shows_help = true,
            Action::PlayOrPause if self.is_at_end() => {
                self.is_paused = false;
                self.cursor.jump_to(Duration::ZERO)?;
            }
            Action::PlayOrPause => self.is_paused = !self.is_paused,
            Action::Faster => self.speed = (self.speed * 2.0).min(FASTEST),
            Action::Slower => self.speed = (self.speed / 2.0).max(SLOWEST),
            Action::StepBack => self.cursor.step_back()?,
            Action::StepForward => self.cursor.step_forward()?,
            Action::PreviousRound => self.cursor.previous_round()?,
            Action::NextRound => self.cursor.next_round()?,
            Action::Back(time) => self.cursor.jump_to(now.saturating_sub(time))?,
            Action::Forward(time) => self.cursor.jump_to(now.saturating_add(time))?,
            Action::Quit => {}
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
        bar.extend(key_bar(&self.keys().hints(), columns.saturating_sub(frame::width(&bar))));
        bar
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
