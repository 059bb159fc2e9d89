//! What standard error shows during a contest: a bar, if it is a terminal, and what went wrong.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{PROGRAM, entry::Entry, program::Forfeit};
use crate::io::warn;

/// A broken bot fails in the same way every time. The table counts the rest.
const FORFEITS_SHOWN: usize = 2;
const ERROR_LINES_SHOWN: usize = 10;

pub struct Progress<'contest> {
    bar: ProgressBar,
    entries: &'contest [Entry],
    forfeits: Vec<usize>,
    has_recording_failed: bool,
}

impl<'contest> Progress<'contest> {
    pub fn new(games: u32, entries: &'contest [Entry]) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} games, {eta} left");
        let bar = ProgressBar::new(games.into())
            .with_style(style.expect("the template is valid").progress_chars("=> "))
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        Self { bar, entries, forfeits: vec![0; entries.len()], has_recording_failed: false }
    }

    pub fn count_game(
        &mut self,
        game: u32,
        forfeits: &[(usize, Forfeit)],
        recording_failure: Option<String>,
    ) {
        self.bar.inc(1);
        for (entry, Forfeit { cause, error_tail }) in forfeits {
            self.forfeits[*entry] += 1;
            if self.forfeits[*entry] <= FORFEITS_SHOWN {
                let name = &self.entries[*entry].name;
                self.say(&format!("{name} forfeits game {}: {cause}", game + 1));
                let lines: Vec<_> = error_tail.trim_end().lines().collect();
                for line in &lines[lines.len().saturating_sub(ERROR_LINES_SHOWN)..] {
                    self.say(&format!("  {name}| {}", line.replace('\t', "    ")));
                }
            }
        }
        if let Some(why) = recording_failure.filter(|_| !self.has_recording_failed) {
            self.has_recording_failed = true;
            self.say(&why);
        }
    }

    fn say(&self, message: &str) {
        self.bar.suspend(|| warn(PROGRAM, message));
    }
}
