//! What each key and mouse button does, given what the player is in the middle of.

use std::time::{Duration, Instant};

use super::pacer::{Action, Pacer, Peek, Until};
use crate::{
    grid::Dir,
    mazewar::{
        rules::{Command, MatchLength, Side},
        view::ChatText,
    },
    term::{Button, Click, Key, LineEditor},
};

/// A button's release may never be reported. After this long, a key ends its peek as well.
const BUTTON_TRUST: Duration = Duration::from_secs(2);

/// What a key means, unless it steers the rat or changes only the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Intent {
    Say(ChatText),
    CallMatch,
    Quit,
    /// The answer to a question is yes.
    Confirmed(Question),
}

/// What the player must confirm, since its key is next to those that turn and fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Quit,
    CallMatch(MatchLength),
}

impl Question {
    fn is_confirmed_by(self, key: Key) -> bool {
        match (self, key.lowercase()) {
            (Self::Quit, key) => key == Key::Char('y') || is_quit(key),
            (Self::CallMatch(_), key) => key == Key::Char('m'),
        }
    }
}

/// A page that covers the game until a key closes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Help,
    Scoreboard,
}

impl Overlay {
    /// The overlay after a key. Its own key opens and closes it, and any other closes it.
    pub fn after(open: Option<Self>, key: Key) -> Option<Self> {
        match key {
            Key::Char('?') => Some(Self::Help).filter(|&it| open != Some(it)),
            Key::Tab => Some(Self::Scoreboard).filter(|&it| open != Some(it)),
            _ if is_press(key) => None,
            _ => open,
        }
    }
}

/// Whether the user pressed a key or a button, as against resizing, pasting or letting go.
fn is_press(key: Key) -> bool {
    !matches!(key, Key::Resize | Key::Pasted(_) | Key::Mouse(Click::Released(_)))
}

/// Looking at the scores or the help, or starting to chat, leaves the podium open.
pub fn closes_podium(key: Key) -> bool {
    is_press(key) && !matches!(key.lowercase(), Key::Tab | Key::Char('?' | 't'))
}

pub fn is_quit(key: Key) -> bool {
    matches!(key.lowercase(), Key::Char('q') | Key::Delete)
}

#[derive(Debug, Default)]
pub struct Controls {
    /// With the time at which it began.
    peek: Option<(Peek, Instant)>,
    overlay: Option<Overlay>,
    /// The line of chat that is being typed.
    draft: Option<LineEditor>,
    question: Option<Question>,
    pacer: Pacer,
}

impl Controls {
    pub fn peek(&self) -> Option<Peek> {
        self.peek.map(|(peek, _)| peek)
    }

    pub fn overlay(&self) -> Option<Overlay> {
        self.overlay
    }

    pub fn draft(&self) -> Option<&LineEditor> {
        self.draft.as_ref()
    }

    pub fn question(&self) -> Option<Question> {
        self.question
    }

    /// The next key answers it. One that means no still does its usual job, but for Esc and Enter.
    pub fn ask(&mut self, question: Question) {
        self.question = Some(question);
    }

    /// Takes in a key. What it asks of the rat comes out of [`Self::poll`].
    pub fn press(&mut self, now: Instant, key: Key) -> Option<Intent> {
        let is_mouse = matches!(key, Key::Mouse(_));
        if self.draft.is_some() && !is_mouse {
            return self.edit_draft(key);
        }
        if is_press(key) {
            self.peek.take_if(|&mut (peek, since)| match peek.until {
                Until::NextKey => true,
                Until::Release => !is_mouse && since + BUTTON_TRUST <= now,
            });
        }
        let question = self.question.take_if(|_| is_press(key));
        if let Some(question) = question.filter(|question| question.is_confirmed_by(key)) {
            return Some(Intent::Confirmed(question));
        }
        let has_something_to_close = self.overlay.is_some() || question.is_some();
        self.overlay = Overlay::after(self.overlay, key);
        match key.lowercase() {
            _ if is_quit(key) => return Some(Intent::Quit),
            Key::Escape | Key::Enter if has_something_to_close => {}
            Key::Char('m') => return Some(Intent::CallMatch),
            Key::Char('t') => self.draft = Some(LineEditor::default()),
            key => self.pacer.press(now, action(key)?),
        }
        None
    }

    /// The next command that is due. Call it until there is none, and again at the deadline.
    pub fn poll(&mut self, now: Instant, can_peek: impl Fn(Side) -> bool) -> Option<Command> {
        loop {
            match self.pacer.poll(now)? {
                Action::Command(command) if self.peek.is_none() => return Some(command),
                // A rat cannot move or fire while a button holds its head round a corner.
                Action::Command(_) => {}
                Action::Peek(peek) => self.peek = can_peek(peek.side).then_some((peek, now)),
                Action::StopPeeking => self.peek = None,
            }
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.pacer.deadline()
    }

    /// Drops the peek and any waiting steps, which were meant for where the rat no longer is.
    pub fn reset(&mut self) {
        self.peek = None;
        self.pacer.clear();
    }

    fn edit_draft(&mut self, key: Key) -> Option<Intent> {
        match key {
            Key::Enter => return self.draft.take()?.text().trim().parse().ok().map(Intent::Say),
            Key::Escape => self.draft = None,
            _ => self.draft.as_mut()?.press(key, |text| text.parse::<ChatText>().is_ok()),
        }
        None
    }
}

fn action(key: Key) -> Option<Action> {
    let peek = |side, until| Action::Peek(Peek { side, until });
    Some(match key {
        Key::Char('a' | '4') => Action::Command(Command::About),
        Key::Char('s' | '5') | Key::Arrow(Dir::Left) => Action::Command(Command::Left),
        Key::Char('d' | '6') | Key::Arrow(Dir::Up) => Action::Command(Command::Forward),
        Key::Char('f' | ',') | Key::Arrow(Dir::Right) => Action::Command(Command::Right),
        Key::Char(' ') | Key::Escape | Key::Arrow(Dir::Down) => Action::Command(Command::Back),
        Key::Char('k') | Key::Enter => Action::Command(Command::Fire),
        Key::Char('j') => peek(Side::Left, Until::NextKey),
        Key::Char('l') => peek(Side::Right, Until::NextKey),
        Key::Mouse(Click::Pressed(Button::Middle)) => Action::Command(Command::Fire),
        Key::Mouse(Click::Pressed(Button::Left)) => peek(Side::Left, Until::Release),
        Key::Mouse(Click::Pressed(Button::Right)) => peek(Side::Right, Until::Release),
        Key::Mouse(Click::Released(Button::Left | Button::Right)) => Action::StopPeeking,
        _ => return None,
    })
}
