//! The line below the frame.

use crate::game::rules::View;

const SEPARATOR: &str = " | ";
const KEYS: [&str; 4] = [
    "hjkl/arrows move, m message, b to all, Q quit",
    "hjkl move, m/b talk, Q quit",
    "hjkl move, Q quit",
    "Q quit",
];

/// Facts, most important first, and then as much about the keys as there is room for.
pub struct StatusLine(String);

impl StatusLine {
    pub fn new(title: String) -> Self {
        Self(title)
    }

    fn with(self, fact: &str) -> Self {
        Self(self.0 + SEPARATOR + fact)
    }

    /// All that a player needs to know while on the board.
    pub fn with_play(self, view: View, notes: &[String], columns: usize) -> String {
        let gold =
            if view.carrier() == view.me() { "real gold: reach the edge!" } else { "no gold yet" };
        let facts = self.with(gold).with_tally(view);
        notes.iter().fold(facts, |line, note| line.with(note)).with_keys(&KEYS, columns)
    }

    pub fn with_tally(self, view: View) -> Self {
        if !view.format().has_rounds() {
            return self;
        }
        let mut standings = view.standings();
        standings.sort_by_key(|it| it.who.seat);
        let tallies = standings.iter().map(|it| format!(" {}:{}", it.who.seat, it.wins));
        self.with(&format!("wins{}", tallies.collect::<String>()))
    }

    /// `wordings` go from longest to shortest.
    pub fn with_keys(self, wordings: &[&str], columns: usize) -> String {
        let room = columns.saturating_sub(self.0.len() + SEPARATOR.len());
        match wordings.iter().find(|keys| keys.len() <= room) {
            Some(keys) => self.with(keys).0,
            None => self.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_keys_give_way_to_the_facts() {
        let line =
            |columns| StatusLine::new("A".into()).with("B").with_keys(&["long", "s"], columns);
        assert_eq!([line(12), line(11), line(8)], ["A | B | long", "A | B | s", "A | B"]);
    }
}
