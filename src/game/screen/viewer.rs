//! What the person at one screen has read, typed and chosen, and what their keys ask for.

use std::time::Instant;

use super::{
    Layout, Theme,
    chat::{Chat, Progress},
    help, keys, messages,
    news::News,
};
use crate::{
    game::rules::{Command, Phase, Piece, Seat, Snapshot},
    grid::{Dir, Size},
    term::Key,
    ui::{self, Viewport},
};

pub struct Viewer {
    pub news: News,
    /// Why the game stands still, in a box over everything.
    pub banner: Option<String>,
    pub(super) theme: Theme,
    pub(super) chat: Option<Chat>,
    pub(super) is_help_open: bool,
    /// Whom a spectator has asked to follow.
    chosen: Option<Seat>,
    /// How far a large map has scrolled.
    viewport: Option<Viewport>,
}

/// What a key asks of the driver.
pub enum Request {
    Move(Dir),
    Play(Command),
    Quit,
}

impl Viewer {
    pub fn new(theme: Theme) -> Self {
        Self {
            news: News::new(theme),
            banner: None,
            theme,
            chat: None,
            is_help_open: false,
            chosen: None,
            viewport: None,
        }
    }

    /// Scrolls, and lets old news go. Returns when time alone will next change the screen.
    pub fn advance(&mut self, snapshot: &Snapshot, room: Size, now: Instant) -> Option<Instant> {
        self.viewport = Some(self.viewport(snapshot, &Layout::new(room, snapshot.settings.size)));
        self.news.expire(now);
        let next_second = match snapshot.phase {
            Phase::Podium(left) | Phase::Countdown(left) => {
                Some(ui::seconds_left(now, now + left).1)
            }
            Phase::Playing => None,
        };
        let protection_ends = snapshot.protection.map(|left| now + left);
        [next_second, protection_ends, self.news.deadline()].into_iter().flatten().min()
    }

    pub(super) fn viewport(&self, snapshot: &Snapshot, layout: &Layout) -> Viewport {
        let view = Viewport::open(snapshot.settings.size, layout.board.size);
        let view = self.viewport.map_or(view, |earlier| view.continuing(earlier));
        followed(snapshot, self.chosen).map_or(view, |player| view.following(player.pos))
    }

    pub fn press(&mut self, key: Key, snapshot: &Snapshot, now: Instant) -> Option<Request> {
        let is_typing = self.chat.as_ref().is_some_and(Chat::takes_letters);
        self.is_help_open = !is_typing && help::is_open_after(key, self.is_help_open);
        // The arrows still move a player who is typing.
        let dir = keys::direction(key).filter(|_| !is_typing || matches!(key, Key::Arrow(_)));
        match (dir, snapshot.me) {
            _ if key == Key::Char('Q') && !is_typing => Some(Request::Quit),
            (_, None) => {
                self.chosen = keys::seat(key).or(self.chosen);
                None
            }
            (Some(dir), Some(_)) => Some(Request::Move(dir)),
            (None, Some(_)) => self.talk(key, snapshot, now).map(Request::Play),
        }
    }

    fn talk(&mut self, key: Key, snapshot: &Snapshot, now: Instant) -> Option<Command> {
        match (self.chat.take().map(|chat| chat.press(key)), key.lowercase()) {
            (None, Key::Char('b')) => self.chat = Some(Chat::to_all()),
            (None, Key::Char('m')) => {
                self.chat = Chat::to_one(snapshot);
                if self.chat.is_none() {
                    self.news.note(messages::NOBODY_TO_TELL, now);
                }
            }
            (Some(Progress::Open(chat)), _) => self.chat = Some(chat),
            (Some(Progress::Finished(to, text)), _) => {
                // A message to all comes back as an event.
                if let Some((_, who)) = &to {
                    self.news.message_sent(who, &text, snapshot, now);
                }
                return Some(Command::Say { to: to.map(|(id, _)| id), text });
            }
            (None | Some(Progress::Cancelled), _) => {}
        }
        None
    }
}

/// Whom a map that scrolls keeps in view. A spectator who has not chosen follows the real gold.
pub fn followed(snapshot: &Snapshot, chosen: Option<Seat>) -> Option<&Piece> {
    let mut seats = [snapshot.me, chosen, snapshot.carrier].into_iter().flatten();
    seats.find_map(|seat| snapshot.player(seat)).or(snapshot.players.first())
}
