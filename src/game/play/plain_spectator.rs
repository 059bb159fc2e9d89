//! A plain game as `--watch` shows it. Who has the real gold stays a secret, as from the players.

use std::{ops::ControlFlow, sync::atomic::AtomicU8, time::Instant};

use super::{FrontEnd, followed, help, keys, status_line::status_line};
use crate::{
    game::{
        client::Client,
        rules::{Seat, View},
    },
    grid::Size,
    map::Map,
    term::{Key, Screen},
};

const KEYS: [&str; 3] = ["1-5 follow a player, ? help, Q quit", "? help, Q quit", "Q quit"];

pub struct PlainSpectator<'game> {
    map: Map<'game>,
    notes: Vec<String>,
    chosen: Option<Seat>,
    is_help_open: bool,
    /// The board's revision and the terminal's size at the last full drawing.
    drawn: Option<(u32, Size)>,
}

impl<'game> PlainSpectator<'game> {
    pub fn new(screen: Screen, cells: &'game [AtomicU8], view: View, notes: Vec<String>) -> Self {
        let map = Map::scrolling(screen, cells, view.size());
        Self { map, notes, chosen: None, is_help_open: false, drawn: None }
    }
}

impl FrontEnd for PlainSpectator<'_> {
    fn update(&mut self, client: &mut Client) -> Option<Instant> {
        // The board shows all that there is to know.
        while client.poll_event().is_some() {}
        let (view, room) = (client.view(), self.map.screen().size());
        let current = (view.revision(), room);
        let followed = followed(view, self.chosen);
        if let Some(player) = followed {
            self.map.follow(player.pos);
        }
        if self.drawn.replace(current) == Some(current) {
            self.map.draw_players(view.players().map(|player| player.pos));
            return None;
        }
        let title =
            followed.map_or("Watching".into(), |it| format!("Watching player {}", it.seat()));
        let facts = [&title].into_iter().chain(&self.notes).map(String::as_str);
        self.map.set_status(status_line(facts, &KEYS, room.width));
        let help = self.is_help_open.then(|| help::help_box(&mut self.map, view));
        self.map.set_views(help.iter().map(|(area, frame)| (*area, frame)));
        self.map.draw_map();
        None
    }

    fn press(&mut self, _: &mut Client, key: Key, _: Instant) -> ControlFlow<()> {
        self.is_help_open = help::is_open_after(key, self.is_help_open);
        self.chosen = keys::seat(key).or(self.chosen);
        self.drawn = None;
        if key == Key::Char('Q') { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
