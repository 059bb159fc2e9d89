//! The loops that every program runs in: [`on_terminal`], [`on_lines`] and [`replay`].
//!
//! A loop joins a [`Driver`], which has the game, to an application, which has the user. It does
//! all the waiting for both, in one `poll`, and it alone deals with signals and with the end.

mod cast;
pub mod hosted;
mod lines;
mod replay;
mod replay_screen;
mod terminal;

use std::{error::Error, iter, os::fd::BorrowedFd, process::ExitCode, time::Instant};

pub use lines::{LineApplication, Lines, on_lines, on_lines_with};
pub use replay::{Playback, ReplayOutput, replay};
#[cfg(test)]
pub use replay_screen::ReplayScreen;
pub use terminal::{Application, on_terminal};

use crate::io::{Presence, Ready};

/// How a program ends. An error reads as a message for the user.
pub type Outcome = Result<ExitCode, Box<dyn Error>>;
/// An error ends the loop.
pub type Step = Result<(), Box<dyn Error>>;

/// A game as a loop sees it: something to wait for, and to bring up to date afterwards.
pub trait Driver: Sized {
    /// The descriptors to wait on for reading.
    fn fds(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        iter::empty()
    }

    /// When to wake even if none of them is ready.
    fn deadline(&self) -> Option<Instant> {
        None
    }

    /// Takes in what has happened. It is called after every wait.
    fn refresh(&mut self, _ready: &Ready) -> Step {
        Ok(())
    }

    /// The user's link is lost, or they are back. It quits if there is nothing to come back to.
    fn set_away(&mut self, _is_away: bool, _cx: &mut Context) -> Step {
        Ok(())
    }

    /// Something amiss that does not end the game. Each is given once.
    fn take_warning(&mut self) -> Option<String> {
        None
    }

    /// Leaves the game, and finishes any recording.
    fn close(self) -> Step {
        Ok(())
    }
}

/// For an application that waits only for its user and its own clock.
impl Driver for () {}

/// The time, and what an application asks of its loop. A new one is made after every wait.
#[derive(Debug)]
pub struct Context {
    pub now: Instant,
    status: Option<ExitCode>,
    deadline: Option<Instant>,
    rings_bell: bool,
    is_frame_urgent: bool,
}

impl Context {
    pub fn new(now: Instant) -> Self {
        Self { now, status: None, deadline: None, rings_bell: false, is_frame_urgent: false }
    }

    pub fn quit(&mut self) {
        self.quit_with(ExitCode::SUCCESS);
    }

    pub fn quit_with(&mut self, status: ExitCode) {
        self.status.get_or_insert(status);
    }

    pub fn is_quitting(&self) -> bool {
        self.status.is_some()
    }

    /// Asks for another update by this time, at the latest.
    pub fn wake_at(&mut self, deadline: Option<Instant>) {
        self.deadline = self.deadline.into_iter().chain(deadline).min();
    }

    pub fn ring_bell(&mut self) {
        self.rings_bell = true;
    }

    /// Has the next frame drawn at once, as it is after a key.
    pub fn draw_now(&mut self) {
        self.is_frame_urgent = true;
    }

    /// Tells the driver what a wait has found. A signal to stop leaves no time for that.
    fn after_wait(ready: &Ready, driver: &mut impl Driver) -> Result<Self, Box<dyn Error>> {
        if ready.stop.is_none() {
            driver.refresh(ready)?;
        }
        let mut cx = Self { status: ready.stop.map(Into::into), ..Self::new(Instant::now()) };
        if let (None, Some(presence)) = (ready.stop, ready.presence) {
            driver.set_away(presence == Presence::Away, &mut cx)?;
        }
        Ok(cx)
    }
}
