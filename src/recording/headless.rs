//! A spectator's lines as they are printed, live or from a recording.

use std::{error::Error, io::Write, time::Duration};

use serde::de::IgnoredAny;

use super::reader::{Problem, Recording};
use crate::plain_text::is_control;

/// The JSON object with `time_ms` as its first field.
///
/// JSON lets some characters that control a terminal stand in a string. They are escaped.
pub fn stamp(time: Duration, line: &str) -> String {
    let fields = line.strip_prefix('{').unwrap_or(line).trim_start();
    let comma = if fields.starts_with('}') { "" } else { "," };
    let mut stamped = format!("{{\"time_ms\":{}{comma}", time.as_millis());
    for piece in fields.split_inclusive(is_control) {
        match piece.chars().next_back().filter(|&last| is_control(last)) {
            Some(control) => {
                stamped += piece.trim_end_matches(control);
                stamped += &format!("\\u{:04x}", u32::from(control));
            }
            None => stamped += piece,
        }
    }
    stamped
}

/// `--replay --headless`: every line, with its time.
pub fn write_lines(recording: &Recording, mut out: impl Write) -> Result<(), Box<dyn Error>> {
    let mut section = recording.load_first()?;
    loop {
        for entry in section.entries.iter().filter(|entry| !entry.is_snapshot) {
            serde_json::from_str::<IgnoredAny>(&entry.json)
                .map_err(|why| recording.error(Problem::BadLine(entry.time, why.to_string())))?;
            writeln!(out, "{}", stamp(entry.time, &entry.json))?;
        }
        let Some(next) = section.next else { return Ok(()) };
        section = recording.load(next)?;
    }
}
