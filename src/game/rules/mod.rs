//! The rules of Gold Chase, as pure functions: no shared memory, no clock and no terminal.
//!
//! [`decide`] reads a [`State`] and says what an [`Action`] would do. The [`Writer`] applies the
//! [`Effect`]s in order and publishes the [`Event`]s. It may be killed between any two effects,
//! so they are ordered to make every prefix a state that upkeep can continue.

mod events;
mod messages;
mod moves;
mod people;
mod rounds;
mod seat;
mod seating;
mod snapshot;
pub(super) mod state;
mod stealing;
#[cfg(test)]
mod tests;
mod upkeep;

pub use events::{Command, Event, Gold, Message, Recipient, Reply, Speaker, Who};
pub use messages::MAX_MESSAGE_CHARS;
pub use moves::{CARRY_LIMIT, STEP};
pub use people::{Attendance, Kind, MAX_PEOPLE, Person, PersonId, Score};
use rand::rngs::Xoshiro256PlusPlus;
pub use rounds::{COUNTDOWN, PODIUM};
pub use seat::Seat;
pub use seating::{Newcomer, Wish};
pub use snapshot::{Phase, Piece, Snapshot, Standing};
pub use state::{
    CarryLimit, Format, INBOX_CAPACITY, Occupant, Player, Protection, RealGold, Round, Settings,
    State, Time, Writer,
};
pub use stealing::{PROTECTED_STEPS, PROTECTION};
pub use upkeep::{READY_LIMIT, upkeep_due};

use super::maps::field::Field;
use crate::{grid::Pos, name::Name};

/// The source of every random placement. Its sequence for a seed is the same on every machine.
pub type Dice = Xoshiro256PlusPlus;

/// Everything that can change a game.
#[derive(Clone, Debug)]
pub enum Action {
    /// Hides the gold of a new game.
    Start,
    Join(Newcomer),
    Play(PersonId, Command),
    /// They have quit or died.
    Leave(PersonId),
    /// Does one thing that is due without anybody's asking. See [`upkeep_due`].
    Upkeep,
}

/// One change to the state. A `usize` is a slot in the table of people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Fills a slot that is unused, or whose person has left.
    Register(Person, Name),
    Attendance(usize, Attendance),
    Since(usize, Time),
    ReadyFor(usize, u32),
    Score(usize, Score),
    /// Fills a free seat, with an empty inbox.
    Sit(Seat, Occupant),
    /// Moves a player. `None` frees the seat.
    Place(Seat, Option<Pos>),
    ReadyAt(Seat, Time),
    Offside(Seat, bool),
    Deliver(Seat, Message),
    RealGold(RealGold),
    Protection(Protection),
    CarryLimit(CarryLimit),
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
    /// They have left, or the command takes a seat and they have none.
    NotSeated,
    /// The countdown or the top speed does not allow the move yet.
    TooSoon,
    /// No upkeep is due.
    NothingDue,
}

/// What the action would do.
pub fn decide(
    state: &State,
    action: &Action,
    now: Time,
    dice: &mut Dice,
) -> Result<Decision, Refusal> {
    let mut rules = Rules { state, field: state.field(), now, dice, decision: Decision::default() };
    let find = |id| {
        state.find(id).filter(|it| it.attendance != Attendance::Left).ok_or(Refusal::NotSeated)
    };
    match action {
        Action::Start => rules.start_game(),
        Action::Join(newcomer) => rules.join(newcomer)?,
        Action::Play(id, command) => rules.decision.reply = Some(rules.play(find(*id)?, command)?),
        Action::Leave(id) => rules.leave(find(*id)?, false),
        Action::Upkeep => rules.upkeep()?,
    }
    Ok(rules.decision)
}

/// The inputs of one decision, and the decision so far. `state` does not include its effects.
struct Rules<'a> {
    state: &'a State,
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

    /// `None` if they have no seat.
    fn seated(&self, person: Person) -> Option<Player> {
        Seat::all().find_map(|seat| {
            let Occupant { id, pos, ready_at } = self.state.occupant(seat)?;
            (id == person.id).then_some(Player { seat, person, pos, ready_at })
        })
    }

    fn play(&mut self, person: Person, command: &Command) -> Result<Reply, Refusal> {
        let player = self.seated(person).ok_or(Refusal::NotSeated);
        match *command {
            Command::Move(dir) => return self.walk(player?, dir),
            Command::Wait => return self.stand_still(player?),
            Command::Say { to, ref text } => return Ok(self.say(person, to, text)),
            Command::Ready => {
                self.effect(Effect::ReadyFor(person.slot, self.state.round().match_number));
            }
            Command::Away(is_away) => self.set_away(person, is_away),
        }
        Ok(Reply::Done)
    }
}
