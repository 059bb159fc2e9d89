//! What the person at one screen has read, typed and chosen, and what their keys ask for.

use std::time::Instant;

use super::{
    Layout, Theme,
    board::Scenery,
    chat::{Chat, Progress},
    help, keys, messages,
    news::News,
    status::CARRY_WARNING,
};
use crate::{
    game::{
        rules::{Command, Phase, Piece, Seat, Snapshot},
        screen::steering::Steer,
    },
    grid::Size,
    term::Key,
    ui::{self, Viewport},
};

pub struct Viewer {
    pub news: News,
    /// Why the game stands still, in a box over everything.
    pub banner: Option<String>,
    /// False in a replay, which has keys of its own.
    pub shows_hints: bool,
    pub(super) theme: Theme,
    pub(super) chat: Option<Chat>,
    pub is_help_open: bool,
    /// Whom a spectator has asked to follow.
    chosen: Option<Seat>,
    /// The part of the board that was last in view.
    scenery: Option<Scenery>,
}

/// What a key asks of the driver.
pub enum Request {
    Steer(Steer),
    Play(Command),
    Quit,
}

impl Viewer {
    pub fn new(theme: Theme) -> Self {
        Self {
            news: News::new(theme),
            banner: None,
            shows_hints: true,
            theme,
            chat: None,
            is_help_open: false,
            chosen: None,
            scenery: None,
        }
    }

    /// Scrolls, and lets old news go. Returns when time alone will next change the screen.
    pub fn advance(&mut self, snapshot: &Snapshot, room: Size, now: Instant) -> Option<Instant> {
        self.scenery = Some(self.scenery(snapshot, &Layout::new(room, snapshot.settings.size)));
        self.news.expire(now);
        let tick = |left| ui::seconds_left(now, now + left).1;
        let phase_changes = match snapshot.phase {
            Phase::Podium(left) => Some(now + left),
            Phase::Gathering | Phase::Countdown => snapshot.starts_in.map(tick),
            Phase::Playing => None,
        };
        let limit = snapshot.carry_limit.filter(|_| snapshot.am_i_carrying());
        let warning = limit.map(|left| tick(left).max(now + left.saturating_sub(CARRY_WARNING)));
        let protection_ends = snapshot.protection.map(|left| now + left);
        [phase_changes, warning, protection_ends, self.news.deadline()].into_iter().flatten().min()
    }

    pub(super) fn scenery(&self, snapshot: &Snapshot, layout: &Layout) -> Scenery {
        let view = Viewport::open(snapshot.settings.size, layout.cells());
        let view = self.scenery.as_ref().map_or(view, |earlier| view.continuing(earlier.view));
        let view = followed(snapshot, self.chosen).map_or(view, |it| view.following(it.pos));
        let same = self.scenery.clone().filter(|it| (it.view, it.scale) == (view, layout.scale));
        same.unwrap_or_else(|| Scenery::new(&snapshot.field, &self.theme, view, layout.scale))
    }

    pub fn press(&mut self, key: Key, snapshot: &Snapshot, now: Instant) -> Option<Request> {
        let is_typing = self.chat.as_ref().is_some_and(Chat::takes_letters);
        self.is_help_open = !is_typing && help::is_open_after(key, self.is_help_open);
        // In a round the arrows still steer a player who is typing. Otherwise they move the cursor.
        let is_in_round = matches!(snapshot.phase, Phase::Countdown | Phase::Playing);
        let is_steering =
            snapshot.me.is_some() && (!is_typing || is_in_round && matches!(key, Key::Arrow(_)));
        if let Some(steer) = keys::steer(key).filter(|_| is_steering) {
            return Some(Request::Steer(steer));
        }
        if key == Key::Char('Q') && !is_typing {
            return Some(Request::Quit);
        }
        if self.chat.is_none() {
            self.follow(key);
        }
        let is_understood = snapshot.am_i_listed() || key == Key::Char('q');
        is_understood.then(|| self.talk(key, snapshot, now))?.map(Request::Play)
    }

    /// A digit chooses whom a large map follows, for a viewer who has no seat.
    pub fn follow(&mut self, key: Key) {
        self.chosen = keys::seat(key).or(self.chosen);
    }

    fn talk(&mut self, key: Key, snapshot: &Snapshot, now: Instant) -> Option<Command> {
        let is_before_match = matches!(snapshot.phase, Phase::Podium(_) | Phase::Gathering);
        let is_awaited = is_before_match && snapshot.my_piece().is_some_and(|me| !me.is_ready);
        match (self.chat.take().map(|chat| chat.press(key)), key.lowercase()) {
            (None, Key::Char('t' | 'b')) => self.chat = Some(Chat::to_all()),
            (None, Key::Char('m')) => {
                self.chat = Chat::to_one(snapshot);
                if self.chat.is_none() {
                    self.news.note(messages::NOBODY_TO_TELL, now);
                }
            }
            (None, Key::Char('q')) => self.news.note("To quit, press capital Q", now),
            (None, Key::Enter) if is_awaited => return Some(Command::Ready),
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
