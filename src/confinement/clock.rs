//! Times a bot's turn or a build, in a way that rivals and the machine's load cannot affect.
//!
//! It is held to its own processor time. One that sleeps or waits uses none, so the time for which
//! it is blocked has a limit too. Time spent waiting for a core counts against neither.

use std::time::{Duration, Instant};

use super::{ProcessTree, Usage};

/// The first turn may use this many times as much, since it includes starting up.
const START_FACTOR: u32 = 5;
const BLOCKED_FACTOR: u32 = 10;
/// A cold disk can block an honest program for seconds, however short the turns are.
const MIN_BLOCKED: Duration = Duration::from_secs(5);
/// Reading the usage costs more than a quick turn does, so the first reading waits this long too.
const MAX_INTERVAL: Duration = Duration::from_millis(20);
/// The kernel rounds the time of children that have ended down, by up to this much.
const ROUNDING: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub struct TimeLimit {
    pub processor: Duration,
    pub blocked: Duration,
}

impl TimeLimit {
    pub const NONE: Self = Self { processor: Duration::MAX, blocked: Duration::MAX };

    pub fn for_turn(processor: Duration) -> Self {
        Self { processor, blocked: (processor * BLOCKED_FACTOR).max(MIN_BLOCKED) }
    }

    pub fn for_first_turn(self) -> Self {
        Self { processor: self.processor.saturating_mul(START_FACTOR), ..self }
    }

    fn interval(self) -> Duration {
        (self.processor / 50).clamp(Duration::from_millis(1), MAX_INTERVAL)
    }
}

/// The limit that a program has passed.
#[derive(Debug, thiserror::Error)]
pub enum Overrun {
    #[error("used more than {0:?} of processor time")]
    Busy(Duration),
    #[error("was blocked for {0:?} by the wall clock")]
    Blocked(Duration),
}

pub struct ProgramClock {
    limit: TimeLimit,
    /// When the turn began, or the usage was last read.
    read_at: Instant,
    /// The program's processor time in all, as last read.
    total: Option<Duration>,
    used: Duration,
    blocked: Duration,
    /// Whether the last reading may include time that was used after the program had answered.
    is_doubtful: bool,
}

impl ProgramClock {
    pub fn new(limit: TimeLimit, now: Instant) -> Self {
        let zero = Duration::ZERO;
        Self { limit, read_at: now, total: None, used: zero, blocked: zero, is_doubtful: false }
    }

    /// Also counts the processor time that the program has used before the first reading.
    pub fn from_start(limit: TimeLimit, now: Instant) -> Self {
        Self { total: Some(Duration::ZERO), ..Self::new(limit, now) }
    }

    pub fn next_reading(&self) -> Instant {
        self.read_at + self.limit.interval()
    }

    pub fn is_counting(&self) -> bool {
        self.total.is_some()
    }

    pub fn read(&mut self, now: Instant, mut measure: impl FnMut() -> Usage) {
        let mut usage = measure();
        let before = self.total.unwrap_or(usage.processor_time);
        let has_fallen = |usage: &Usage| usage.processor_time + ROUNDING < before;
        // A reading can miss a child that is being reaped, so read again. If the total stays lower,
        // the kernel has discarded that child's time, and we count on from the lower total.
        if has_fallen(&usage) {
            usage = measure();
        }
        self.used += usage.processor_time.saturating_sub(before);
        let floor = if has_fallen(&usage) { Duration::ZERO } else { before };
        self.total = Some(usage.processor_time.max(floor));

        // A reading is late if we were suspended, or short of a core ourselves.
        let (gap, usual_gap) = (now - self.read_at, 2 * self.limit.interval());
        if !usage.is_runnable {
            self.blocked += gap.min(usual_gap);
        }
        self.is_doubtful = usage.is_runnable && gap > usual_gap;
        self.read_at = now;
    }

    /// For a program that has nothing to answer: takes a reading if one is due, and gives the verdict.
    pub fn check(&mut self, tree: &ProcessTree) -> Result<(), Overrun> {
        let now = Instant::now();
        if now >= self.next_reading() {
            self.read(now, || tree.usage());
        }
        self.verdict(false)
    }

    /// Fails if the program has passed a limit. One that has answered gets the benefit of any doubt.
    pub fn verdict(&self, has_answered: bool) -> Result<(), Overrun> {
        if self.used > self.limit.processor && !(has_answered && self.is_doubtful) {
            Err(Overrun::Busy(self.limit.processor))
        } else if self.blocked > self.limit.blocked && !has_answered {
            Err(Overrun::Blocked(self.limit.blocked))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each reading has the milliseconds since the last, the processor time in all, and whether the
    /// program is runnable. The limit is a second.
    fn after(readings: impl IntoIterator<Item = (u64, u64, bool)>) -> ProgramClock {
        let mut now = Instant::now();
        let mut clock = ProgramClock::new(TimeLimit::for_turn(Duration::from_secs(1)), now);
        for (gap, total, is_runnable) in readings {
            now += Duration::from_millis(gap);
            clock.read(now, || Usage { processor_time: Duration::from_millis(total), is_runnable });
        }
        clock
    }

    #[test]
    fn only_this_turns_processor_time_counts_however_long_it_waits_for_a_core() {
        let starved = |used| after((0..=used).map(|step| (500, 60_000 + step, true)));
        assert!(starved(1000).verdict(false).is_ok());
        assert!(matches!(starved(1001).verdict(false), Err(Overrun::Busy(_))));
    }

    #[test]
    fn a_blocked_program_has_ten_times_as_long_even_if_it_wakes_now_and_then() {
        let asleep = |readings| after((0..readings).map(|step| (20, step / 10, step % 100 == 0)));
        assert!(asleep(500).verdict(false).is_ok());
        assert!(matches!(asleep(510).verdict(false), Err(Overrun::Blocked(_))));
    }

    #[test]
    fn an_hours_suspension_changes_no_verdict() {
        let resumed = |total, is_runnable| after([(20, 0, true), (3_600_000, total, is_runnable)]);
        assert!(resumed(300, false).verdict(false).is_ok());
        assert!(resumed(2000, false).verdict(true).is_err());
        // It answered, and has been thinking ahead ever since.
        assert!(resumed(3_600_000, true).verdict(true).is_ok());
    }

    #[test]
    fn a_child_whose_time_the_kernel_discards_still_counts_but_rounding_does_not() {
        assert!(after([0, 600, 0, 600].map(|total| (20, total, true))).verdict(false).is_err());
        assert!(after((0..1000).map(|step| (20, step % 2 * 15, true))).verdict(false).is_ok());
    }
}
