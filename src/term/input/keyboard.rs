//! Reads whole keys from standard input, without ever waiting for one.

use std::{
    env,
    ffi::c_int,
    time::{Duration, Instant},
};

use nix::{
    sys::termios::{SpecialCharacterIndices, tcgetattr},
    unistd::read,
};

use super::{Decoder, decoder::Unfinished};
use crate::{
    grid::Dir,
    io::{Ready, STDIN},
    term::terminfo,
    ui::Key,
};

/// How long a lone Esc waits for the rest of a sequence, unless `ESCDELAY` says otherwise.
const USUAL_ESCAPE_DELAY_MS: u32 = 25;
/// How long a sequence may take, or a paste may pause, as they can on a poor network.
const SEQUENCE_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Keyboard {
    decoder: Decoder,
    escape_delay: Duration,
    /// The bytes that the last wait found and that are not yet read. The kernel holds at most
    /// 4096, so even an endless stream of keys lets the caller draw and hear signals.
    available: usize,
    last_input: Instant,
    sequence_began: Instant,
}

impl Keyboard {
    pub fn new(decoder: Decoder) -> Self {
        let delay = env::var("ESCDELAY").ok().and_then(|delay| delay.parse().ok());
        let escape_delay = Duration::from_millis(delay.unwrap_or(USUAL_ESCAPE_DELAY_MS).into());
        let now = Instant::now();
        Self { decoder, escape_delay, available: 0, last_input: now, sequence_began: now }
    }

    /// When to give up on the rest of a key.
    pub fn deadline(&self) -> Option<Instant> {
        let sequence_delay = self.escape_delay.max(SEQUENCE_DELAY);
        Some(match self.decoder.unfinished()? {
            Unfinished::Escape => self.last_input + self.escape_delay,
            // From its start, or keys typed after Alt-] could prolong the wait for ever.
            Unfinished::Sequence => self.sequence_began + sequence_delay,
            Unfinished::Paste => self.last_input + sequence_delay,
        })
    }

    /// Call this after each wait for standard input.
    pub fn update(&mut self, ready: &Ready) {
        self.available = if ready.has(STDIN) { unread_bytes() } else { 0 };
        if self.available > 0 {
            self.last_input = Instant::now();
        } else if self.deadline().is_some_and(|deadline| deadline <= Instant::now()) {
            self.decoder.time_out();
        }
    }

    /// Reads a byte at a time, so that what is typed after the last key is left for the shell.
    pub fn next_key(&mut self) -> Option<Key> {
        loop {
            if let Some(key) = self.decoder.next_key() {
                return Some(key);
            }
            self.available = self.available.checked_sub(1)?;
            let mut byte = [0];
            if read(STDIN, &mut byte) == Ok(1) {
                self.decoder.push(byte[0]);
                if self.decoder.has_just_begun() {
                    self.sequence_began = self.last_input;
                }
            }
        }
    }
}

impl Decoder {
    /// Knows the erase and kill characters of the terminal on standard input.
    pub fn for_stdin() -> Self {
        Self::with_extra_keys(editing_keys())
    }

    /// Also knows the keys in its terminfo entry, for which it needs an open screen.
    pub fn for_terminfo() -> Self {
        let named = [
            (c"kcuu1", Key::Arrow(Dir::Up)),
            (c"kcud1", Key::Arrow(Dir::Down)),
            (c"kcuf1", Key::Arrow(Dir::Right)),
            (c"kcub1", Key::Arrow(Dir::Left)),
            (c"khome", Key::Home),
            (c"kend", Key::End),
            (c"kdch1", Key::Delete),
            (c"kent", Key::Enter),
        ];
        let mut keys = editing_keys();
        keys.extend(named.map(|(name, key)| (terminfo::string(name), key)));
        Self::with_extra_keys(keys)
    }
}

fn editing_keys() -> Vec<(Vec<u8>, Key)> {
    use SpecialCharacterIndices::{VERASE, VKILL};
    let keys = [control_key(VERASE, Key::Backspace), control_key(VKILL, Key::ClearLine)];
    keys.into_iter().flatten().collect()
}

fn control_key(setting: SpecialCharacterIndices, key: Key) -> Option<(Vec<u8>, Key)> {
    Some((vec![tcgetattr(STDIN).ok()?.control_chars[setting as usize]], key))
}

#[allow(unsafe_code)]
fn unread_bytes() -> usize {
    let mut count: c_int = 0;
    // SAFETY: FIONREAD writes one `int`, and is given one.
    unsafe { libc::ioctl(libc::STDIN_FILENO, libc::FIONREAD, &mut count) };
    count.try_into().unwrap_or(0)
}
