//! What each key and mouse button means, and the one thing that they remember: a peek.

use crate::{
    grid::Dir,
    mazewar::rules::{Command, Side},
    term::{Button, Click, Key},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Command(Command),
    Quit,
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
pub struct Controls {
    peek: Option<Peek>,
}

impl Controls {
    pub fn peek(&self) -> Option<Peek> {
        self.peek
    }

    pub fn stop_peeking(&mut self) {
        self.peek = None;
    }

    pub fn handle(&mut self, key: Key, can_peek: impl Fn(Side) -> bool) -> Option<Action> {
        // A peek that began with a key ends here, whatever else the input goes on to do.
        self.peek = self.peek.filter(|peek| peek.until == Until::Release);
        match meaning(key)? {
            Meaning::Quit => return Some(Action::Quit),
            // A rat with its head round a corner can neither move nor fire.
            Meaning::Command(command) if self.peek.is_none() => {
                return Some(Action::Command(command));
            }
            Meaning::Command(_) => {}
            Meaning::Peek(peek) => self.peek = can_peek(peek.side).then_some(peek),
            Meaning::StopPeeking => self.stop_peeking(),
        }
        None
    }
}

enum Meaning {
    Command(Command),
    Peek(Peek),
    StopPeeking,
    Quit,
}

fn meaning(key: Key) -> Option<Meaning> {
    let peek = |side| Meaning::Peek(Peek { side, until: Until::NextKey });
    Some(match key.lowercase() {
        Key::Char('a' | '4') => Meaning::Command(Command::About),
        Key::Char('s' | '5') | Key::Arrow(Dir::Left) => Meaning::Command(Command::Left),
        Key::Char('d' | '6') | Key::Arrow(Dir::Up) => Meaning::Command(Command::Forward),
        Key::Char('f' | ',') | Key::Arrow(Dir::Right) => Meaning::Command(Command::Right),
        Key::Char(' ') | Key::Escape | Key::Arrow(Dir::Down) => Meaning::Command(Command::Back),
        Key::Char('j') => peek(Side::Left),
        Key::Char('k') | Key::Enter => Meaning::Command(Command::Fire),
        Key::Char('l') => peek(Side::Right),
        Key::Char('q') | Key::Delete => Meaning::Quit,
        Key::Mouse(click) => click_meaning(click)?,
        _ => return None,
    })
}

fn click_meaning(click: Click) -> Option<Meaning> {
    let peek = |side| Meaning::Peek(Peek { side, until: Until::Release });
    match click {
        Click::Pressed(Button::Left) => Some(peek(Side::Left)),
        Click::Pressed(Button::Middle) => Some(Meaning::Command(Command::Fire)),
        Click::Pressed(Button::Right) => Some(peek(Side::Right)),
        Click::Released(Button::Left | Button::Right) => Some(Meaning::StopPeeking),
        Click::Released(Button::Middle) => None,
    }
}
