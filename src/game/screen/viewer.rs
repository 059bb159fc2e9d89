//! What the person at one screen has read, typed and chosen, and what their keys ask for.

use std::time::Instant;

use super::{
    Theme,
    keys::{self, Action},
    layers::Layer,
    messages,
    news::News,
    status::CARRY_WARNING,
    steering::Steer,
};
use crate::{
    game::rules::{Command, Phase, Piece, Seat, Snapshot},
    grid::Size,
    ui::{self, Key, Keymap, LayerStack, Response, Viewport},
};

pub struct Viewer {
    pub news: News,
    /// Why the game stands still, in a box over everything.
    pub banner: Option<String>,
    /// False in a replay, which has keys of its own.
    pub shows_hints: bool,
    pub(super) theme: Theme,
    pub(super) layers: LayerStack<Layer>,
    /// Whom a spectator has asked to follow.
    chosen: Option<Seat>,
    /// The part of the board that was last in view.
    view: Option<Viewport>,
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
            layers: LayerStack::default(),
            chosen: None,
            view: None,
        }
    }

    /// When time alone will next change the screen.
    pub fn next_change(&self, snapshot: &Snapshot, now: Instant) -> Option<Instant> {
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

    /// Moves a view of so many cells, if need be, to keep its player in sight.
    pub(super) fn scroll(&mut self, snapshot: &Snapshot, cells: Size) -> Viewport {
        let view = Viewport::open(snapshot.settings.size, cells);
        let view = self.view.map_or(view, |earlier| view.continuing(earlier));
        *self.view.insert(followed(snapshot, self.chosen).map_or(view, |it| view.following(it.pos)))
    }

    pub fn press(&mut self, key: Key, snapshot: &Snapshot, now: Instant) -> Option<Request> {
        match self.layers.press(|layer| layer.press(key, snapshot)) {
            Response::Pass => {}
            Response::Done((to, text)) => {
                // A message to all comes back as an event.
                if let Some((_, who)) = &to {
                    self.news.message_sent(who, &text, snapshot, now);
                }
                return Some(Request::Play(Command::Say { to: to.map(|(id, _)| id), text }));
            }
            _ => return None,
        }
        match keys::of_viewer(snapshot).action(key)? {
            Action::Steer(steer) => return Some(Request::Steer(steer)),
            Action::Quit => return Some(Request::Quit),
            Action::Ready => return is_awaited(snapshot).then_some(Request::Play(Command::Ready)),
            Action::TalkToAll => self.layers.open(Layer::writing(None)),
            Action::TalkToOne => match Layer::choosing(snapshot) {
                Some(layer) => self.layers.open(layer),
                None => self.news.note(messages::NOBODY_TO_TELL, now),
            },
            Action::Follow => self.follow(key),
            Action::Help => self.layers.open(Layer::Help),
            Action::SayHowToQuit => self.news.note("To quit, press capital Q", now),
        }
        None
    }

    /// A digit chooses whom a large map follows, for a viewer who has no seat.
    pub fn follow(&mut self, key: Key) {
        self.chosen = keys::seat(key).or(self.chosen);
    }
}

/// Whether the next match waits for the viewer to press Enter.
pub fn is_awaited(snapshot: &Snapshot) -> bool {
    let is_before_match = matches!(snapshot.phase, Phase::Podium(_) | Phase::Gathering);
    is_before_match && snapshot.my_piece().is_some_and(|me| !me.is_ready)
}

/// Whom a map that scrolls keeps in view. A spectator who has not chosen follows the real gold.
pub fn followed(snapshot: &Snapshot, chosen: Option<Seat>) -> Option<&Piece> {
    let mut seats = [snapshot.me, chosen, snapshot.carrier].into_iter().flatten();
    seats.find_map(|seat| snapshot.player(seat)).or(snapshot.players.first())
}
