//! Keeps the keys to the top speed, and a held key to a pace that a player can follow.
//!
//! A terminal reports no key release, and a link can bunch presses up, so nothing here depends on
//! how a keyboard repeats. A press that comes too soon waits its turn. A key counts as held once
//! its presses come so fast that the rat has fallen more than one behind.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use crate::mazewar::rules::{Command, STEP_TIME, Side};

/// Long enough to let go on the view that one wants.
const HELD_TURN: Duration = Duration::from_millis(450);
/// A shot at a wall reloads at once, and each costs a point.
const HELD_FIRE: Duration = Duration::from_secs(1);
/// A key that has not been pressed for this long is no longer held.
const RELEASED_AFTER: Duration = Duration::from_millis(300);
/// More commands than this can pile up only on a stalled link, and are out of date.
const MAX_WAITING: usize = 4;

/// What a key asks of the rat. Peeks are paced too, so that they keep their order among the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Command(Command),
    Peek(Peek),
    StopPeeking,
}

impl Action {
    fn is_step(self) -> bool {
        matches!(self, Self::Command(command) if command.is_step())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Peek {
    pub side: Side,
    pub until: Until,
}

/// What ends a peek. A terminal reports the release of a mouse button, but not of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    Release,
    NextKey,
}

#[derive(Debug, Default)]
pub struct Pacer {
    /// In the order of their keys. At most one is a step.
    waiting: VecDeque<Action>,
    streak: Option<Streak>,
    last_action: Option<(Action, Instant)>,
    last_step: Option<Instant>,
}

/// Presses of one key, with no other in between.
#[derive(Clone, Copy, Debug)]
struct Streak {
    command: Command,
    pressed: Instant,
    /// When the latest press would take effect, if every press were obeyed at the top speed.
    due: Instant,
    is_held: bool,
}

impl Streak {
    fn new(command: Command, now: Instant) -> Self {
        Self { command, pressed: now, due: now, is_held: false }
    }

    fn extended(self, now: Instant) -> Self {
        let due = now.max(self.due + STEP_TIME);
        Self { pressed: now, due, is_held: self.is_held || now + STEP_TIME < due, ..self }
    }
}

impl Pacer {
    pub fn press(&mut self, now: Instant, action: Action) {
        let previous = self.streak.take().filter(|it| now < it.pressed + RELEASED_AFTER);
        // Otherwise a rat that is running would take one more step before it turns, and miss the gap.
        if let Some(Streak { command, is_held: true, .. }) = previous
            && action != Action::Command(command)
        {
            self.cancel_repeat(command);
        }
        let Action::Command(command) = action else {
            // Of several peeks in a row, only the last would be seen.
            if matches!(self.waiting.back(), Some(Action::Peek(_) | Action::StopPeeking)) {
                self.waiting.pop_back();
            }
            return self.waiting.push_back(action);
        };
        let streak = match previous {
            Some(streak) if streak.command == command => streak.extended(now),
            _ => Streak::new(command, now),
        };
        self.streak = Some(streak);

        let is_wanted = if command.is_step() {
            !self.waiting.iter().any(|waiting| waiting.is_step())
        } else if streak.is_held {
            // Nothing waits, so that the rat stops as soon as the key is let go.
            self.cancel_repeat(command);
            let interval = if command == Command::Fire { HELD_FIRE } else { HELD_TURN };
            self.waiting.is_empty() && self.last_action.is_none_or(|(_, at)| at + interval <= now)
        } else {
            true
        };
        if is_wanted && self.waiting.len() < MAX_WAITING {
            self.waiting.push_back(action);
        }
    }

    /// The next action that is due.
    pub fn poll(&mut self, now: Instant) -> Option<Action> {
        if self.deadline().is_some_and(|due| now < due) {
            return None;
        }
        let action = self.waiting.pop_front()?;
        self.last_action = Some((action, now));
        if action.is_step() {
            self.last_step = Some(now);
        }
        Some(action)
    }

    /// When the first action that waits is due, if it has to wait at all.
    pub fn deadline(&self) -> Option<Instant> {
        let since = match *self.waiting.front()? {
            action if action.is_step() => self.last_step?,
            action @ Action::Command(_) => self.last_action.filter(|it| it.0 == action)?.1,
            Action::Peek(_) | Action::StopPeeking => return None,
        };
        Some(since + STEP_TIME)
    }

    /// Drops what waits. A key that is still held carries on.
    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    /// Takes back the last action that waits, if it is this command for the second time in a row.
    fn cancel_repeat(&mut self, command: Command) {
        let done = self.last_action.iter().map(|(action, _)| action);
        let latest = done.chain(&self.waiting).rev().take(2);
        if latest.filter(|&&action| action == Action::Command(command)).count() == 2 {
            self.waiting.pop_back();
        }
    }
}
