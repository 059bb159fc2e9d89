//! The latest news, in lines that go away by themselves.

use std::{
    cmp::Reverse,
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    frame::{self, Frame, Row},
    wrap::wrap_row,
};
use crate::{grid::Size, ui::Style};

/// More than a tall terminal shows. Beyond it, the entry that was about to expire is dropped.
const MAX_ENTRIES: usize = 64;
/// Between entries that share a row.
const SEPARATOR: &str = "  |  ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Feed {
    /// Oldest first.
    entries: VecDeque<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    line: Row,
    until: Instant,
}

impl Feed {
    /// Adds a line. The longer it is to last, the better it holds its place in a small view.
    pub fn push(&mut self, line: Row, now: Instant, lifetime: Duration) {
        if self.entries.len() == MAX_ENTRIES {
            let soonest = (0..MAX_ENTRIES).min_by_key(|&index| self.entries[index].until);
            self.entries.remove(soonest.unwrap_or(0));
        }
        self.entries.push_back(Entry { line, until: now + lifetime });
    }

    /// Drops the lines whose time is up, and says whether there were any.
    pub fn expire(&mut self, now: Instant) -> bool {
        let before = self.entries.len();
        self.entries.retain(|entry| now < entry.until);
        self.entries.len() < before
    }

    /// When the next line expires. An empty feed needs no wake-up.
    pub fn deadline(&self) -> Option<Instant> {
        self.entries.iter().map(|entry| entry.until).min()
    }

    /// The rows that the longest entry takes in so many columns.
    pub fn tallest(&self, columns: usize) -> usize {
        self.entries.iter().map(|entry| wrap_row(&entry.line, columns).len()).max().unwrap_or(0)
    }

    /// A row or more for each entry, with the newest last.
    pub fn frame(&self, size: Size) -> Frame {
        self.fitting(size, |rows, line| rows.extend(wrap_row(line, size.width)))
    }

    /// Like [`Self::frame`], but short entries share a row. It suits a wide, low strip.
    pub fn packed(&self, size: Size) -> Frame {
        let separator = frame::styled(SEPARATOR, Style::PLAIN);
        self.fitting(size, |rows, line| match rows.last_mut() {
            Some(last)
                if frame::width(last) + SEPARATOR.len() + frame::width(line) <= size.width =>
            {
                last.extend(separator.iter().chain(line));
            }
            _ => rows.extend(wrap_row(line, size.width)),
        })
    }

    /// Lays out as many entries as fit: the one that lasts longest, the newest, and then the rest
    /// by how long they last. So a line of chat is not pushed out by the small news after it.
    fn fitting(&self, size: Size, append: impl Fn(&mut Vec<Row>, &Row)) -> Frame {
        let lay_out = |chosen: &[usize]| {
            let mut rows = Vec::new();
            for (index, entry) in self.entries.iter().enumerate() {
                if chosen.contains(&index) {
                    append(&mut rows, &entry.line);
                }
            }
            rows
        };
        let Some(newest) = self.entries.len().checked_sub(1) else { return Frame::default() };
        let mut order = Vec::from_iter(0..=newest);
        order.sort_by_key(|&index| Reverse((self.entries[index].until, index)));
        order[1..].sort_by_key(|&index| index != newest);
        let counts: Vec<_> = (1..=order.len()).collect();
        let count = counts.partition_point(|&count| lay_out(&order[..count]).len() <= size.height);
        lay_out(&order[..count.max(1)]).into_iter().take(size.height).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Each line comes with the seconds that it lasts.
    fn feed(start: Instant, lines: &[(&str, u64)]) -> Feed {
        let mut feed = Feed::default();
        for &(text, seconds) in lines {
            feed.push(frame::styled(text, Style::PLAIN), start, Duration::from_secs(seconds));
        }
        feed
    }

    #[test]
    fn lines_expire_and_then_nothing_wakes() {
        let start = Instant::now();
        let mut feed = feed(start, &[("slow", 9), ("quick", 2)]);
        assert!(!feed.expire(start));
        assert!(feed.expire(feed.deadline().unwrap()));
        assert_eq!(feed.frame(Size::new(9, 9)).to_string(), "slow\n");
        assert!(feed.expire(feed.deadline().unwrap()));
        assert_eq!(feed.deadline(), None);
    }

    #[test]
    fn long_lines_wrap_and_old_ones_give_way() {
        let feed = feed(Instant::now(), &[("old", 1), ("one two three", 2), ("new", 3)]);
        assert_eq!(feed.frame(Size::new(7, 3)).to_string(), "one two\nthree\nnew\n");
        assert_eq!(feed.frame(Size::new(2, 1)).to_string(), "ne\n");
        assert_eq!(feed.frame(Size::new(0, 0)), Frame::default());
    }

    #[test]
    fn chat_outlasts_the_small_news_after_it() {
        let feed = feed(Instant::now(), &[("chat", 20), ("a", 5), ("b", 6), ("c", 7)]);
        assert_eq!(feed.frame(Size::new(9, 1)).to_string(), "chat\n");
        assert_eq!(feed.frame(Size::new(9, 2)).to_string(), "chat\nc\n");
        assert_eq!(feed.packed(Size::new(16, 1)).to_string(), "chat  |  b  |  c\n");
    }

    #[test]
    fn long_chat_gives_way_to_news_that_will_outlast_it() {
        let start = Instant::now();
        let after = |milliseconds| {
            let mut feed = feed(start, &[("one two three", 30)]);
            let now = start + Duration::from_millis(milliseconds);
            feed.push(frame::styled("news", Style::PLAIN), now, Duration::from_secs(5));
            feed.frame(Size::new(7, 2)).to_string()
        };
        assert_eq!([after(1000), after(26_000)], ["one two\nthree\n", "news\n"]);
    }

    #[test]
    fn a_flood_is_bounded_and_spares_the_chat() {
        let lines: Vec<_> = [("chat", 20)].into_iter().chain([("news", 5); 999]).collect();
        let shown = feed(Instant::now(), &lines).frame(Size::new(9, 999));
        assert_eq!(shown.rows.len(), MAX_ENTRIES);
        assert_eq!(frame::text(&shown.rows[0]), "chat");
    }
}
