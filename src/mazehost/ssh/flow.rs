//! Flow control for a guest's link: how much output may be on its way.
//!
//! The SSH window and the socket buffers would let a megabyte queue up for a slow link, which is
//! minutes of old frames. So output is acknowledged end to end. A probe follows it, and the
//! client's answer shows that everything before the probe has arrived.

use std::{
    mem,
    time::{Duration, Instant},
};

/// The send window is what the link has delivered in about this long, so output waits no longer.
const TARGET_LAG: Duration = Duration::from_millis(300);
const MIN_WINDOW: usize = 4 << 10;
const MAX_WINDOW: usize = 128 << 10;
/// russh remembers each probe until it is answered, and some clients never answer.
const MAX_OPEN_PROBES: usize = 64;

/// The bytes that are on their way to a guest, against those that may be.
pub struct SendWindow {
    in_flight: usize,
    /// How many of those no probe follows yet.
    unprobed: usize,
    open_probes: usize,
    /// How long the last answer took. `None` until there has been one.
    round_trip: Option<Duration>,
    /// A sum of the acknowledged bytes, in which each fades over [`TARGET_LAG`].
    delivered: f64,
    updated: Instant,
}

/// What a probe's answer will acknowledge.
pub struct Probe {
    bytes: usize,
    sent: Instant,
}

impl SendWindow {
    pub fn new(now: Instant) -> Self {
        Self {
            in_flight: 0,
            unprobed: 0,
            open_probes: 0,
            round_trip: None,
            delivered: 0.0,
            updated: now,
        }
    }

    pub fn handle_sent(&mut self, now: Instant, bytes: usize) {
        self.fade(now);
        self.in_flight += bytes;
        self.unprobed += bytes;
    }

    pub fn start_probe(&mut self, now: Instant) -> Option<Probe> {
        (self.open_probes < MAX_OPEN_PROBES).then(|| {
            self.open_probes += 1;
            Probe { bytes: mem::take(&mut self.unprobed), sent: now }
        })
    }

    pub fn handle_answer(&mut self, now: Instant, Probe { bytes, sent }: Probe) {
        self.fade(now);
        self.open_probes -= 1;
        self.in_flight -= bytes;
        self.delivered += bytes as f64;
        self.round_trip = Some(now - sent);
    }

    pub fn is_empty(&self) -> bool {
        self.in_flight == 0
    }

    /// For a client that has never answered, only the SSH window holds output back.
    pub fn is_full(&self) -> bool {
        self.round_trip.is_some() && self.in_flight >= self.size()
    }

    /// Probing at each half gets a fast link's answer back before the window closes, and keeps a
    /// slow link's answers coming while a large frame crawls through.
    pub fn needs_probe(&self) -> bool {
        self.unprobed >= self.size() / 2
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trip.unwrap_or_default()
    }

    fn fade(&mut self, now: Instant) {
        self.delivered *= (-(now - self.updated).div_duration_f64(TARGET_LAG)).exp();
        self.updated = now;
    }

    fn size(&self) -> usize {
        (MIN_WINDOW + self.delivered as usize).min(MAX_WINDOW)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: usize = 3000;
    const FRAME_MS: u64 = 40;

    /// Offers a link 25 frames a second for a simulated minute. Gives the share of them that was
    /// sent, and the longest that one waited for the link.
    fn simulate(bytes_a_second: u32, round_trip_ms: u64) -> (f64, Duration) {
        let start = Instant::now();
        let mut window = SendWindow::new(start);
        let opening = window.start_probe(start).unwrap();
        let (mut link_free, mut probes) = (start, vec![(start, opening)]);
        let (mut frames, mut worst_wait) = (0, Duration::ZERO);
        for ms in 0..60_000 {
            let now = start + Duration::from_millis(ms);
            for (_, probe) in probes.extract_if(.., |(answered, _)| *answered <= now) {
                window.handle_answer(now, probe);
            }
            if ms % FRAME_MS == 0 && !window.is_full() {
                window.handle_sent(now, FRAME);
                frames += 1;
                worst_wait = worst_wait.max(link_free.saturating_duration_since(now));
                link_free = link_free.max(now) + Duration::from_secs(FRAME as u64) / bytes_a_second;
            }
            if window.needs_probe() {
                let answered = link_free.max(now) + Duration::from_millis(round_trip_ms);
                probes.extend(window.start_probe(now).map(|probe| (answered, probe)));
            }
        }
        (f64::from(frames) / (60_000 / FRAME_MS) as f64, worst_wait)
    }

    #[test]
    fn a_slow_link_is_kept_busy_and_even_a_modem_stays_about_a_second_behind() {
        for (bytes_a_second, most_ms) in [(7_000, 1250), (16_000, 750), (50_000, 500)] {
            let (share, wait) = simulate(bytes_a_second, 50);
            let capacity = f64::from(bytes_a_second) / (FRAME * 25) as f64;
            assert!(share > 0.8 * capacity, "{bytes_a_second} B/s: {share} of the frames");
            assert!(wait.as_millis() < most_ms, "{bytes_a_second} B/s: {wait:?} behind");
        }
    }

    #[test]
    fn a_fast_link_gets_every_frame_even_from_far_away() {
        for round_trip_ms in [1, 30, 100] {
            let (share, _) = simulate(1_000_000, round_trip_ms);
            assert!(share > 0.98, "{round_trip_ms} ms: {share} of the frames");
        }
    }
}
