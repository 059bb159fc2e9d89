//! Paces held keys without losing taps.
//!
//! A terminal reports no key release. A held key shows only as one press, a delay, and then the
//! same key again and again, faster than anyone taps. So a tap is queued until it is acted on,
//! while a repeat is good only until the next one is due: when they stop coming, the key is up.
//!
//! Over ssh several presses can arrive at once. Such a burst is judged by its average rate.

use std::{
    collections::VecDeque,
    ops::RangeInclusive,
    time::{Duration, Instant},
};

/// Presses this close are too quick for taps. Most keyboards repeat every 30 to 40 ms.
const QUICK: Duration = Duration::from_millis(60);
/// macOS repeats every 90 ms, as a fast tapper might. That is quick only after a repeat delay.
const SLOWEST_REPEAT: Duration = Duration::from_millis(95);
const REPEAT_DELAY: RangeInclusive<Duration> =
    Duration::from_millis(220)..=Duration::from_millis(700);
/// Nobody taps this fast, so after a repeat delay one such gap shows that the key is held.
const USUAL_REPEAT: Duration = Duration::from_millis(45);
/// So many quick presses in a row mean that the key is held. Fewer may be taps that were delayed.
const PRESSES_OF_A_HOLD: usize = 4;
/// The longest that a quick press waits to learn whether it begins a hold.
const MAX_DOUBT: Duration = Duration::from_millis(200);
/// Presses within this time arrived together.
const BURST: Duration = Duration::from_millis(5);
/// A burst after a longer silence is typed ahead, unless the key was held before the silence.
const MAX_BURST_GAP: Duration = Duration::from_millis(300);
/// A tap that the caller has not been ready for in this long would come as a surprise.
const MAX_WAIT: Duration = Duration::from_secs(1);
/// Taps beyond this many waiting are dropped.
const MAX_QUEUED: usize = 256;

/// Turns presses into actions: each tap once and in order, and a held key at a set speed.
#[derive(Debug)]
pub struct KeyPacer<Action> {
    /// Each with the earliest time to act on it.
    taps: VecDeque<(Action, Instant)>,
    /// The most taps of one key that may wait in a row.
    max_alike: usize,
    repeat: Option<Repeat<Action>>,
    streak: Option<Streak<Action>>,
    /// The last action given out, and when.
    last: Option<(Action, Instant)>,
}

/// The latest press of a held key.
#[derive(Clone, Copy, Debug)]
struct Repeat<Action> {
    action: Action,
    due: Instant,
    /// With no further press by then, the key has been let go.
    expires: Instant,
}

/// Presses of one key, with no other in between.
#[derive(Clone, Copy, Debug)]
struct Streak<Action> {
    action: Action,
    /// When the latest burst arrived. A press that arrives alone is a burst of one.
    arrived: Instant,
    /// The time since the burst before it.
    gap: Duration,
    in_burst: usize,
    /// The presses in the quick succession that led up to this burst.
    before_burst: usize,
    /// Whether that succession began a repeat delay after an earlier press.
    follows_delay: bool,
    /// Whether the burst before this one was part of a hold.
    was_held: bool,
}

impl<Action> Streak<Action> {
    fn new(action: Action, now: Instant) -> Self {
        Self {
            action,
            arrived: now,
            gap: Duration::MAX,
            in_burst: 1,
            before_burst: 0,
            follows_delay: false,
            was_held: false,
        }
    }

    fn extend(&mut self, now: Instant) {
        let gap = now.saturating_duration_since(self.arrived);
        if gap < BURST {
            self.in_burst += 1;
        } else {
            let was_held = self.is_held();
            if !self.is_quick() {
                (self.before_burst, self.follows_delay) = (0, REPEAT_DELAY.contains(&self.gap));
            }
            self.before_burst += self.in_burst;
            self.was_held = was_held;
            (self.arrived, self.gap, self.in_burst) = (now, gap, 1);
        }
    }

    fn is_quick(&self) -> bool {
        let period = if self.follows_delay || self.was_held { SLOWEST_REPEAT } else { QUICK };
        (self.gap <= MAX_BURST_GAP || self.was_held) && self.gap / self.in_burst as u32 <= period
    }

