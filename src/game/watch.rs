//! `--watch`: the live game, seen from no seat.

use super::{Outcome, entry, options::WatchOptions, play};
use crate::term::Terminal;

pub fn run(options: &WatchOptions) -> Outcome {
    // Bots are started only once there is a terminal to watch them on.
    let terminal = options.with_bots.as_ref().map(|_| Terminal::open()).transpose()?;
    let admission = entry::watch(options)?;
    play::show(admission, terminal.map_or_else(Terminal::open, Ok)?)
}
