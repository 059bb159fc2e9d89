//! The terminal as our own programs use it: frames out, whole keys in, and one place to sleep.

use std::{
    io::{self, IsTerminal},
    time::Instant,
};

use nix::sys::{signal::Signal, termios::tcdrain};

use super::{
    Decoder, Screen,
    display::{Display, discard_keys},
    input::Keyboard,
    modes::MOUSE_ON,
    screen::ScreenError,
    surface_panel::SurfacePanel,
};
use crate::{
    io::{Interest, Poller, Ready, STDIN, STDOUT},
    ui::{Key, Surface},
};

/// The terminal in game mode: no echo, no line editing, no cursor. Dropping it restores them.
///
/// Nothing here blocks. While the terminal is slow or stalled, frames are skipped, and the newest
/// one is sent when it has caught up.
pub struct Terminal {
    surface: Surface,
    panel: SurfacePanel,
    display: Display,
    keyboard: Keyboard,
    poller: Poller,
}

impl Terminal {
    /// From here on the process hears signals only through [`Self::wait`].
    pub fn open() -> Result<Self, ScreenError> {
        if !(STDIN.is_terminal() && STDOUT.is_terminal()) {
            return Err(ScreenError::NotATerminal);
        }
        // A background job is stopped here, while `kill` can still end it.
        tcdrain(STDOUT).map_err(io::Error::from)?;
        let poller = Poller::new()?;
        let display = Display::open()?;
        let keyboard = Keyboard::new(Decoder::for_terminfo());
        let (surface, panel) = (blank_surface(&display.screen), SurfacePanel::default());
        Ok(Self { surface, panel, display, keyboard, poller })
    }

    /// Its size, colours and character set are the terminal's.
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// Has a frame drawn, for the next wait to send. Returns whether it differs from the last.
    pub fn draw(&mut self, draw: impl FnOnce(&mut Surface)) -> bool {
        self.surface.next_frame();
        draw(&mut self.surface);
        self.panel.show(&self.display.screen, &self.surface)
    }

    /// For a `Map`, whose panels lie beneath whatever is drawn on the surface.
    pub fn screen(&self) -> Screen {
        self.display.screen.share()
    }

    /// It sounds with the next frame.
    pub fn ring_bell(&mut self) {
        self.display.is_bell_due = true;
    }

    /// Has clicks reported as [`Key::Mouse`].
    pub fn enable_mouse(&mut self) {
        self.display.enable(MOUSE_ON);
    }

    /// Sends what has been drawn, then sleeps until there is a key, another descriptor is ready, a
    /// signal comes or the deadline passes. It looks after resizing, Ctrl-Z and `fg` by itself, and
    /// sets the terminal up afresh for a user who is back.
    pub fn wait<'fd>(
        &mut self,
        interests: impl IntoIterator<Item = Interest<'fd>>,
        deadline: Option<Instant>,
    ) -> io::Result<Ready> {
        let Self { display, keyboard, poller, .. } = self;
        if display.send_frame().is_err() {
            return Ok(Ready::stopped(poller.stop(Signal::SIGHUP)));
        }
        let own = [Interest::Read(STDIN)].into_iter().chain(display.output.interest());
        let deadline = deadline.into_iter().chain(keyboard.deadline()).min();
        let mut may_be_resized = false;
        let mut ready = poller.wait_with(own.chain(interests), deadline, |signal| {
            may_be_resized = true;
            display.handle_signal(signal)
        })?;

        if ready.has_hung_up(STDIN) {
            ready.stop = Some(poller.stop(Signal::SIGHUP));
        } else if ready.stop.is_some() {
            discard_keys();
        } else {
            keyboard.update(&ready);
            if may_be_resized && display.measure() {
                // In a resize, ncurses crops and stretches the panels.
                (self.surface, self.panel) = (blank_surface(&display.screen), Default::default());
            }
        }
        Ok(ready)
    }

    /// The next of the keys that the last wait found. Those are few, so a loop over this ends.
    pub fn read_key(&mut self) -> Option<Key> {
        loop {
            match self.keyboard.next_key()? {
                Key::Repaint => self.display.repaint(),
                key => return Some(key),
            }
        }
    }
}

fn blank_surface(screen: &Screen) -> Surface {
    Surface::new(screen.size(), screen.colours(), screen.charset())
}
