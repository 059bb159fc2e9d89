//! Turns the keys that steer into commands, and keeps track of a peek.

use std::time::{Duration, Instant};

use super::{
    keys,
    pacer::{Action, Pacer, Peek, Until},
};
use crate::{
    mazewar::rules::{Command, Side},
    ui::Key,
};

/// A button's release may never be reported. After this long, a key ends its peek as well.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Default)]
pub struct Steering {
    pub pacer: Pacer,
    /// With the time at which it began.
    peek: Option<(Peek, Instant)>,
}

impl Steering {
    pub fn peek(&self) -> Option<Peek> {
        self.peek.map(|(peek, _)| peek)
    }

    /// Ends the peek if this key does, whatever else the key means.
    pub fn end_peek(&mut self, now: Instant, key: Key) {
        self.peek.take_if(|&mut (peek, since)| {
            let has_timed_out = !matches!(key, Key::Mouse(_)) && since + RELEASE_TIMEOUT <= now;
            keys::is_press(key) && (peek.until == Until::NextKey || has_timed_out)
        });
    }

    /// The next command that is due. Call it until there is none, and at the pacer's deadline.
    pub fn poll(&mut self, now: Instant, can_peek: impl Fn(Side) -> bool) -> Option<Command> {
        loop {
            match self.pacer.poll(now)? {
                Action::Command(command) if self.peek.is_none() => return Some(command),
                // A rat cannot move or fire while a button is held to peek.
                Action::Command(_) => {}
                Action::Peek(peek) => self.peek = can_peek(peek.side).then_some((peek, now)),
                Action::StopPeeking => self.peek = None,
            }
        }
    }

    /// Drops the peek and any waiting steps, because the rat has been put somewhere else.
    pub fn reset(&mut self) {
        self.peek = None;
        self.pacer.clear();
    }
}
