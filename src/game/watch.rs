//! `--watch`: the live game, seen from no seat.

use super::{Outcome, entry, options::WatchOptions, play};
use crate::term::Terminal;

pub fn run(options: &WatchOptions) -> Outcome {
    if options.with_bots.is_some() {
        // Bots are started only once there is a terminal to watch them on.
        let terminal = Terminal::open()?;
        play::show(entry::watch(options)?, terminal)
    } else {
        // That no game is running can be said without a terminal.
        let admission = entry::watch(options)?;
        play::show(admission, Terminal::open()?)
    }
}
