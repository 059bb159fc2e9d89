//! Turns bytes into whole keys.
//!
//! It follows the grammar of escape sequences (ECMA-48) and not a list of them. So it finds the
//! end of a sequence that it does not know, and none is ever played as Esc and some letters.

use std::{collections::VecDeque, mem};

use crate::{
    grid::Dir,
    ui::{Button, Click, Key},
};

const ESC: u8 = 0x1b;
const BELL: u8 = 0x07;
/// Longer than any sequence that means something to us. The rest of a longer one is not kept.
const MAX_SEQUENCE: usize = 32;

/// What the decoder is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfinished {
    /// An Esc, which is either the key or the start of a sequence. Only time can tell.
    Escape,
    /// A sequence or a character, whose rest should be on its way.
    Sequence,
    Paste,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Ground,
    Escape,
    /// rxvt puts one more Esc before a sequence, to say that Alt was held.
    TwoEscapes,
    /// Inside a UTF-8 character, with or without the Esc of Alt before it.
    Character,
    /// After `Esc [` or `Esc O`, until the final byte.
    Parameters,
    /// A sequence that ends after so many more bytes, whatever they are.
    Fixed(u8),
    /// A terminal's answer to some earlier program, which ends with a bell or `Esc \`.
    ControlString,
}

#[derive(Debug, Default)]
pub struct Decoder {
    /// What this terminal sends besides the standard forms.
    extra_keys: Vec<(Vec<u8>, Key)>,
    state: State,
    sequence: Vec<u8>,
    is_in_paste: bool,
    /// The older form of mouse report does not say which button was released.
    last_pressed: Option<Button>,
    previous_byte: u8,
    keys: VecDeque<Key>,
}

impl Decoder {
    pub fn with_extra_keys(extra_keys: Vec<(Vec<u8>, Key)>) -> Self {
        Self { extra_keys, ..Self::default() }
    }

    pub fn next_key(&mut self) -> Option<Key> {
        self.keys.pop_front()
    }

    pub fn unfinished(&self) -> Option<Unfinished> {
        match self.state {
            _ if self.is_in_paste => Some(Unfinished::Paste),
            State::Ground => None,
            State::Escape | State::TwoEscapes => Some(Unfinished::Escape),
            _ => Some(Unfinished::Sequence),
        }
    }

    /// Gives up on the rest. A lone Esc was the key, and any other fragment is dropped.
    pub fn time_out(&mut self) {
        if self.unfinished() == Some(Unfinished::Escape) {
            self.keys.extend(self.sequence.iter().map(|_| Key::Escape));
        }
        self.is_in_paste = false;
        self.reset();
    }

    /// Whether the last byte was the first of an unfinished sequence.
    pub fn has_just_begun(&self) -> bool {
        self.sequence.len() == 1
    }

    /// Gives up on an Esc or a control string, for a caller who has no clock to time them by.
    pub fn time_out_escape(&mut self) {
        if self.unfinished() == Some(Unfinished::Escape) || self.state == State::ControlString {
            self.time_out();
        }
    }

    /// Takes a code from `getch`: a byte, or a key that ncurses has recognised.
    pub fn push_code(&mut self, code: i32) {
        if let Ok(byte) = u8::try_from(code) {
            return self.push(byte);
        }
        self.time_out();
        self.keys.push_back(match code {
            ncurses::KEY_UP => Key::Arrow(Dir::Up),
            ncurses::KEY_RIGHT => Key::Arrow(Dir::Right),
            ncurses::KEY_DOWN => Key::Arrow(Dir::Down),
            ncurses::KEY_LEFT => Key::Arrow(Dir::Left),
            ncurses::KEY_ENTER => Key::Enter,
            ncurses::KEY_BACKSPACE => Key::Backspace,
            ncurses::KEY_DC => Key::Delete,
            _ => return,
        });
    }

    pub fn push(&mut self, byte: u8) {
        let next = self.next_state(byte);
        if self.sequence.len() < MAX_SEQUENCE {
            self.sequence.push(byte);
        }
        match next {
            Next::Continue(State::Character) if self.has_whole_character() => self.finish(),
            Next::Continue(state) => self.state = state,
            Next::Finish => self.finish(),
            Next::Restart => {
                let had_two_escapes = self.state == State::TwoEscapes;
                self.reset();
                if had_two_escapes {
                    self.emit(Key::Escape);
                    self.push(ESC);
                }
                self.push(byte);
            }
        }
        self.previous_byte = byte;
    }

