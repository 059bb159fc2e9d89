//! The seconds before a start, in digits that can be read from across a room.

use std::time::{Duration, Instant};

use super::frame::{Cell, Frame};
use crate::ui::Style;

/// Five rows of three pixels for each digit. An octal digit is a row, with its high bit leftmost.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];

/// Rounded up, as a countdown shows them.
pub fn whole_seconds(left: Duration) -> u64 {
    left.as_secs() + u64::from(left.subsec_nanos() > 0)
}

/// The whole seconds left, rounded up, and when that number next changes.
pub fn seconds_left(now: Instant, end: Instant) -> (u64, Instant) {
    let seconds = whole_seconds(end.saturating_duration_since(now));
    (seconds, end - Duration::from_secs(seconds.saturating_sub(1)))
}

/// One digit, six columns by five rows. It is drawn in reverse video, which every terminal has.
pub fn big_digit(digit: u64, style: Style) -> Frame {
    let pixels = DIGITS[digit.min(9) as usize];
    let cell = |bit: usize| match pixels >> bit & 1 {
        1 => Cell::new(' ', style.standout()),
        _ => Cell::BLANK,
    };
    (0..5).rev().map(|row| (0..6).rev().map(|x| cell(3 * row + x / 2)).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_round_up_and_say_when_they_change() {
        let now = Instant::now();
        let after = |ms| now + Duration::from_millis(ms);
        assert_eq!(seconds_left(now, after(2300)), (3, after(300)));
        assert_eq!(seconds_left(now, after(2000)), (2, after(1000)));
        assert_eq!(seconds_left(after(5), now), (0, now));
    }

    #[test]
    fn a_two_faces_the_right_way() {
        let ink = |cell: &Cell| if *cell == Cell::BLANK { '.' } else { '#' };
        let rows = big_digit(2, Style::PLAIN).rows;
        let rows: Vec<String> = rows.iter().map(|row| row.iter().map(ink).collect()).collect();
        assert_eq!(rows, ["######", "....##", "######", "##....", "######"]);
    }
}
