//! What the end-to-end tests and the benchmarks share.
#![allow(dead_code, unused_imports, reason = "each test program uses its own part of this")]

#[path = "../../src/mazecheck/terminal/mod.rs"]
mod harness;
#[cfg(feature = "games")]
pub mod namespaces;
pub mod solutions;
pub mod terminal;

use std::{
    thread,
    time::{Duration, Instant},
};

pub use harness::Terminal;

/// Long enough for a busy machine. A passing test never waits it out.
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Whether a condition that nothing announces, such as a file going away, comes true in time.
pub fn happens(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(1));
    }
    true
}
