//! `--watch`: the live game, seen from no seat.

use super::{Outcome, entry, options::WatchOptions, play};
use crate::term::Terminal;

pub fn run(options: &WatchOptions) -> Outcome {
    let terminal = Terminal::open()?;
    play::show(entry::watch(options)?, terminal)
}
