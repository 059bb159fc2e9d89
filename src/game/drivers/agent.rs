//! Where a driver meets whatever chooses a player's commands.

use crate::game::rules::{Command, Event, Snapshot, Time};

/// Plays one seat. It knows the game and the time only from the snapshots that it is given.
pub trait Agent {
    /// Called once, when the player has sat down.
    fn start(&mut self, snapshot: &Snapshot);

    /// The snapshot is from after the event. Each command is answered by an [`Event::Reply`].
    fn handle_event(&mut self, event: &Event, snapshot: &Snapshot);

    /// When it next wants a turn, if not as soon as may be. `None` means after the next event.
    fn due(&self) -> Option<Time> {
        Some(Time::ZERO)
    }

    /// Called when it is due, and the countdown and the top speed allow a step.
    fn choose(&mut self, snapshot: &Snapshot) -> Choice;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    Play(Command),
    /// Nothing for now.
    Pass,
    Leave,
}
