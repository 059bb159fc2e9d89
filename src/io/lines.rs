//! Reading lines without blocking. A player stuck on an empty pipe could neither play nor be told to
//! stop.

use std::{
    collections::VecDeque,
    io,
    os::fd::{AsFd, BorrowedFd},
};

use encoding_rs::{Decoder, UTF_8};
use nix::{errno::Errno, unistd::read};

use super::Interest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a line may have at most {0} bytes")]
pub struct LineTooLong(usize);

/// Makes lines of bytes, which are UTF-8 unless a byte-order mark says that they are UTF-16.
pub struct LineSplitter {
    decoder: Decoder,
    max_bytes: usize,
    lines: VecDeque<Result<String, LineTooLong>>,
    /// The line being read, or `None` while the rest of an overlong one is skipped.
    unfinished: Option<String>,
    has_ended: bool,
}

impl LineSplitter {
    pub fn new(max_bytes: usize) -> Self {
        Self {
            decoder: UTF_8.new_decoder(),
            max_bytes,
            lines: VecDeque::new(),
            unfinished: Some(String::new()),
            has_ended: false,
        }
    }

    /// What to wait for before [`Self::read_from`]: nothing, until every line so far has been taken.
    pub fn interest<'fd>(&self, source: BorrowedFd<'fd>) -> Option<Interest<'fd>> {
        (self.lines.is_empty() && !self.has_ended).then_some(Interest::Read(source))
    }

    /// Reads once, from a source that a wait has found ready.
    pub fn read_from(&mut self, source: impl AsFd) -> io::Result<()> {
        let mut buffer = [0; 4096];
        match read(source, &mut buffer) {
            Ok(0) => self.end(),
            Ok(length) => self.push(&buffer[..length]),
            Err(Errno::EAGAIN) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// The next line, without its LF or CRLF.
    pub fn next_line(&mut self) -> Option<Result<String, LineTooLong>> {
        self.lines.pop_front()
    }

    /// How many lines have yet to be taken.
    pub fn waiting(&self) -> usize {
        self.lines.len()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether input has ended, and its last line has been taken.
    pub fn is_exhausted(&self) -> bool {
        self.lines.is_empty() && self.has_ended
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let room = self.decoder.max_utf8_buffer_length(bytes.len()).expect("a read is short");
        let mut text = String::with_capacity(room);
        let _ = self.decoder.decode_to_string(bytes, &mut text, self.has_ended);
        for character in text.chars() {
            match &mut self.unfinished {
                _ if character == '\n' => self.finish_line(),
                Some(line) if line.len() + character.len_utf8() <= self.max_bytes => {
                    line.push(character)
                }
                Some(_) if character != '\r' => {
                    self.unfinished = None;
                    self.lines.push_back(Err(LineTooLong(self.max_bytes)));
                }
                _ => {}
            }
        }
    }

    pub fn end(&mut self) {
        self.has_ended = true;
        self.push(&[]);
        if self.unfinished.as_ref().is_some_and(|line| !line.is_empty()) {
            self.finish_line();
        }
    }

    fn finish_line(&mut self) {
        if let Some(line) = self.unfinished.replace(String::new()) {
            self.lines.push_back(Ok(line.strip_suffix('\r').unwrap_or(&line).into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(chunks: &[impl AsRef<[u8]>]) -> Vec<Result<String, LineTooLong>> {
        let mut reader = LineSplitter::new(4);
        for chunk in chunks {
            reader.push(chunk.as_ref());
        }
        reader.end();
        reader.lines.into()
    }

    #[test]
    fn a_line_may_come_in_pieces_with_any_ending() {
        let expected = ["up", "left", "", "down"].map(|line| Ok(line.into()));
        assert_eq!(lines(&["u", "p\r\nleft\r", "\n\ndown"]), expected);
        assert_eq!(lines(&["up\n"]), [Ok("up".into())]);
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        for input in [&b"\xef\xbb\xbf\xc3\xa9\n"[..], b"\xff\xfe\xe9\0\r\0\n\0"] {
            assert_eq!(lines(&Vec::from_iter(input.chunks(1))), [Ok("é".into())]);
        }
    }

    #[test]
    fn an_overlong_line_is_one_error_and_spoils_no_other() {
        assert_eq!(lines(&["right", "right\nup\n"]), [Err(LineTooLong(4)), Ok("up".into())]);
    }
}
