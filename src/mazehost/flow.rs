//! Flow control for a guest's link: whether it can take more output, and whether it is still there.
//!
//! The SSH window and the socket buffers would let a megabyte queue up for a slow link, which is
//! minutes of old frames. So output is acknowledged end to end. A probe follows it, and the
//! client's answer shows that everything before the probe has arrived.

use std::time::{Duration, Instant};

use russh::server::Handle;
use tokio::{sync::watch, time::timeout};

/// The send window is what the link has delivered in about this long, so output waits no longer.
const TARGET_LAG: Duration = Duration::from_millis(300);
const MIN_WINDOW: usize = 4 << 10;
const MAX_WINDOW: usize = 128 << 10;

/// A quiet link is probed this often. With [`PROBE_TIMEOUT`], a dead one is noticed within 17 s.
const PROBE_INTERVAL: Duration = Duration::from_secs(3);
const PROBE_TIMEOUT: Duration = Duration::from_secs(14);

/// The bytes that are on their way to a guest, against those that may be.
struct SendWindow {
    in_flight: usize,
    /// A sum of the acknowledged bytes, in which each fades over [`TARGET_LAG`].
    delivered: f64,
    updated: Instant,
}

impl SendWindow {
    fn new(now: Instant) -> Self {
        Self { in_flight: 0, delivered: 0.0, updated: now }
    }

    fn handle_sent(&mut self, now: Instant, bytes: usize) {
        self.fade(now);
        self.in_flight += bytes;
    }

    fn handle_ack(&mut self, now: Instant, bytes: usize) {
        self.fade(now);
        self.in_flight -= bytes;
        self.delivered += bytes as f64;
    }

    fn fade(&mut self, now: Instant) {
        self.delivered *= (-(now - self.updated).div_duration_f64(TARGET_LAG)).exp();
        self.updated = now;
    }

    fn size(&self) -> usize {
        (MIN_WINDOW + self.delivered as usize).min(MAX_WINDOW)
    }

    fn is_full(&self) -> bool {
        self.in_flight >= self.size()
    }

    /// Probing at half full gets a fast link's answer back before the window closes.
    fn needs_probe(&self) -> bool {
        self.in_flight >= self.size() / 2
    }
}

pub struct Flow(watch::Sender<SendWindow>);

impl Flow {
    pub fn new() -> Self {
        Self(watch::Sender::new(SendWindow::new(Instant::now())))
    }

    pub fn count_sent(&self, bytes: usize) {
        self.0.send_modify(|window| window.handle_sent(Instant::now(), bytes));
    }

    pub async fn until_full(&self) {
        self.until(SendWindow::is_full).await;
    }

    pub async fn until_room(&self) {
        self.until(|window| !window.is_full()).await;
    }

    /// Probes the client for as long as it answers.
    pub async fn until_silent(&self, client: &Handle) {
        loop {
            let _ = timeout(PROBE_INTERVAL, self.until(SendWindow::needs_probe)).await;
            let bytes = self.0.borrow().in_flight;
            // Every client must answer this, with a refusal (RFC 4254, sections 4 and 7.1). russh's
            // own keep-alive hides its answers, and would also hang up on a password prompt.
            let probe = client.cancel_forward_tcpip(String::new(), 0);
            if timeout(PROBE_TIMEOUT, probe).await.is_err() {
                return;
            }
            self.0.send_modify(|window| window.handle_ack(Instant::now(), bytes));
        }
    }

    async fn until(&self, condition: impl FnMut(&SendWindow) -> bool) {
        // This fails only when the sender is gone, and the sender is `self`.
        let _ = self.0.subscribe().wait_for(condition).await;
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
        let (mut link_free, mut probe) = (start, None);
        let (mut frames, mut worst_wait) = (0, Duration::ZERO);
        for ms in 0..60_000 {
            let now = start + Duration::from_millis(ms);
            if let Some((_, bytes)) = probe.take_if(|&mut (answered, _)| answered <= now) {
                window.handle_ack(now, bytes);
            }
            if ms % FRAME_MS == 0 && !window.is_full() {
                window.handle_sent(now, FRAME);
                frames += 1;
                worst_wait = worst_wait.max(link_free.saturating_duration_since(now));
                link_free = link_free.max(now) + Duration::from_secs(FRAME as u64) / bytes_a_second;
            }
            if probe.is_none() && window.needs_probe() {
                let answered = link_free.max(now) + Duration::from_millis(round_trip_ms);
                probe = Some((answered, window.in_flight));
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
