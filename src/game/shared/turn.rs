//! Taking the semaphore in a way that outlives its holder.
//!
//! A semaphore does not know who has its token. So everybody holds a door lock while they hold
//! the token or wait for it. A missing token with no door locked can only have died with somebody.

use std::{fmt, fs::File, time::Duration};

use super::{locks::Lock, semaphore::Semaphore};
use crate::game::player::Player;

/// The right to write. Never held while drawing or waiting for a key.
#[must_use]
pub struct Turn<'a> {
    file: &'a File,
    semaphore: &'a Semaphore,
    /// The token was a dead writer's, so the board needs repair before anything else.
    pub is_inherited: bool,
}

impl<'a> Turn<'a> {
    /// `None` if somebody alive still has the token after `patience`.
    pub fn take(
        file: &'a File,
        semaphore: &'a Semaphore,
        player: Option<Player>,
        patience: Duration,
    ) -> Option<Self> {
        let door = Lock::Door(player);
        if door.try_take(file) {
            if semaphore.try_wait() || semaphore.wait(patience) {
                return Some(Self { file, semaphore, is_inherited: false });
            }
            // A waiter that kept its door would look like a living holder to the other waiters.
            door.release(file);
        }
        if !Lock::AllDoors.try_take(file) {
            return None;
        }
        // Nobody else is inside. If the token is missing we keep it missing until the repair is
        // done: it is the only sign of a torn board, should we die too.
        let is_inherited = !semaphore.try_wait();
        Some(Self { file, semaphore, is_inherited })
    }

    /// Whether the token seems to have died with somebody. Only taking a turn can be sure.
    pub fn is_orphaned(file: &File, semaphore: &Semaphore) -> bool {
        semaphore.is_taken() && !Lock::AllDoors.is_held_by_another(file)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // A panic may have torn the board. Keeping the token has the next writer repair it.
        if !std::thread::panicking() {
            self.semaphore.post();
        }
        // After the post, so that nobody mistakes us for a dead holder.
        Lock::AllDoors.release(self.file);
    }
}

/// Who has the semaphore, as far as the doors tell: the mask of those who might.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Holder(u8);

impl Holder {
    /// Looks at the doors again. Waiters come and go, but the holder is inside every time.
    pub(super) fn narrowed(self, file: &File) -> Self {
        let is_inside = |&player: &Player| Lock::Door(Some(player)).is_held_by_another(file);
        let inside = Player::mask(Player::all().filter(is_inside));
        Self(if self.0 & inside == 0 { inside } else { self.0 & inside })
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match Player::in_mask(self.0).collect::<Vec<_>>()[..] {
            [player] => write!(out, "player {player}"),
            _ => write!(out, "another player"),
        }
    }
}
