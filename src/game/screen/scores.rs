//! Who is playing and who is winning: the scoreboard, and the standings.

use std::cmp::Reverse;

use super::Theme;
use crate::{
    game::rules::{Piece, Snapshot, Standing, Who},
    ui::{
        self, Contestant, Leaderboard, Style,
        frame::{self, Row},
    },
};

/// The columns between two players on the scoreboard, when there is room and when there is not.
const GAPS: [usize; 2] = [2, 0];
/// Once names must be cut shorter than this, a score of `2/3` is shown as `2`.
const LEAST_NAME_COLUMNS: usize = 3;

/// The name, with the digit if another player has the same one, as those on one account do.
pub fn label(who: &Who, snapshot: &Snapshot) -> String {
    if snapshot.players.iter().any(|it| it.who.seat != who.seat && it.who.name == who.name) {
        format!("{} ({})", who.name, who.seat)
    } else {
        who.name.to_string()
    }
}

/// Every player's digit, name and wins, in the order of their seats so that nobody jumps about.
/// In a narrow terminal the longest names are cut.
pub fn scoreboard(snapshot: &Snapshot, theme: &Theme, columns: usize) -> Row {
    let (standings, star) = (&snapshot.players, theme.pick('★', '*'));
    let target = snapshot.settings.first_to.map_or(String::new(), |wins| format!("/{wins}"));
    let names =
        standings.iter().map(|it| &it.who.name).chain(snapshot.watchers.first().map(|it| &it.name));
    let longest = names.map(|name| ui::width(name.as_str())).max().unwrap_or(0);

    let entry = |Piece { who, wins, is_away, .. }: &Piece, name_columns| {
        let target = if name_columns >= LEAST_NAME_COLUMNS.min(longest) { &target } else { "" };
        let colour = theme.player(who.seat);
        let is_me = Some(who.seat) == snapshot.me;
        let [name, score] = if is_me { [colour.standout(); 2] } else { [colour, Style::PLAIN] };
        let is_carrier = Some(who.seat) == snapshot.carrier;
        let tally = match (is_away, snapshot.format().has_rounds()) {
            (true, _) => "away ".into(),
            (false, true) => format!("{star}{wins}{target} "),
            (false, false) => String::new(),
        };
        frame::row([
            if is_carrier { ("$", theme.gold()) } else { (" ", name) },
            (&*format!("{} {} ", who.seat, ui::clip(who.name.as_str(), name_columns)), name),
            (&*tally, score),
        ])
    };
    let lay_out = |(name_columns, gap)| {
        let players = standings.iter().map(|it| entry(it, name_columns));
        let entries = Vec::from_iter(players.chain(watchers(snapshot, name_columns)));
        entries.join(&vec![frame::Cell::BLANK; gap][..])
    };
    let choices = (0..=longest).rev().flat_map(|names| GAPS.map(|gap| (names, gap)));
    let fitting = choices.map(lay_out).find(|row| frame::width(row) <= columns);
    frame::centred(fitting.unwrap_or_else(|| lay_out((0, 0))), columns)
}

/// The first in line, or else the first watcher, and how many more of those there are.
fn watchers(snapshot: &Snapshot, name_columns: usize) -> Option<Row> {
    let (first, others) = snapshot.watchers.split_first()?;
    let others = others.iter().filter(|it| it.wants_seat == first.wants_seat).count();
    let heading = if first.wants_seat { " next: " } else { " watching: " };
    let more = if others == 0 { String::new() } else { format!(" +{others}") };
    let name = ui::clip(first.name.as_str(), name_columns);
    Some(frame::row([(heading, Style::PLAIN), (name, Style::PLAIN.bold()), (&more, Style::PLAIN)]))
}

/// The match on the podium.
pub fn standings(snapshot: &Snapshot, theme: &Theme) -> Leaderboard {
    let players = snapshot.standings.iter().filter_map(|it| {
        let remark =
            if it.has_left { "left".into() } else { counted(it.matches_won, "match", "matches") };
        Some(contestant(it, it.wins?, remark, snapshot, theme))
    });
    Leaderboard::new("wins", players)
}

/// Everybody who has played, by the matches won once there are any. It is the same for whoever
/// leaves, and whenever, until the next win.
pub fn overall(snapshot: &Snapshot, theme: &Theme) -> Leaderboard {
    let mut standings = Vec::from_iter(&snapshot.standings);
    standings.sort_by_key(|it| Reverse(it.rounds_won));
    let has_matches = standings.iter().any(|it| it.matches_won > 0);
    let players = standings.into_iter().map(|it| match has_matches {
        true => {
            let remark = counted(it.rounds_won, "round", "rounds");
            let has_result = it.matches_won > 0 || it.rounds_won > 0;
            Contestant { has_result, ..contestant(it, it.matches_won, remark, snapshot, theme) }
        }
        false => contestant(it, it.rounds_won, String::new(), snapshot, theme),
    });
    Leaderboard::new(if has_matches { "matches" } else { "wins" }, players)
}

fn contestant(
    standing: &Standing,
    score: u32,
    remark: String,
    snapshot: &Snapshot,
    theme: &Theme,
) -> Contestant {
    let Standing { name, seat, is_me, .. } = standing.clone();
    Contestant {
        name: seat.map_or(name.to_string(), |seat| label(&Who { seat, name }, snapshot)),
        style: seat.map_or(Style::PLAIN, |seat| theme.player(seat)),
        score: score.into(),
        has_result: score > 0,
        details: Vec::new(),
        remark,
        is_me,
    }
}

/// Such as "2 matches won". It is empty for none.
fn counted(count: u32, one: &str, many: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!("1 {one} won"),
        _ => format!("{count} {many} won"),
    }
}
