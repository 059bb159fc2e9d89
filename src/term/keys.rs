//! Keys and mouse buttons.

use std::iter;

use super::Screen;
use crate::grid::Dir;

/// An ncurses key code: a byte as it was typed, or one of the named keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub i32);

impl Key {
    pub const BACKSPACE: Self = Self(ncurses::KEY_BACKSPACE);
    pub const DELETE: Self = Self(ncurses::KEY_DC);
    pub const ESCAPE: Self = Self(0x1b);
    /// Ask [`Screen::clicks`] what the mouse did.
    pub const MOUSE: Self = Self(ncurses::KEY_MOUSE);
    /// [`Screen::size`] has changed: place and paint every panel again.
    pub const RESIZE: Self = Self(ncurses::KEY_RESIZE);

    pub fn byte(self) -> Option<u8> {
        self.0.try_into().ok()
    }

    pub fn arrow(self) -> Option<Dir> {
        match self.0 {
            ncurses::KEY_UP => Some(Dir::Up),
            ncurses::KEY_RIGHT => Some(Dir::Right),
            ncurses::KEY_DOWN => Some(Dir::Down),
            ncurses::KEY_LEFT => Some(Dir::Left),
            _ => None,
        }
    }

    pub fn is_enter(self) -> bool {
        matches!(self.byte(), Some(b'\n' | b'\r')) || self.0 == ncurses::KEY_ENTER
    }

    /// Terminals disagree on what Backspace sends, so every form counts.
    pub fn is_erase(self) -> bool {
        self == Self::BACKSPACE
            || matches!(self.byte(), Some(0x08 | 0x7f))
            || self.is(ncurses::erasechar())
    }

    /// The key that clears a line, usually Ctrl-U.
    pub fn is_kill(self) -> bool {
        self.is(ncurses::killchar())
    }

    fn is(self, setting: Option<char>) -> bool {
        setting.is_some_and(|setting| self.0 == setting as i32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Click {
    Pressed(Button),
    Released(Button),
}

const CLICKS: [(i32, Click); 6] = [
    (ncurses::BUTTON1_PRESSED, Click::Pressed(Button::Left)),
    (ncurses::BUTTON2_PRESSED, Click::Pressed(Button::Middle)),
    (ncurses::BUTTON3_PRESSED, Click::Pressed(Button::Right)),
    (ncurses::BUTTON1_RELEASED, Click::Released(Button::Left)),
    (ncurses::BUTTON2_RELEASED, Click::Released(Button::Middle)),
    (ncurses::BUTTON3_RELEASED, Click::Released(Button::Right)),
];

impl Screen {
    /// The next key, if one has been typed. It does not wait.
    pub fn read_key(&self) -> Option<Key> {
        Some(Key(ncurses::wgetch(self.input))).filter(|key| key.0 != ncurses::ERR)
    }

    pub fn listen_to_mouse(&self) {
        let mask = CLICKS.iter().fold(0, |mask, (bit, _)| mask | bit);
        ncurses::mousemask(mask as ncurses::mmask_t, None);
        // Otherwise ncurses waits to merge each press and release into one click.
        ncurses::mouseinterval(0);
    }

    /// What one [`Key::MOUSE`] stands for, oldest first.
    pub fn clicks(&self) -> Vec<Click> {
        let newest_first = iter::from_fn(|| {
            let mut event = ncurses::MEVENT { id: 0, x: 0, y: 0, z: 0, bstate: 0 };
            (ncurses::getmouse(&mut event) == ncurses::OK).then_some(event.bstate as i32)
        });
        let mut clicks: Vec<_> = newest_first
            .filter_map(|state| CLICKS.into_iter().find(|(bit, _)| state & bit != 0))
            .map(|(_, click)| click)
            .collect();
        clicks.reverse();
        clicks
    }
}
