//! The rules of Gold Chase, as pure functions: no shared memory, no clock and no terminal.
//!
//! [`decide`] reads a [`State`] and says what an [`Action`] would do. The caller applies the
//! [`Effect`]s in order and publishes the [`Event`]s. The caller may be killed between any two
//! effects, so they are ordered to make every prefix a state that [`Action::Recover`] can continue.

mod events;
mod moves;
mod rounds;
mod seat;
mod seating;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use events::{Command, Event, Gold, MAX_MESSAGE_CHARS, Message, Reply, Who};
pub use moves::STEP;
use rand::rngs::Xoshiro256PlusPlus;
pub use seat::Seat;
pub use snapshot::{Phase, Piece, Snapshot};
pub use state::{
    Format, INBOX_CAPACITY, Kind, Player, PlayerId, RealGold, Round, Score, Settings, State, Time,
};

use super::field::Field;
use crate::{grid::Pos, name::Name};

/// The source of every random placement. Its sequence for a seed is the same on every machine.
pub type Dice = Xoshiro256PlusPlus;

/// Everything that can change a game.
#[derive(Clone, Debug)]
pub enum Action {
    /// Hides the gold of a new game.
    Start,
    Join(Newcomer),
    Play(PlayerId, Command),
    /// The player has quit or died.
    Leave(PlayerId),
    /// Finishes whatever a killed writer left half done.
    Recover,
}

/// Somebody who asks for a seat.
#[derive(Clone, Debug)]
pub struct Newcomer {
    /// Becomes part of their [`PlayerId`].
    pub token: u32,
    pub kind: Kind,
    /// With `None` they are named after their seat.
    pub name: Option<Name>,
    pub has_own_pace: bool,
    /// They are refused if so many of their kind are seated already.
    pub quota: usize,
}

/// One change to the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Fills a free seat, with an empty inbox.
    Admit(Player, Name),
    /// Moves a player. `None` frees the seat.
    Place(Seat, Option<Pos>),
    ReadyAt(Seat, Time),
    Score(Seat, Score),
    Deliver(Seat, Message),
    RealGold(RealGold),
    ProtectUntil(Time),
    /// Replaces all the fool's gold.
    HideFoolsGold(Vec<Pos>),
    TakeFoolsGold(Pos),
    Round(Round),
}

/// What an action does.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Decision {
    pub effects: Vec<Effect>,
    /// For every player and spectator.
    pub events: Vec<Event>,
    /// For the player who sent the command.
    pub reply: Option<Reply>,
}

/// Why an action changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Full,
    /// No empty cell is left to start on.
    NoRoom,
    /// The player has left or been evicted.
    NotSeated,
    /// The countdown or the top speed allows the move only after this long.
    TooSoon(Duration),
}

/// What the action would do. `field` is where gold and players may land.
pub fn decide(
    state: &dyn State,
    field: &Field,
    action: &Action,
    now: Time,
    dice: &mut Dice,
) -> Result<Decision, Refusal> {
    let mut rules = Rules { state, field, now, dice, decision: Decision::default() };
    let seated = |id| state.find(id).ok_or(Refusal::NotSeated);
    match action {
        Action::Start => rules.start_game(),
        Action::Join(newcomer) => rules.join(newcomer)?,
        Action::Play(id, command) => {
            let reply = match command {
                Command::Move(dir) => rules.walk(seated(*id)?, *dir)?,
                Command::Say { to, text } => rules.say(seated(*id)?, *to, text),
            };
            rules.decision.reply = Some(reply);
        }
        Action::Leave(id) => rules.leave(seated(*id)?, false),
        Action::Recover => rules.recover(),
    }
    Ok(rules.decision)
}

/// The inputs of one decision, and the decision so far. `state` does not include its effects.
struct Rules<'a> {
    state: &'a dyn State,
    field: &'a Field,
    now: Time,
    dice: &'a mut Dice,
    decision: Decision,
}

impl Rules<'_> {
    fn effect(&mut self, effect: Effect) {
        self.decision.effects.push(effect);
    }

    fn event(&mut self, event: Event) {
        self.decision.events.push(event);
    }

    fn format(&self) -> Format {
        self.state.settings().format
    }

    /// A broadcast in a game with rounds is an event. Any other message goes to inboxes.
    fn say(&mut self, sender: Player, to: Option<PlayerId>, text: &str) -> Reply {
        let (state, from) = (self.state, self.state.who(sender.seat()));
        let mut missed = Vec::new();
        let recipients = match to {
            Some(id) => vec![id],
            None if self.format().has_rounds() => {
                self.event(Event::Said { who: from, text: text.into() });
                return Reply::Sent { missed };
            }
            None => {
                let readers = state.players().filter(|it| it.id != sender.id && !it.kind.is_bot());
                readers.map(|it| it.id).collect()
            }
        };
        let message = Message { from, text: text.into(), is_private: to.is_some() };
        for id in recipients {
            if state.find(id).is_some() && state.unread(id.seat) < INBOX_CAPACITY {
                self.effect(Effect::Deliver(id.seat, message.clone()));
            } else {
                missed.push(id.seat);
            }
        }
        Reply::Sent { missed }
    }
}
