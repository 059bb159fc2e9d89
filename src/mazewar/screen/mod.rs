//! Mazewar's screen, for a player and for a spectator.
//!
//! ```text
//! keys, a View, events --> GameScreen --> a surface
//!                              `--> requests for the driver
//! ```
//!
//! It reads no clock and needs no terminal. `live` joins it to a game, and `replay` to a recording.

mod birds_eye;
mod draw;
mod keys;
mod layers;
mod layout;
mod legend;
mod live;
mod news;
mod pacer;
pub mod prompt;
mod rats_eye;
mod replay;
mod scores;
mod steering;
#[cfg(test)]
mod tests;

use std::{mem, time::Instant};

use self::{
    keys::Intent,
    layers::{Layer, PODIUM_TIME},
    legend::Legend,
    news::News,
    scores::Scores,
    steering::Steering,
};
pub use self::{live::show, replay::replay};
use super::{
    picture::Graphics,
    rules::{self, Command, MatchTerms, Maze, Phase, is_bot_name},
    view::{ChatText, Event, Match, Rat, Request, View},
};
use crate::ui::{Charset, ChatPrompt, Key, Keymap, LayerStack, Response, Surface};

/// The most players who are remembered for the standings after they have gone.
const MAX_GONE: usize = 256;

/// What the driver must do about a key. Steps, turns and shots are polled for instead.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Reaction {
    Request(Request),
    /// Puts the rat in the maze, and calls this match unless one is on.
    Start(MatchTerms),
    Quit,
}

struct GameScreen {
    maze: Maze,
    graphics: Graphics,
    charset: Charset,
    /// What the host has set for every match.
    fixed_terms: Option<MatchTerms>,
    view: View,
    /// Those who scored and have gone.
    gone: Vec<Rat>,
    news: News,
    layers: LayerStack<Layer>,
    steering: Steering,
}

impl GameScreen {
    /// It is for surfaces that have the colours and characters of this one.
    fn new(maze: Maze, surface: &Surface, fixed_terms: Option<MatchTerms>) -> Self {
        let charset = surface.charset();
        let graphics = Graphics::new(surface.colours(), charset);
        let (view, gone, news, layers, steering) = Default::default();
        Self { maze, graphics, charset, fixed_terms, view, gone, news, layers, steering }
    }

    /// The view is from after the events. Returns whether to ring the bell, which tells a player
    /// who has been waiting alone, or among robots, that a person has come.
    fn handle_moment(&mut self, now: Instant, view: View, events: &[Event]) -> bool {
        let before = mem::replace(&mut self.view, view);
        self.remember_gone(&before);
        self.expire(now);
        if self.view.me.as_ref().is_some_and(|me| me.away) {
            self.steering.reset();
        }
        for event in events {
            self.handle_event(now, event);
        }
        let is_person_arriving = |event: &Event| match event {
            Event::Joined(player) | Event::Back(player) => !is_bot_name(&player.name),
            _ => false,
        };
        events.iter().any(is_person_arriving)
            && before.me.is_some()
            && before.opponents().all(|rat| is_bot_name(&rat.name))
            && !self.view.is_match_on()
    }

    fn handle_key(&mut self, now: Instant, key: Key) -> Option<Reaction> {
        self.steering.end_peek(now, key);
        let next_match = self.view.next_match_terms(self.fixed_terms);
        let is_playing = self.view.me.is_some();
        match self.layers.press(|layer| layer.press(now, key, is_playing.then_some(next_match))) {
            Response::Pass => {}
            Response::Done(reaction) => return Some(reaction),
            _ => return None,
        }
        let is_in_match = is_playing && self.view.is_match_on();
        match keys::bindings(is_playing).action(key)? {
            Intent::Steer(action) => self.steering.pacer.press(now, action),
            Intent::Chat => {
                let fits = |text: &str| text.parse::<ChatText>().is_ok();
                self.layers.open(Layer::Chat(ChatPrompt::new(fits)));
            }
            Intent::Scoreboard => self.layers.open(Layer::Scoreboard),
            Intent::Help => self.layers.open(Layer::Help),
            Intent::CallMatch if is_in_match => self.news.answer(now, "A match is already on"),
            Intent::CallMatch => self.layers.open(Layer::ConfirmMatch(next_match)),
            Intent::Quit if is_in_match => self.layers.open(Layer::ConfirmQuit),
            Intent::Quit => return Some(Reaction::Quit),
        }
        None
    }

