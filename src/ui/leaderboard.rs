//! Who is winning: as a podium on the screen, and as plain text after it has closed.

use std::{cmp::Reverse, fmt, iter};

use super::{
    boxes::{boxed, cropped, inside_box},
    frame::{self, Frame, Row},
};
use crate::{
    grid::Size,
    term::{self, Charset, Style},
};

const STEP_COLUMNS: usize = 12;
/// The rows of the highest step. Each lower rank has one fewer.
const TOP_STEP_ROWS: usize = 3;
/// Three steps with a column between them, and a row of names on top.
const STEPS: Size = Size::new(3 * STEP_COLUMNS + 2, TOP_STEP_ROWS + 1);
/// A longer name is cut in the podium's table.
const NAME_COLUMNS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contestant {
    pub name: String,
    pub style: Style,
    pub score: i64,
    /// Such as "left". It may be empty.
    pub remark: String,
    pub is_me: bool,
}

/// Players from the highest score down. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaderboard {
    /// The heading of the scores.
    unit: &'static str,
    players: Vec<Contestant>,
}

impl Leaderboard {
    /// Players with equal scores keep their order.
    pub fn new(unit: &'static str, players: impl IntoIterator<Item = Contestant>) -> Self {
        let mut players: Vec<_> = players.into_iter().collect();
        players.sort_by_key(|player| Reverse(player.score));
        Self { unit, players }
    }

    /// Equal scores share a rank, and the next is skipped: 1, 2, 2, 4.
    pub fn rank<Score: Ord>(score: Score, all: impl Iterator<Item = Score>) -> usize {
        all.filter(|other| *other > score).count() + 1
    }

    fn ranked(&self) -> impl Iterator<Item = (usize, &Contestant)> {
        let scores = || self.players.iter().map(|player| player.score);
        self.players.iter().map(move |player| (Self::rank(player.score, scores()), player))
    }

    /// A box that fits the room, with the first three on steps if there is space for them.
    /// However short the table must be, it keeps our own row.
    pub fn podium(&self, title: &str, footer: &str, room: Size, charset: Charset) -> Frame {
        let room = inside_box(room);
        let footer = match footer {
            "" => Vec::new(),
            text => vec![Row::new(), frame::row([(text, Style::PLAIN)])],
        };
        let rows = room.height.saturating_sub(footer.len());
        let short_table = self.players.len().min(4) + 1;
        let has_steps = room.width >= STEPS.width && rows > STEPS.height + 1 + short_table;
        let steps = if has_steps { self.steps() } else { Frame::default() };
        let table = self.table(rows - steps.rows.len(), NAME_COLUMNS);

        let blocks = [steps, table, Frame { rows: footer }];
        let widths = blocks.iter().map(|block| block.size().width);
        let columns = widths.fold(term::width(title), usize::max).min(room.width);
        let body = blocks.into_iter().flat_map(|block| centred_block(block, columns)).collect();
        boxed(title, cropped(body, room), charset)
    }

    /// Second, first and third from left to right, with a blank row above and below.
    fn steps(&self) -> Frame {
        let ranked: Vec<_> = self.ranked().take(3).collect();
        let row = |level: usize| {
            let pieces = [1, 0, 2].into_iter().filter_map(|place| ranked.get(place));
            let pieces = pieces.map(|&(rank, player)| {
                let top = TOP_STEP_ROWS - rank;
                let (text, style) = match level {
                    _ if level == top + 1 => (player.name.clone(), player.style.bold()),
                    _ if level == top => (ordinal(rank), player.style.standout()),
                    _ if level < top => (String::new(), player.style.standout()),
                    _ => (String::new(), Style::PLAIN),
                };
                let text = &frame::shortened(&text, STEP_COLUMNS);
                let margin = " ".repeat((STEP_COLUMNS - term::width(text)) / 2);
                frame::row([(&*frame::fit(&(margin + text), STEP_COLUMNS), style)])
            });
            pieces.collect::<Vec<_>>().join(&frame::Cell::BLANK)
        };
        iter::once(Row::new()).chain((0..STEPS.height).rev().map(row)).chain([Row::new()]).collect()
    }

