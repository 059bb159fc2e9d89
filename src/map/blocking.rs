//! The half of `Map` that waits for keys.

use std::{
    iter, thread,
    time::{Duration, Instant},
};

use super::{Answer, Dialog, EXITING, Map, cell::G_ANYP};
use crate::term::{Decoder, Interruption, wait_for_key};

/// Course programs call `getKey` until it returns `Q`. When no key can ever come, this pause keeps
/// such a loop from using a whole core.
const FUTILE_CALL_PAUSE: Duration = Duration::from_millis(20);

/// Why [`Map::wait_for_key`] has no key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoKey {
    /// The time limit has passed.
    #[error("no key was pressed in time")]
    TimedOut,
    /// A signal handler without `SA_RESTART` has run.
    #[error("interrupted by a signal")]
    Interrupted,
    /// No key will ever come, as when the terminal has closed.
    #[error("the input has ended")]
    EndOfInput,
}

/// Access to a `Map`, one step at a time.
///
/// While a C++ program waits, its signal handlers may draw on the same `Map`, stack dialogs on it
/// or destroy it. So nothing here holds the `Map` across a wait, and each step finds it anew.
pub trait MapAccess {
    /// Runs one step, unless the `Map` is gone.
    fn with<T>(&mut self, step: impl FnOnce(&mut Map) -> T) -> Option<T>;

    fn await_key(&mut self, deadline: Option<Instant>) -> Result<i32, NoKey> {
        let mut waiter = Waiter { deadline, ..Waiter::default() };
        while let Some(code) = self.with(|map| map.read_code()) {
            if let Some(outcome) = code.map(Ok).or(waiter.gave_up.map(Err)) {
                return outcome;
            }
            if !waiter.wait() {
                break;
            }
        }
        thread::sleep(FUTILE_CALL_PAUSE);
        Err(NoKey::EndOfInput)
    }

    fn await_answer(&mut self, dialog: Dialog) -> Option<Answer> {
        self.with(|map| {
            map.open_dialog(dialog);
            map.show();
        })?;
        let (mut waiter, mut decoder) = (Waiter::default(), Decoder::for_stdin());
        loop {
            let answer = match self.with(|map| map.read_code())? {
                Some(code) => {
                    waiter = Waiter::default();
                    decoder.push_code(code);
                    let mut keys = iter::from_fn(|| decoder.next_key());
                    self.with(|map| keys.find_map(|key| map.press(key)))?
                }
                None if waiter.wait() => {
                    // ncurses has already waited for the rest of a sequence.
                    decoder.time_out_escape();
                    continue;
                }
                None => Some(self.with(|map| map.close_dialog())??.abandon()),
            };
            self.with(|map| map.show());
            if answer.is_some() {
                return answer;
            }
        }
    }

    fn await_dismissal(&mut self, text: &str) {
        self.await_answer(Dialog::notice(text));
    }

    fn await_player(&mut self, mask: u8) -> Option<u8> {
        if mask & G_ANYP == 0 {
            self.await_dismissal("ERROR: no players to select from!");
            return None;
        }
        match self.await_answer(Dialog::Players(mask))? {
            Answer::Player(bit) => Some(bit),
            _ => None,
        }
    }

    fn await_message(&mut self) -> String {
        match self.await_answer(Dialog::message()) {
            Some(Answer::Message(text)) => text,
            _ => String::new(),
        }
    }

    fn await_farewell(&mut self) {
        // A forked daemon inherits the `Map`, but the terminal is still its parent's.
        if self.with(|map| map.screen.is_ours()) == Some(true) {
            self.await_dismissal(EXITING);
        }
    }
}

impl MapAccess for Map<'_> {
    fn with<T>(&mut self, step: impl FnOnce(&mut Map) -> T) -> Option<T> {
        Some(step(self))
    }
}

/// The waits since the last key.
#[derive(Default)]
struct Waiter {
    deadline: Option<Instant>,
    /// What to say if there is still no key.
    gave_up: Option<NoKey>,
    false_alarms: u8,
}

impl Waiter {
    /// False once input has ended, which shows as input that is always ready but holds no key.
    /// One such alarm proves nothing: Ctrl-C discards keys that `poll` has already seen.
    fn wait(&mut self) -> bool {
        if self.false_alarms == 2 {
            return false;
        }
        match wait_for_key(self.deadline) {
            Interruption::Input => self.false_alarms += 1,
            Interruption::Signal => {}
            Interruption::Interrupted => self.gave_up = Some(NoKey::Interrupted),
            Interruption::Deadline => self.gave_up = Some(NoKey::TimedOut),
        }
        true
    }
}