    /// The next step, turn or shot that is due. Call it until there is none.
    fn poll_command(&mut self, now: Instant) -> Option<Command> {
        let pose = self.view.me.as_ref()?.pose;
        self.steering.poll(now, |side| rules::peek(&self.maze, pose, side).is_some())
    }

    /// When there is next a command, or something expires.
    fn deadline(&self) -> Option<Instant> {
        let timers = [self.steering.pacer.deadline(), self.news.deadline(), self.podium_ends()];
        timers.into_iter().flatten().min()
    }

    /// Drops whatever has been shown for long enough.
    fn expire(&mut self, now: Instant) {
        self.news.expire(now);
        if self.podium_ends().is_some_and(|end| end <= now) {
            self.layers.close(Layer::is_podium);
        }
    }

    /// What to print on leaving: the running totals, and then the latest match's standings.
    fn parting_text(&self) -> String {
        let table = |of_match| {
            let scores = Scores::new(self.graphics, &self.view, of_match, &self.gone);
            let teams = scores.team_result().map(|result| result + "\n").unwrap_or_default();
            format!("{}{teams}", scores.standings())
        };
        let text = match &self.view.current_match {
            Some(latest) if latest.phase != Phase::Countdown => {
                let which = if latest.phase == Phase::Over { "last match" } else { "match so far" };
                let (totals, in_match) = (table(None), table(Some(latest)));
                format!("Running totals\n{totals}\nStandings in the {which}\n{in_match}")
            }
            _ if self.view.rats().chain(&self.gone).next().is_none() => String::new(),
            _ => format!("Standings\n{}", table(None)),
        };
        text.lines().map(|line| self.charset.render(line) + "\n").collect()
    }

    fn handle_event(&mut self, now: Instant, event: &Event) {
        if matches!(event, Event::MatchCalled { .. } | Event::MatchStarted | Event::MatchOver) {
            self.layers.close(Layer::is_podium);
        }
        match event {
            Event::MatchOver => self.layers.open_beneath(Layer::Podium { since: now }),
            Event::MatchStarted | Event::TaggedBy(_) => self.steering.reset(),
            _ => {}
        }
        let in_match = self.view.current_match.as_ref().filter(|_| self.view.is_match_on());
        let legend = Legend::new(self.graphics, &self.view, in_match, &[]);
        self.news.record(now, event, &self.view, legend);
    }

    fn remember_gone(&mut self, before: &View) {
        if before.others.iter().map(|rat| rat.id).eq(self.view.others.iter().map(|rat| rat.id)) {
            return;
        }
        let scorers = before.others.iter().filter(|rat| rat.score != 0);
        let room = MAX_GONE.saturating_sub(self.gone.len());
        let missing = scorers.filter(|rat| self.view.rat(rat.id).is_none()).take(room);
        self.gone.extend(missing.cloned());
        self.gone.retain(|rat| self.view.rat(rat.id).is_none());
        // So that equal scores are listed in the same order on every screen.
        self.gone.sort_by_key(|rat| rat.id);
    }

    fn podium_ends(&self) -> Option<Instant> {
        self.layers.iter().find_map(|layer| match layer {
            Layer::Podium { since } => Some(*since + PODIUM_TIME),
            _ => None,
        })
    }

    /// The match that is on, or that has just ended and whose podium is showing.
    fn shown_match(&self) -> Option<&Match> {
        self.view
            .current_match
            .as_ref()
            .filter(|_| self.view.is_match_on() || self.podium_ends().is_some())
    }
}
