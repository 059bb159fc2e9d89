//! What each key and mouse button means, and the one thing that they remember: a peek.

use crate::{
    grid::Dir,
    mazewar::rules::{Command, Side},
    term::{Button, Click, Key},
};

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Key(Key),
    Click(Click),
}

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

    pub fn handle(&mut self, input: Input, can_peek: impl Fn(Side) -> bool) -> Option<Action> {
        // A peek that began with a key ends here, whatever else the input goes on to do.
        self.peek = self.peek.filter(|peek| peek.until == Until::Release);
        match meaning(input)? {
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

fn meaning(input: Input) -> Option<Meaning> {
    match input {
        Input::Key(key) => key_meaning(key),
        Input::Click(click) => click_meaning(click),
    }
}

fn key_meaning(key: Key) -> Option<Meaning> {
    let peek = |side| Meaning::Peek(Peek { side, until: Until::NextKey });
    Some(match (key.byte(), key.arrow()) {
        (Some(b'a' | b'4'), _) => Meaning::Command(Command::About),
        (Some(b's' | b'5'), _) | (_, Some(Dir::Left)) => Meaning::Command(Command::Left),
        (Some(b'd' | b'6'), _) | (_, Some(Dir::Up)) => Meaning::Command(Command::Forward),
        (Some(b'f' | b','), _) | (_, Some(Dir::Right)) => Meaning::Command(Command::Right),
        (Some(b' '), _) | (_, Some(Dir::Down)) => Meaning::Command(Command::Back),
        (Some(b'j'), _) => peek(Side::Left),
        (Some(b'k'), _) => Meaning::Command(Command::Fire),
        (Some(b'l'), _) => peek(Side::Right),
        (Some(b'q'), _) => Meaning::Quit,
        _ if key.is_enter() => Meaning::Command(Command::Fire),
        _ if key == Key::ESCAPE => Meaning::Command(Command::Back),
        _ if key == Key::DELETE => Meaning::Quit,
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