    fn is_held(&self) -> bool {
        let is_second_repeat = self.follows_delay && self.gap <= USUAL_REPEAT;
        is_second_repeat || self.is_quick() && self.before_burst + 1 >= PRESSES_OF_A_HOLD
    }
}

impl<Action> Default for KeyPacer<Action> {
    fn default() -> Self {
        Self::with_max_alike(MAX_QUEUED)
    }
}

impl<Action> KeyPacer<Action> {
    /// For a caller that takes actions slowly, and would go on long after a flurry of one key.
    pub fn with_max_alike(max_alike: usize) -> Self {
        Self { taps: VecDeque::new(), max_alike, repeat: None, streak: None, last: None }
    }
}

impl<Action: Copy + Eq> KeyPacer<Action> {
    /// Notes a key that arrived at `now`. While it is held, it acts once in each `interval`.
    pub fn press(&mut self, now: Instant, action: Action, interval: Duration) {
        let streak = match &mut self.streak {
            Some(streak) if streak.action == action => {
                streak.extend(now);
                *streak
            }
            other => *other.insert(Streak::new(action, now)),
        };
        let last = self.last.filter(|&(last, _)| last == action);
        let paced = last.map_or(now, |(_, at)| now.max(at + interval));
        self.repeat = None;
        let alike = self.taps.iter().rev().take_while(|(queued, _)| *queued == action).count();
        if streak.is_held() {
            // What was queued as taps was the start of this hold.
            self.taps.truncate(self.taps.len() - alike.min(streak.before_burst + streak.in_burst));
            // Half a period more allows for jitter.
            let expires = now + streak.gap.min(SLOWEST_REPEAT).mul_f32(1.5);
            self.repeat = Some(Repeat { action, due: paced, expires });
        } else if self.taps.len() < MAX_QUEUED && alike < self.max_alike {
            let due = if streak.is_quick() { paced.min(now + MAX_DOUBT) } else { now };
            self.taps.push_back((action, due));
        }
    }

    /// The next action that is due. A caller that is not ready for one need not ask yet.
    pub fn poll(&mut self, now: Instant) -> Option<Action> {
        self.repeat.take_if(|repeat| repeat.expires < now);
        self.taps.retain(|&(_, due)| now < due + MAX_WAIT);
        if self.deadline()? > now {
            return None;
        }
        let action = match self.taps.pop_front() {
            Some((action, _)) => action,
            None => self.repeat.take()?.action,
        };
        self.last = Some((action, now));
        Some(action)
    }

    /// When [`Self::poll`] next has an action, unless another press comes first.
    pub fn deadline(&self) -> Option<Instant> {
        // A later tap settles the doubt about those before it, so it never waits for them.
        let tap = self.taps.iter().map(|&(_, due)| due).min();
        tap.or(self.repeat.filter(|it| it.due <= it.expires).map(|it| it.due))
    }

