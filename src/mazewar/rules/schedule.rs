//! The clock of a match. Its phase follows from when it was called and how long it lasts.

use std::{
    fmt,
    str::FromStr,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

/// How long play lasts, in whole seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct MatchLength(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a match lasts from 1s to {}, written like 90s, 5m or 1h30m", MatchLength::MAX)]
pub struct MatchLengthError;

impl MatchLength {
    pub const DEFAULT: Self = Self(5 * 60);
    const MAX: Self = Self(12 * 3600);
    const UNITS: [(char, u16); 3] = [('h', 3600), ('m', 60), ('s', 1)];

    pub fn from_seconds(seconds: u16) -> Option<Self> {
        (1..=Self::MAX.0).contains(&seconds).then_some(Self(seconds))
    }

    pub fn seconds(self) -> u16 {
        self.0
    }
}

impl FromStr for MatchLength {
    type Err = MatchLengthError;

    fn from_str(mut text: &str) -> Result<Self, MatchLengthError> {
        let mut seconds = 0;
        for (unit, size) in Self::UNITS {
            if let Some((count, rest)) = text.split_once(unit) {
                let count: u32 = count.parse().map_err(|_| MatchLengthError)?;
                seconds += u64::from(count) * u64::from(size);
                text = rest;
            }
        }
        let length = u16::try_from(seconds).ok().and_then(Self::from_seconds);
        length.filter(|_| text.is_empty()).ok_or(MatchLengthError)
    }
}

/// As on the command line: `1m30s`.
impl fmt::Display for MatchLength {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut seconds = self.0;
        for (unit, size) in Self::UNITS {
            if seconds >= size {
                write!(out, "{}{unit}", seconds / size)?;
                seconds %= size;
            }
        }
        Ok(())
    }
}

/// What the caller of a match decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatchTerms {
    pub length: MatchLength,
    pub has_teams: bool,
}

/// Such as "5m in teams".
impl fmt::Display for MatchTerms {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.length, if self.has_teams { " in teams" } else { "" })
    }
}

impl From<MatchLength> for MatchTerms {
    fn from(length: MatchLength) -> Self {
        Self { length, has_teams: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Countdown,
    Playing,
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub length: MatchLength,
    pub called: Instant,
    pub start: Instant,
    pub end: Instant,
}

impl Schedule {
    pub const COUNTDOWN: Duration = Duration::from_secs(3);

    pub fn new(called: Instant, length: MatchLength) -> Self {
        let start = called + Self::COUNTDOWN;
        Self { length, called, start, end: start + Duration::from_secs(length.0.into()) }
    }

    pub fn phase(self, now: Instant) -> Phase {
        if now < self.start {
            Phase::Countdown
        } else if now < self.end {
            Phase::Playing
        } else {
            Phase::Over
        }
    }

    /// What is left of the countdown, or of play.
    pub fn remaining(self, now: Instant) -> Duration {
        let until = if now < self.start { self.start } else { self.end };
        until.saturating_duration_since(now)
    }

    /// When the clock next shows a new second. Each change of phase is such a time.
    pub fn next_tick(self, now: Instant) -> Option<Instant> {
        let seconds = now.saturating_duration_since(self.called).as_secs();
        (now < self.end).then(|| self.called + Duration::from_secs(seconds + 1))
    }
}
