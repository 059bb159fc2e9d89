//! The loop for a person at a terminal: update, draw, wait, and take the keys.

use std::time::{Duration, Instant};

use super::{
    Context, Driver, Outcome, Step,
    hosted::{self, Announcements},
};
use crate::{
    grid::Size,
    io::{self, Interest},
    term::Terminal,
    ui::{Key, Surface},
};

/// A screen, and what its keys do to a game.
pub trait Application<D> {
    fn press(&mut self, driver: &mut D, key: Key, cx: &mut Context) -> Step;

    /// Catches up with the game and the clock. It is called before every wait.
    fn update(&mut self, _driver: &mut D, _cx: &mut Context) -> Step {
        Ok(())
    }

    /// Draws the whole screen on a blank surface.
    fn draw(&mut self, driver: &D, surface: &mut Surface);

    /// The least time between frames in a window of this size. A key's frame never waits.
    fn frame_time(&self, _window: Size) -> Duration {
        Duration::ZERO
    }

    /// Shows one of the driver's warnings, or an announcement from `mazehost`.
    fn note(&mut self, _warning: String) {}

    /// What to leave on the restored terminal.
    fn parting_words(&mut self, _driver: &mut D) -> String {
        String::new()
    }
}

/// Runs until the application quits, a signal comes or the terminal closes. Whatever the outcome,
/// the game has then been left and the terminal restored.
pub fn on_terminal<D: Driver>(
    mut terminal: Terminal,
    mut driver: D,
    mut application: impl Application<D>,
) -> Outcome {
    let outcome = run(&mut terminal, &mut driver, &mut application);
    let has_words = outcome.is_ok() && !hosted::is_followed_by_lobby();
    let words = has_words.then(|| application.parting_words(&mut driver));
    // The application may have panels, which must go before the terminal does.
    drop((application, terminal));
    let closed = driver.close();
    // After a hangup there is nobody to read them.
    let _ = io::print(&words.unwrap_or_default());
    outcome.and_then(|status| closed.and(Ok(status)))
}

fn run<D: Driver>(
    terminal: &mut Terminal,
    driver: &mut D,
    application: &mut impl Application<D>,
) -> Outcome {
    let mut cx = Context::new(Instant::now());
    let mut next_frame = cx.now;
    let mut announcements = Announcements::from_env();
    loop {
        while let Some(warning) = driver.take_warning().or_else(|| announcements.next_line()) {
            application.note(warning);
        }
        application.update(driver, &mut cx)?;
        if let Some(status) = cx.status {
            return Ok(status);
        }
        if cx.rings_bell {
            terminal.ring_bell();
        }
        if cx.now < next_frame && !cx.is_frame_urgent {
            cx.wake_at(Some(next_frame));
        } else if terminal.draw(|surface| application.draw(driver, surface)) {
            next_frame = cx.now + application.frame_time(terminal.surface().size());
        }

        cx.wake_at(driver.deadline());
        let interests = driver.fds().map(Interest::Read).chain(announcements.interest());
        let ready = terminal.wait(interests, cx.deadline)?;
        announcements.fill(&ready);
        cx = Context::after_wait(&ready, driver)?;
        while !cx.is_quitting()
            && let Some(key) = terminal.read_key()
        {
            cx.draw_now();
            application.press(driver, key, &mut cx)?;
        }
        if let Some(status) = cx.status {
            return Ok(status);
        }
    }
}
