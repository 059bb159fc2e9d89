//! Keys and mouse buttons.

use crate::grid::Dir;

/// One whole key. Those that neither game uses are never reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A typed character, which is never a control code.
    Char(char),
    /// One character of pasted text, in which line ends have become spaces. It is no command.
    Pasted(char),
    Arrow(Dir),
    /// Home, or Ctrl-A.
    Home,
    /// End, or Ctrl-E.
    End,
    Enter,
    Tab,
    Backspace,
    Delete,
    Escape,
    /// Ctrl-W.
    EraseWord,
    /// The terminal's kill character, usually Ctrl-U.
    ClearLine,
    /// Ctrl-L, which a `Terminal` answers itself.
    Repaint,
    Mouse(Click),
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

impl Key {
    /// The key as it would be without Shift or Caps Lock.
    pub fn lowercase(self) -> Self {
        match self {
            Self::Char(character) => Self::Char(character.to_ascii_lowercase()),
            _ => self,
        }
    }
}
