//! A spectator's screen, whatever drives the game: moments and keys in, and scenes out.

use std::{ops::ControlFlow, time::Instant};

use super::{
    controls,
    controls::Overlay,
    news::News,
    scene::{SceneBuilder, SpectatorScene},
};
use crate::{
    mazewar::{
        net::notice::Notice,
        picture::Graphics,
        view::{Event, View},
    },
    term::{Charset, Key},
};

#[derive(Debug)]
pub struct SpectatorScreen {
    scenes: SceneBuilder,
    overlay: Option<Overlay>,
}

impl SpectatorScreen {
    pub fn new(graphics: Graphics) -> Self {
        Self { scenes: SceneBuilder::new(graphics), overlay: None }
    }

    pub fn handle_events(&mut self, now: Instant, events: impl IntoIterator<Item = Event>) {
        let SceneBuilder { legend, news, .. } = &mut self.scenes;
        news.expire(now);
        for event in events {
            news.record(now, event, None, legend);
        }
    }

    /// For a jump in time.
    pub fn forget_news(&mut self) {
        self.scenes.news = News::default();
    }

    /// Breaks when the user quits.
    pub fn handle_key(&mut self, key: Key) -> ControlFlow<()> {
        if controls::is_quit(key) {
            return ControlFlow::Break(());
        }
        if self.overlay.is_none() && controls::closes_podium(key) {
            self.scenes.news.close_podium();
        }
        self.overlay = Overlay::after(self.overlay, key);
        ControlFlow::Continue(())
    }

    /// When something next expires.
    pub fn deadline(&self) -> Option<Instant> {
        self.scenes.news.deadline()
    }

    pub fn scene(&mut self, overview: &View, network: &[Notice]) -> SpectatorScene {
        self.scenes.spectator_scene(overview, self.overlay, network)
    }

    /// The standings, to print on leaving.
    pub fn parting_text(&mut self, overview: &View, charset: Charset) -> String {
        let rats: Vec<_> = overview.others.iter().collect();
        self.scenes.parting_text(&rats, None, overview.current_match.as_ref(), charset)
    }
}
