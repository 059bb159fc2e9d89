//! What standard error says about the programs during a contest.

use std::{collections::BTreeMap, sync::Mutex};

use indicatif::ProgressBar;

use super::{PROGRAM, program::Conduct};
use crate::{class::log::last_lines, io::warn, ui::clip};

/// A broken bot fails in the same way every time. The table counts the rest.
const FORFEITS_SHOWN: usize = 2;
const LINES_QUOTED: usize = 10;
const MAX_QUOTED_COLUMNS: usize = 300;

pub struct Remarks<'bar> {
    bar: &'bar ProgressBar,
    by_name: Mutex<BTreeMap<String, Said>>,
}

#[derive(Default)]
struct Said {
    forfeits: usize,
    has_sent_bad_line: bool,
}

impl<'bar> Remarks<'bar> {
    pub fn new(bar: &'bar ProgressBar) -> Self {
        Self { bar, by_name: Mutex::default() }
    }

    /// `number` counts from 1.
    pub fn on_game(&self, number: u32, name: &str, conduct: &Conduct) {
        let mut by_name = self.by_name.lock().expect("no thread panics while it warns");
        let said = by_name.entry(name.into()).or_default();
        if let Some(line) = conduct.first_bad_line.as_ref().filter(|_| !said.has_sent_bad_line) {
            said.has_sent_bad_line = true;
            let advice = "that are no command; print notes on standard error";
            let headline = format!("{name} loses turns in game {number} to lines {advice}");
            say(self.bar, &headline, name, line, None);
        }
        if let Some(forfeit) = conduct.forfeit.as_ref().filter(|_| said.forfeits < FORFEITS_SHOWN) {
            said.forfeits += 1;
            let headline = format!("{name} forfeits game {number}: {}", forfeit.cause);
            say(self.bar, &headline, name, &forfeit.error_tail, forfeit.hint.as_deref());
        }
    }
}

/// Prints a headline, the end of a program's own words, and a hint, all clear of the progress bar.
pub fn say(bar: &ProgressBar, headline: &str, name: &str, words: &str, hint: Option<&str>) {
    bar.suspend(|| {
        warn(PROGRAM, headline);
        for line in last_lines(words, LINES_QUOTED) {
            warn(PROGRAM, format_args!("  {name}| {}", clip(line, MAX_QUOTED_COLUMNS)));
        }
        hint.inspect(|hint| warn(PROGRAM, format_args!("  {hint}")));
    });
}
