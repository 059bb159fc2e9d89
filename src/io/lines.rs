//! Lines in and out that never block. A player stuck on a full pipe could neither play nor be
//! told to stop.

use std::{collections::VecDeque, io};

use encoding_rs::{Decoder, UTF_8};
use nix::{errno::Errno, unistd::read};

use super::{Interest, NonblockingWriter, Ready, STDIN, STDOUT};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a line may have at most {0} bytes")]
pub struct LineTooLong(usize);

/// Standard input, a line at a time. It reads on only when every line so far has been taken.
pub struct LineReader(LineSplitter);

impl LineReader {
    pub fn new(max_bytes: usize) -> Self {
        Self(LineSplitter::new(max_bytes))
    }

    /// What to wait for before [`Self::fill`].
    pub fn interest(&self) -> Option<Interest<'static>> {
        (self.0.waiting() == 0 && !self.0.has_ended()).then_some(Interest::Read(STDIN))
    }

    /// Reads once, if the wait found input.
    pub fn fill(&mut self, ready: &Ready) -> io::Result<()> {
        if ready.has(STDIN) {
            let mut buffer = [0; 4096];
            match read(STDIN, &mut buffer) {
                Ok(0) => self.0.end(),
                Ok(length) => self.0.push(&buffer[..length]),
                Err(Errno::EAGAIN) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    pub fn next_line(&mut self) -> Option<Result<String, LineTooLong>> {
        self.0.next_line()
    }

    pub fn is_exhausted(&self) -> bool {
        self.0.is_exhausted()
    }
}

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

/// Standard output. The caller bounds the backlog, by printing only when it is drained.
#[derive(Debug)]
pub struct LineWriter {
    stdout: NonblockingWriter,
    backlog: Vec<u8>,
}

impl Default for LineWriter {
    fn default() -> Self {
        Self { stdout: NonblockingWriter::new(STDOUT), backlog: Vec::new() }
    }
}

impl LineWriter {
    pub fn is_drained(&self) -> bool {
        self.backlog.is_empty()
    }

    /// How many bytes wait to be written.
    pub fn backlog(&self) -> usize {
        self.backlog.len()
    }

    /// What to wait for before the next [`Self::flush`].
    pub fn interest(&self) -> Option<Interest<'static>> {
        (!self.is_drained()).then_some(Interest::Write(STDOUT))
    }

    /// Adds a line to the backlog, so that several can go out in one write.
    pub fn queue(&mut self, line: &str) {
        self.backlog.extend(line.as_bytes());
        self.backlog.push(b'\n');
    }

    /// Writes as much as there is room for.
    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.drain(&mut self.backlog)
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
