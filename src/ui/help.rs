//! A game's goal and keys, for the box that `?` opens.

use super::{
    KEY,
    boxes::{boxed, cropped, inside_box},
    frame::{self, Frame},
    wrap::wrap,
};
use crate::{
    grid::Size,
    ui::{self, Charset, Style},
};

/// Longer lines of prose are hard to read.
const PROSE_COLUMNS: usize = 64;
/// The columns after a key, and twice that between the halves of a table.
const GAP: usize = 2;
/// If the keys leave fewer columns than this beside them, their meanings go below.
const LEAST_MEANING_COLUMNS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Help<'a> {
    pub title: &'a str,
    /// Paragraphs, with the most important first.
    pub about: &'a [&'a str],
    /// Keys, and what they do.
    pub keys: &'a [(&'a str, &'a str)],
}

impl Help<'_> {
    /// A box that fits the room. To save rows, the keys go in two columns, and then paragraphs
    /// are dropped from the end.
    pub fn frame(&self, room: Size, charset: Charset) -> Frame {
        let room = inside_box(room);
        let mut tables = vec![key_rows(self.keys, room.width)];
        tables.extend(Some(self.two_columns()).filter(|it| it.size().width <= room.width));
        let mut bodies = (0..=self.about.len())
            .rev()
            .flat_map(|paragraphs| tables.iter().map(move |table| (paragraphs, table)))
            .map(|(paragraphs, table)| self.body(paragraphs, table, room.width));
        let fitting = bodies.find(|body| body.rows.len() <= room.height);
        let body = fitting.unwrap_or_else(|| tables.swap_remove(tables.len() - 1));
        boxed(self.title, cropped(body, room), charset)
    }

    fn body(&self, paragraphs: usize, table: &Frame, room: usize) -> Frame {
        let columns = PROSE_COLUMNS.max(table.size().width).min(room);
        let prose = self.about[..paragraphs].iter().flat_map(|it| wrap(it, columns).chain([""]));
        prose.map(|line| frame::styled(line, Style::PLAIN)).chain(table.rows.clone()).collect()
    }

    fn two_columns(&self) -> Frame {
        let (left, right) = self.keys.split_at(self.keys.len().div_ceil(2));
        let mut table = key_rows(left, usize::MAX);
        let columns = table.size().width + 2 * GAP;
        for (row, beside) in table.rows.iter_mut().zip(key_rows(right, usize::MAX).rows) {
            row.extend(frame::styled(&" ".repeat(columns - frame::width(row)), Style::PLAIN));
            row.extend(beside);
        }
        table
    }
}

/// What is too long for so many columns wraps at its words.
fn key_rows(keys: &[(&str, &str)], columns: usize) -> Frame {
    let key_columns = keys.iter().map(|(key, _)| ui::width(key)).max().unwrap_or(0) + GAP;
    let is_stacked = key_columns + LEAST_MEANING_COLUMNS > columns;
    let indent = if is_stacked { GAP } else { key_columns };
    let mut rows = Vec::new();
    for &(key, meaning) in keys {
        if is_stacked {
            rows.extend(wrap(key, columns).map(|line| frame::styled(line, KEY)));
        }
        let mut beside = (!is_stacked).then_some(key);
        for line in wrap(meaning, columns.saturating_sub(indent)) {
            let key = frame::fit(beside.take().unwrap_or(""), indent);
            rows.push(frame::row([(&*key, KEY), (line, Style::PLAIN)]));
        }
    }
    Frame { rows }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELP: Help = Help {
        title: "Game",
        about: &["Find the gold.", "Then run."],
        keys: &[("hjkl", "move"), ("b", "talk"), ("Q", "quit")],
    };

    fn inside(width: usize, height: usize) -> Vec<String> {
        let text = HELP.frame(Size::new(width, height), Charset::Ascii).to_string();
        let rows = text.lines().filter(|line| line.starts_with('|'));
        rows.map(|line| line.trim_matches(['|', ' ']).to_owned()).collect()
    }

    #[test]
    fn with_room_everything_shows() {
        let all = ["Find the gold.", "", "Then run.", "", "hjkl  move", "b     talk", "Q     quit"];
        assert_eq!(inside(80, 24), all);
    }

    #[test]
    fn the_keys_double_up_before_the_prose_goes() {
        let keys = ["hjkl  move    Q  quit", "b     talk"];
        assert_eq!(inside(80, 8)[2..], ["Then run.", "", keys[0], keys[1]]);
        assert_eq!(inside(80, 4), keys);
    }

    #[test]
    fn a_narrow_box_keeps_every_word_whole() {
        let keys = &[("h j k l or arrows", "move left, down, up, right"), ("Q", "quit")];
        for width in 12..60 {
            let text =
                Help { keys, ..HELP }.frame(Size::new(width, 40), Charset::Ascii).to_string();
            let words = text.lines().skip(1).flat_map(|line| line.split(['|', ' ', '+', '-']));
            let words = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
            assert_eq!(
                words,
                "Find the gold. Then run. h j k l or arrows move left, down, up, right Q quit"
            );
        }
    }

    #[test]
    fn the_box_never_outgrows_the_room() {
        for room in Size::new(40, 12).positions().map(|it| Size::new(it.x + 4, it.y + 2)) {
            let size = HELP.frame(room, Charset::Unicode).size();
            assert!(size.width <= room.width && size.height <= room.height, "{room:?}");
        }
    }
}