    /// Drops what has not been acted on. A key that is still held carries on.
    pub fn clear(&mut self) {
        self.taps.clear();
        self.repeat = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: u64 = 150;

    /// Plays presses at their milliseconds, waking as a real loop does, and lists what came out.
    fn play(presses: impl IntoIterator<Item = (u64, char)>) -> Vec<(u64, char)> {
        let start = Instant::now();
        let (mut pacer, mut actions) = (KeyPacer::default(), Vec::new());
        let mut presses = presses.into_iter().peekable();
        for ms in 0..6000 {
            let now = start + Duration::from_millis(ms);
            let mut is_awake = pacer.deadline().is_some_and(|deadline| deadline <= now);
            while let Some((_, key)) = presses.next_if(|&(at, _)| at <= ms) {
                pacer.press(now, key, Duration::from_millis(INTERVAL));
                is_awake = true;
            }
            while is_awake && let Some(key) = pacer.poll(now) {
                actions.push((ms, key));
            }
        }
        assert_eq!(pacer.deadline(), None);
        actions
    }

    /// One press, the keyboard's delay, and then repeats until the third second.
    fn hold(period: usize) -> impl Iterator<Item = (u64, char)> {
        [0].into_iter().chain((500..3000).step_by(period)).map(|at| (at, 'd'))
    }

    #[test]
    fn taps_act_at_once() {
        for period in [65, 100, 250] {
            let taps: Vec<_> = (0..20).map(|count| (count * period, 'd')).collect();
            assert_eq!(play(taps.clone()), taps);
        }
        let alternating: Vec<_> =
            (0..20).map(|it| (it * 10, ['d', 'f'][it as usize % 2])).collect();
        assert_eq!(play(alternating.clone()), alternating);
    }

    #[test]
    fn keys_typed_ahead_all_count() {
        let typed: Vec<_> = "ddddddddfddd".chars().map(|key| (0, key)).collect();
        assert_eq!(play(typed.clone()), typed);
        assert_eq!(play([(0, 'd'); 9999]).len(), MAX_QUEUED);
    }

    #[test]
    fn a_quick_triple_tap_counts_and_holds_up_no_other_key() {
        assert_eq!(play([(0, 'd'), (50, 'd'), (100, 'd')]).len(), 3);
        assert_eq!(play([(0, 'd'), (50, 'd'), (70, 'f')]), [(0, 'd'), (70, 'd'), (70, 'f')]);
    }

    #[test]
    fn taps_that_a_slow_link_bunches_all_count() {
        let bunched = (0..16).map(|count| (count / 2 * 280, 'd'));
        assert_eq!(play(bunched).len(), 16);
    }

    #[test]
    fn a_held_key_runs_at_one_speed_on_any_keyboard_and_stops_at_once() {
        for period in [2, 15, 33, 40, 90] {
            let steps: Vec<_> = play(hold(period)).into_iter().map(|(at, _)| at).collect();
            let running: Vec<_> = steps.iter().filter(|&&at| at > 900).collect();
            assert!(running.len() >= 13, "{period}: {steps:?}");
            assert!(running.windows(2).all(|it| it[1] - it[0] == INTERVAL), "{period}: {steps:?}");
            assert!(steps.iter().all(|&at| at <= 3000 + 2 * period as u64), "{period}: {steps:?}");
        }
    }

    #[test]
    fn a_short_hold_stops_at_once_too() {
        for repeats in 1..12 {
            let presses: Vec<_> = hold(33).take(1 + repeats).collect();
            let (released, steps) = (presses[repeats].0, play(presses));
            assert!(steps.iter().all(|&(at, _)| at <= released + 50), "{repeats}: {steps:?}");
            assert!(steps.len() <= 2 + repeats * 33 / INTERVAL as usize + 1, "{steps:?}");
        }
    }

    #[test]
    fn a_flurry_of_one_key_can_be_cut_short_without_losing_the_next_key() {
        let (mut pacer, now) = (KeyPacer::with_max_alike(3), Instant::now());
        for key in "ddddddddf".chars() {
            pacer.press(now, key, Duration::ZERO);
        }
        assert_eq!(String::from_iter(std::iter::from_fn(|| pacer.poll(now))), "dddf");
    }

    #[test]
    fn repeats_that_arrive_in_bursts_are_still_a_hold() {
        for link in [60, 100, 200] {
            let steps = play(hold(33).map(|(at, key)| (at.next_multiple_of(link), key)));
            assert!((12..=22).contains(&steps.len()), "{link}: {steps:?}");
            assert!(steps.iter().all(|&(at, _)| at <= 3150), "{link}: {steps:?}");
        }
    }

    #[test]
    fn repeats_that_piled_up_in_a_stall_are_not_played_out() {
        let steps = play(hold(33).map(|(at, key)| (if at < 1500 { at } else { 4000 }, key)));
        assert!(steps.iter().filter(|&&(at, _)| at >= 4000).count() <= 1, "{steps:?}");
    }

    #[test]
    fn taps_wait_for_a_busy_caller_but_not_for_ever() {
        let (mut pacer, start) = (KeyPacer::default(), Instant::now());
        for key in "ab".chars() {
            pacer.press(start, key, Duration::ZERO);
        }
        assert_eq!(pacer.poll(start + MAX_WAIT / 2), Some('a'));
        assert_eq!(pacer.poll(start + MAX_WAIT), None);
    }

    #[test]
    fn a_tap_straight_after_a_hold_acts_at_once() {
        let actions = play(hold(33).chain([(3000, 'f'), (3150, 'd')]));
        assert_eq!(actions[actions.len() - 2..], [(3000, 'f'), (3150, 'd')]);
    }
}
