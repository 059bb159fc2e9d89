//! `--replay --cast`: a recording as an asciicast, version 2, which `asciinema` plays anywhere.
//!
//! It is a line of JSON that describes the terminal, and then a line for each frame or marker.

use std::{fmt::Write as _, io::Write, time::Duration};

use serde_json::json;

use super::{Playback, Step};
use crate::{
    grid::Size,
    recording::{Cursor, Recording},
    ui::{
        Charset, Emphasis, Style, Surface,
        frame::{self, Frame, Row},
    },
};

const WINDOW: Size = Size::new(80, 24);
/// Frames come no closer together than this.
const FRAME_TIME: Duration = Duration::from_millis(40);
/// Between two lines only clocks and the feed change, and this is often enough for them.
const LULL_FRAME_TIME: Duration = Duration::from_millis(250);
/// How long the last frame stays before the cast ends.
const LAST_FRAME_TIME: Duration = Duration::from_secs(3);
const HIDE_CURSOR_AND_CLEAR: &str = "\x1b[?25l\x1b[2J";
const RESET_AND_SHOW_CURSOR: &str = "\x1b[0m\x1b[?25h";

/// The terminal that a cast is drawn for.
pub fn surface() -> Surface {
    Surface::new(WINDOW, 256, Charset::Unicode)
}

pub fn write<P: Playback>(recording: &Recording, playback: &mut P, out: &mut dyn Write) -> Step {
    let header = json!({
        "version": 2,
        "width": WINDOW.width,
        "height": WINDOW.height,
        "title": recording.game().program(),
        "env": {"TERM": "xterm-256color"},
    });
    writeln!(out, "{header}")?;
    let mut event = |time: Duration, kind: &str, text: &str| {
        writeln!(out, "{}", json!([time.as_millis() as f64 / 1000.0, kind, text]))
    };
    event(Duration::ZERO, "o", HIDE_CURSOR_AND_CLEAR)?;

    let mut cursor = Cursor::new(recording, playback)?;
    let (mut surface, mut shown) = (surface(), vec![Row::new(); WINDOW.height]);
    // A round that begins with the last line has nothing to show.
    let mut rounds = recording
        .round_starts()
        .filter(|&start| start.is_zero() || start < recording.duration())
        .peekable();
    let end = loop {
        let time = cursor.time();
        while rounds.next_if(|&start| start <= time).is_some() {
            event(time, "m", &cursor.game.round_title(time))?;
        }
        surface.next_frame();
        cursor.game.draw(time, &mut surface);
        // A cast has no keys to give hints about.
        surface.put(surface.area().below(WINDOW.height - 1), Frame::default());
        let changes = escape_codes(&surface, &mut shown);
        if !changes.is_empty() {
            event(time, "o", &changes)?;
        }

        let Some(next_line) = cursor.next_moment() else { break time };
        let is_still = time > cursor.latest_moment() + P::MEMORY;
        let next = if is_still { next_line } else { next_line.min(time + LULL_FRAME_TIME) };
        cursor.play_to(next.max(time + FRAME_TIME))?;
    };
    let farewell = format!("\x1b[{};1H{RESET_AND_SHOW_CURSOR}", WINDOW.height);
    Ok(event(end + LAST_FRAME_TIME, "o", &farewell)?)
}

/// What turns the rows that are shown into the surface's. It brings them up to date.
fn escape_codes(surface: &Surface, shown: &mut [Row]) -> String {
    let is_first = shown[0].is_empty();
    let (mut codes, mut selected) = (String::new(), None);
    for y in if is_first { (0..shown.len()).collect() } else { surface.changed_rows() } {
        let (row, mut cursor) = (surface.row(y), None);
        for run in frame::changed_runs(&shown[y], &row) {
            if cursor.replace(run.columns.end) != Some(run.columns.start) {
                let _ = write!(codes, "\x1b[{};{}H", y + 1, run.columns.start + 1);
            }
            if selected.replace(run.style()) != Some(run.style()) {
                select(&mut codes, run.style());
            }
            codes += &Charset::Unicode.render(&frame::text(run.cells));
        }
        shown[y] = row;
    }
    codes
}

fn select(codes: &mut String, style: Style) {
    use Emphasis::{Blink, Bold, Standout, Underline};
    *codes += "\x1b[0";
    for (emphasis, code) in [(Bold, ";1"), (Underline, ";4"), (Blink, ";5"), (Standout, ";7")] {
        *codes += if style.has(emphasis) { code } else { "" };
    }
    for (part, colour) in [(3, style.ink.0), (4, style.paper.0)] {
        let _ = write!(codes, ";{part}{}{colour}", if colour < 8 { "" } else { "8;5;" });
    }
    codes.push('m');
}
