//! What a build or a program printed, cut to a size that its author can be handed.

use std::{collections::VecDeque, fmt};

use crate::plain_text::printable;

/// Room for the line that says how much is left out.
const NOTE_BYTES: usize = 40;

/// Past its size it loses its middle, since the start has the map or the compiler's first error,
/// and the end has the outcome.
#[derive(Default)]
pub struct Log {
    max_bytes: usize,
    bytes: usize,
    start: String,
    lines_left_out: usize,
    end: VecDeque<String>,
}

impl Log {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, ..Self::default() }
    }

    pub fn add(&mut self, line: &str) {
        let line = printable(&line.replace('\t', "    ")) + "\n";
        self.bytes += line.len();
        if self.bytes <= self.max_bytes / 2 && self.lines_left_out == 0 {
            return self.start.push_str(&line);
        }
        self.end.push_back(line);
        while self.bytes + NOTE_BYTES > self.max_bytes
            && let Some(oldest) = self.end.pop_front()
        {
            self.bytes -= oldest.len();
            self.lines_left_out += 1;
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.start)?;
        if self.lines_left_out > 0 {
            writeln!(out, "[{} lines left out]", self.lines_left_out)?;
        }
        self.end.iter().try_for_each(|line| out.write_str(line))
    }
}

pub fn last_lines(text: &str, count: usize) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.trim_end().lines());
    lines.split_off(lines.len().saturating_sub(count))
}
