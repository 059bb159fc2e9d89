//! Hearing that the game has changed, through inotify on the segment's file.

use std::{
    os::fd::{AsFd, BorrowedFd},
    time::{Duration, Instant},
};

use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};

use super::Game;

/// When to look again after a process closed the segment. The kernel reports the closing just
/// before it frees a dead player's locks, so the first look can come too early.
const SECOND_LOOKS: [Duration; 3] =
    [Duration::from_millis(600), Duration::from_millis(100), Duration::from_millis(10)];
/// How often to look when the user has used up their inotify instances.
const DEAF_INTERVAL: Duration = Duration::from_millis(50);

/// The most that may have happened during a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heard {
    Nothing,
    Change,
    Death,
}

pub struct Bell {
    inotify: Option<Inotify>,
    /// The soonest is last.
    looks: Vec<Instant>,
}

impl Bell {
    pub fn listen(game: &Game) -> Self {
        let events = AddWatchFlags::IN_MODIFY | AddWatchFlags::IN_CLOSE_WRITE;
        let inotify = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC)
            .ok()
            .filter(|inotify| inotify.add_watch(&game.name().path(), events).is_ok());
        // A player may have been dying while we started to listen.
        Self { inotify, looks: vec![Instant::now() + Duration::from_millis(10)] }
    }

    pub fn fd(&self) -> Option<BorrowedFd<'_>> {
        self.inotify.as_ref().map(AsFd::as_fd)
    }

    /// When to look at the game even if the bell is silent.
    pub fn deadline(&self) -> Option<Instant> {
        match self.inotify {
            Some(_) => self.looks.last().copied(),
            None => Some(Instant::now() + DEAF_INTERVAL),
        }
    }

    /// Call after each wait and before looking at the game, so that no change goes unheard.
    pub fn silence(&mut self, has_rung: bool) -> Heard {
        let Some(inotify) = &self.inotify else { return Heard::Death };
        let is_due = self.looks.pop_if(|look| *look <= Instant::now()).is_some();
        let events = if has_rung { inotify.read_events().unwrap_or_default() } else { Vec::new() };
        if events.iter().any(|event| event.mask != AddWatchFlags::IN_MODIFY) {
            self.looks = SECOND_LOOKS.map(|delay| Instant::now() + delay).into();
            Heard::Death
        } else if is_due {
            Heard::Death
        } else if has_rung {
            Heard::Change
        } else {
            Heard::Nothing
        }
    }
}
