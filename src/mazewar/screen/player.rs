//! A player's screen, whatever drives the game: keys and events in, requests and scenes out.

use std::time::Instant;

use super::{
    controls,
    controls::{Controls, Intent, Question},
    news,
    scene::{PlayerScene, SceneBuilder},
};
use crate::{
    mazewar::{
        net::notice::Notice,
        picture::Graphics,
        rules,
        rules::{Command, MatchLength, maze::Maze, player::is_bot_name},
        view::{Event, Request, View},
    },
    term::{Charset, Key},
};

/// What the driver must do about a key, besides polling for commands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reaction {
    Request(Request),
    Quit,
}

#[derive(Debug)]
pub struct PlayerScreen {
    pub controls: Controls,
    pub scenes: SceneBuilder,
    /// The length that the host has set for every match.
    match_length: Option<MatchLength>,
    was_alone: bool,
}

impl PlayerScreen {
    pub fn new(graphics: Graphics, match_length: Option<MatchLength>) -> Self {
        let (controls, scenes) = (Controls::default(), SceneBuilder::new(graphics));
        Self { controls, scenes, match_length, was_alone: false }
    }

    /// The world is from after the events. Returns whether to ring the bell, which tells a player
    /// who has been waiting alone, or among robots, that a person has come.
    pub fn handle_events(
        &mut self,
        now: Instant,
        events: impl IntoIterator<Item = Event>,
        world: &View,
    ) -> bool {
        let SceneBuilder { legend, news, .. } = &mut self.scenes;
        news.expire(now);
        let mut has_newcomer = false;
        for event in events {
            if let Event::Joined(player) | Event::Back(player) = &event {
                has_newcomer |= !is_bot_name(&player.name);
            }
            if news::moves_our_rat(&event) {
                self.controls.reset();
            }
            news.record(now, event, Some(&world.my_rat().identity()), legend);
        }
        let rings = self.was_alone && has_newcomer && !world.is_match_on();
        self.was_alone = world.opponents().all(|rat| is_bot_name(&rat.name));
        rings
    }

    pub fn handle_key(&mut self, now: Instant, key: Key, world: &View) -> Option<Reaction> {
        let Self { controls, scenes: SceneBuilder { news, .. }, .. } = self;
        let has_podium = news.has_podium();
        let is_busy = controls.draft().is_some() || controls.overlay().is_some();
        if has_podium && !is_busy && controls::closes_podium(key) {
            if news.is_podium_read(now) {
                news.close_podium();
            }
            // These are meant for the podium, and must not also step back or fire.
            if matches!(key, Key::Escape | Key::Enter) {
                return None;
            }
        }
        let length = world.next_match_length(self.match_length);
        let call = |length: MatchLength| Some(Reaction::Request(Request::CallMatch(length.into())));
        match controls.press(now, key)? {
            Intent::Say(text) => return Some(Reaction::Request(Request::Say(text))),
            Intent::Quit if world.is_match_on() => controls.ask(Question::Quit),
            Intent::Quit | Intent::Confirmed(Question::Quit) => return Some(Reaction::Quit),
            Intent::CallMatch if world.is_match_on() => news.answer(now, "A match is already on"),
            Intent::CallMatch if has_podium => return call(length),
            Intent::CallMatch => controls.ask(Question::CallMatch(length)),
            Intent::Confirmed(Question::CallMatch(length)) => return call(length),
        }
        None
    }

    /// The next step, turn or shot that is due. Call it until there is none.
    pub fn poll_command(&mut self, now: Instant, maze: &Maze, world: &View) -> Option<Command> {
        self.controls.poll(now, |side| rules::peek(maze, world.my_rat().pose, side).is_some())
    }

    /// When there is next a command, or something expires.
    pub fn deadline(&self) -> Option<Instant> {
        self.controls.deadline().into_iter().chain(self.scenes.news.deadline()).min()
    }

    pub fn scene(&mut self, maze: &Maze, world: &View, network: &[Notice]) -> PlayerScene {
        self.scenes.player_scene(maze, world, &self.controls, network)
    }

    /// The standings, to print on leaving.
    pub fn parting_text(&mut self, world: &View, charset: Charset) -> String {
        let rats: Vec<_> = world.rats().collect();
        self.scenes.parting_text(
            &rats,
            Some(world.my_rat().id),
            world.current_match.as_ref(),
            charset,
        )
    }
}
