//! A terminal emulator: `vt100`, plus the line-drawing character sets that it lacks.

use std::num::NonZero;

/// A program that prints without end must not fill our memory.
const MAX_KEPT_BYTES: usize = 64 << 20;
const ESCAPE: u8 = 0x1b;
const SHIFT_OUT: u8 = 0x0e;
const SHIFT_IN: u8 = 0x0f;

pub struct Emulator {
    pub parser: vt100::Parser,
    pub received: Vec<u8>,
    state: State,
    /// Whether each of the two character sets is the line-drawing one.
    draws_lines: [bool; 2],
    active_set: usize,
}

#[derive(Clone, Copy)]
enum State {
    Text,
    Escape,
    Sequence,
    Choosing(usize),
}

impl Emulator {
    pub fn new(rows: u16, columns: u16) -> Self {
        let side = |cells| NonZero::new(cells).unwrap_or(NonZero::<u16>::MIN);
        Self {
            parser: vt100::Parser::new(side(rows), side(columns), 0),
            received: Vec::new(),
            state: State::Text,
            draws_lines: [false; 2],
            active_set: 0,
        }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.received.extend(bytes.iter().take(MAX_KEPT_BYTES - self.received.len()));
        let mut translated = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            match self.advance(byte) {
                Some(line) => translated.extend(line.encode_utf8(&mut [0; 4]).bytes()),
                None => translated.push(byte),
            }
        }
        self.parser.process(&translated);
    }

    /// The line that this byte draws, if it draws one.
    fn advance(&mut self, byte: u8) -> Option<char> {
        match (self.state, byte) {
            (_, ESCAPE) => self.state = State::Escape,
            (State::Escape, b'[') => self.state = State::Sequence,
            (State::Escape, b'(' | b')') => self.state = State::Choosing((byte == b')').into()),
            (State::Escape, _) | (State::Sequence, b'@'..) => self.state = State::Text,
            (State::Choosing(set), _) => {
                self.draws_lines[set] = byte == b'0';
                self.state = State::Text;
            }
            (State::Text, SHIFT_OUT | SHIFT_IN) => self.active_set = (byte == SHIFT_OUT).into(),
            (State::Text, _) if self.draws_lines[self.active_set] => {
                let index = b"jklmnqtuvwx,+.-".iter().position(|&code| code == byte)?;
                return "┘┐┌└┼─├┤┴┬│←→↓↑".chars().nth(index);
            }
            _ => {}
        }
        None
    }
}
