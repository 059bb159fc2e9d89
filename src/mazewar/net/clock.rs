//! The clock of a live game, which goes on counting while the machine sleeps.
//!
//! [`Instant::now`] stops during a sleep, but the other players' game does not. A laptop that woke
//! by that clock would take a match that is long over to be still in play, and tell everybody so.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use nix::time::ClockId;

/// One moment, by both clocks.
static EPOCH: LazyLock<(Instant, Duration)> = LazyLock::new(|| (Instant::now(), since_boot()));

/// The time to give to nodes, links and spectators. Never compare it with [`Instant::now`].
pub fn now() -> Instant {
    let (instant, uptime) = *EPOCH;
    instant + (since_boot() - uptime)
}

/// Converts a deadline of this clock to one that a poller can wait for.
pub fn to_monotonic(deadline: Instant) -> Instant {
    let remaining = deadline - now();
    Instant::now() + remaining
}

fn since_boot() -> Duration {
    ClockId::CLOCK_BOOTTIME.now().expect("Linux has this clock since 2.6.39").into()
}