    /// A heading and the leaders, in at most so many rows. Our own row replaces the last of them.
    fn table(&self, rows: usize, name_limit: usize) -> Frame {
        let mut listed: Vec<_> = self.ranked().take(rows.saturating_sub(1).max(1)).collect();
        if let Some(me) = self.ranked().skip(listed.len()).find(|(_, player)| player.is_me) {
            listed.pop();
            listed.push(me);
        }
        let names = listed.iter().map(|(_, player)| term::width(&player.name));
        let name_columns = names.max().unwrap_or(0).min(name_limit);
        let scores = listed.iter().map(|(_, player)| player.score.to_string().len());
        let score_columns = scores.fold(self.unit.len(), usize::max);
        let line = |rank: &str, name: &str, style, score: &str, remark: &str| {
            let right = format!("  {score:>score_columns$}  {remark}");
            frame::row([
                (&*format!("{rank:>4}  "), Style::PLAIN),
                (&*frame::fit(&frame::shortened(name, name_columns), name_columns), style),
                (right.trim_end(), Style::PLAIN),
            ])
        };
        let heading = (rows > 1).then(|| line("", "", Style::PLAIN, self.unit, ""));
        let players = listed.iter().map(|&(rank, player)| {
            let you = if player.is_me { "(you) " } else { "" };
            let (score, remark) = (player.score.to_string(), format!("{you}{}", player.remark));
            line(&ordinal(rank), &player.name, player.style, &score, &remark)
        });
        heading.into_iter().chain(players).collect()
    }
}

impl fmt::Display for Leaderboard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.table(usize::MAX, usize::MAX).fmt(out)
    }
}

/// The rows, all moved by the same amount to the middle of so many columns, and padded to fill them.
fn centred_block(block: Frame, columns: usize) -> impl Iterator<Item = Row> {
    let margin = columns.saturating_sub(block.size().width) / 2;
    block.rows.into_iter().map(move |row| {
        let padding = columns.saturating_sub(margin + frame::width(&row));
        let blanks = |count| iter::repeat_n(frame::Cell::BLANK, count);
        blanks(margin).chain(row).chain(blanks(padding)).collect()
    })
}

/// "1st", "2nd" and so on.
pub fn ordinal(rank: usize) -> String {
    let suffix = match (rank % 100, rank % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{rank}{suffix}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standings(players: impl IntoIterator<Item = (String, i64)>) -> Leaderboard {
        let standing = |(name, score): (String, i64)| {
            let is_me = name == "me";
            Contestant { name, style: Style::PLAIN, score, remark: String::new(), is_me }
        };
        Leaderboard::new("wins", players.into_iter().map(standing))
    }

    fn four() -> Leaderboard {
        standings([("cy", 2), ("me", -1), ("ann", 5), ("金", 2)].map(|(a, b)| (a.into(), b)))
    }

    #[test]
    fn ties_share_a_rank() {
        let table = ["           wins", " 1st  ann     5", " 2nd  cy      2", " 2nd  金      2"];
        assert_eq!(four().to_string(), table.join("\n") + "\n 4th  me     -1  (you)\n");
    }

    #[test]
    fn tied_players_stand_equally_high() {
        let podium = four().podium("Over", "Again soon", Size::new(80, 24), Charset::Ascii);
        let expected = "\
+----------------- Over -----------------+
|                                        |
|                  ann                   |
|      cy          1st           金      |
|     2nd                       2nd      |
|                                        |
|                                        |
|                    wins                |
|          1st  ann     5                |
|          2nd  cy      2                |
|          2nd  金      2                |
|          4th  me     -1  (you)         |
|                                        |
|               Again soon               |
+----------------------------------------+
";
        assert_eq!(podium.to_string(), expected);
    }

    #[test]
    fn a_crowded_podium_fits_and_keeps_our_row() {
        let others = (1..64).map(|score| (format!("rat{score}"), score));
        let crowd = standings(others.chain([("me".into(), 0)]));
        for height in 5..30 {
            let podium = crowd.podium("Over", "Again soon", Size::new(60, height), Charset::Ascii);
            assert!(podium.size().height <= height && podium.size().width <= 60);
            assert!(podium.to_string().contains("64th  me"), "{podium}");
        }
        for room in Size::new(50, 16).positions().map(|it| Size::new(it.x + 4, it.y + 2)) {
            let size = crowd.podium("Over", "Again soon", room, Charset::Ascii).size();
            assert!(size.width <= room.width && size.height <= room.height, "{room:?}");
        }
    }

    #[test]
    fn ordinals() {
        let ranks = [1, 2, 3, 4, 11, 12, 13, 21, 62].map(ordinal).join(" ");
        assert_eq!(ranks, "1st 2nd 3rd 4th 11th 12th 13th 21st 62nd");
    }
}