    fn next_state(&self, byte: u8) -> Next {
        use Next::{Continue, Finish, Restart};
        match (self.state, byte) {
            (State::Ground, ESC) => Continue(State::Escape),
            (State::Escape, ESC) if !self.is_in_paste => Continue(State::TwoEscapes),
            (State::Escape, ESC) => Restart,
            (State::Escape | State::TwoEscapes, b'[' | b'O') => Continue(State::Parameters),
            (State::Escape, b']' | b'P' | b'_') => Continue(State::ControlString),
            (State::Ground | State::Escape, 0xc2..=0xf4) => Continue(State::Character),
            (State::Ground | State::Escape, _) => Finish,

            (State::Character, 0x80..=0xbf) => Continue(State::Character),

            (State::Parameters, _) => match (&self.sequence[1..], byte) {
                // The older mouse report: a button, a column and a row follow.
                (b"[", b'M') => Continue(State::Fixed(3)),
                // F1 to F5 on the Linux console.
                (b"[", b'[') => Continue(State::Fixed(1)),
                // Two endings outside the standard: rxvt's for Shift, and the keypad's space.
                ([b'[', b'0'..=b'9', ..], b'$') | (b"O", b' ') => Finish,
                (_, b' '..=b'?') => Continue(State::Parameters),
                (_, b'@'..=b'~') => Finish,
                _ => Restart,
            },

            // Alt-], Alt-Shift-P and Alt-_ send an opener too, but no answer goes on as typing does.
            (State::ControlString, _) if self.sequence.len() == 2 => match (self.sequence[1], byte)
            {
                (b']', b'0'..=b'9') | (b'P', b'!'..=b'>') | (b'_', b'G') => Continue(self.state),
                _ => Restart,
            },

            (State::Fixed(1), _) | (State::ControlString, BELL) => Finish,
            (State::Fixed(left), _) => Continue(State::Fixed(left - 1)),
            (State::ControlString, b' '..) => Continue(State::ControlString),
            (State::TwoEscapes | State::Character | State::ControlString, _) => Restart,
        }
    }

    /// Also true once no further byte could make it valid.
    fn has_whole_character(&self) -> bool {
        str::from_utf8(&self.sequence).err().is_none_or(|error| error.error_len().is_some())
    }

    fn finish(&mut self) {
        let sequence = mem::take(&mut self.sequence);
        match &sequence[..] {
            b"\x1b[200~" => self.is_in_paste = true,
            b"\x1b[201~" => self.is_in_paste = false,
            b"\n" if self.is_in_paste && self.previous_byte == b'\r' => {}
            _ => {
                if let Some(key) = self.interpret(&sequence) {
                    self.emit(key);
                }
            }
        }
        self.sequence = sequence;
        self.reset();
    }

    fn reset(&mut self) {
        self.state = State::Ground;
        self.sequence.clear();
    }

    fn emit(&mut self, key: Key) {
        self.keys.extend(match key {
            _ if !self.is_in_paste => Some(key),
            Key::Char(character) => Some(Key::Pasted(character)),
            Key::Enter | Key::Tab => Some(Key::Pasted(' ')),
            _ => None,
        });
    }

    fn interpret(&mut self, sequence: &[u8]) -> Option<Key> {
        Some(match sequence {
            b"\r" | b"\n" | b"\x1bOM" => Key::Enter,
            b"\t" => Key::Tab,
            // Terminals disagree on what Backspace sends, so both forms count.
            b"\x08" | b"\x7f" => Key::Backspace,
            b"\x0c" => Key::Repaint,
            b"\x17" => Key::EraseWord,
            b"\x1b[3~" => Key::Delete,
            // xterm's two forms, then those of the Linux console and of rxvt.
            b"\x01" | b"\x1b[H" | b"\x1bOH" | b"\x1b[1~" | b"\x1b[7~" => Key::Home,
            b"\x05" | b"\x1b[F" | b"\x1bOF" | b"\x1b[4~" | b"\x1b[8~" => Key::End,
            // `O` in application cursor mode, and `[` in normal mode.
            [ESC, b'[' | b'O', b'A'] => Key::Arrow(Dir::Up),
            [ESC, b'[' | b'O', b'B'] => Key::Arrow(Dir::Down),
            [ESC, b'[' | b'O', b'C'] => Key::Arrow(Dir::Right),
            [ESC, b'[' | b'O', b'D'] => Key::Arrow(Dir::Left),
            [ESC, b'[', b'M', code, _, _] => self.click(code.checked_sub(b' ')?, false)?,
            [ESC, b'[', b'<', parameters @ .., end @ (b'M' | b'm')] => {
                let code = str::from_utf8(parameters).ok()?.split(';').next()?.parse().ok()?;
                self.click(code, *end == b'm')?
            }
            _ => match self.extra_keys.iter().find(|(bytes, _)| bytes == sequence) {
                Some(&(_, key)) => key,
                None => {
                    let character = str::from_utf8(sequence).ok()?.chars().next()?;
                    (!character.is_control()).then_some(Key::Char(character))?
                }
            },
        })
    }

    /// The wheels, further buttons and mere motion have higher codes, and mean nothing.
    fn click(&mut self, code: u8, is_release: bool) -> Option<Key> {
        const SHIFT_ALT_CONTROL: u8 = 0b11100;
        let button = match code & !SHIFT_ALT_CONTROL {
            0 => Button::Left,
            1 => Button::Middle,
            2 => Button::Right,
            3 => return Some(Key::Mouse(Click::Released(self.last_pressed?))),
            _ => return None,
        };
        if is_release {
            return Some(Key::Mouse(Click::Released(button)));
        }
        self.last_pressed = Some(button);
        Some(Key::Mouse(Click::Pressed(button)))
    }
}

/// What a byte does to the sequence so far.
enum Next {
    Continue(State),
    Finish,
    /// The byte cannot belong to it, and begins the next one.
    Restart,
}
