//! Who is playing and who is winning: the scoreboard, and the standings.

use super::Theme;
use crate::{
    game::rules::{Piece, Snapshot, Who},
    term::{self, Style},
    ui::{
        Contestant, Leaderboard,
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
    let longest = standings.iter().map(|it| term::width(it.who.name.as_str())).max().unwrap_or(0);

    let entry = |Piece { who, wins, .. }: &Piece, name_columns| {
        let target = if name_columns >= LEAST_NAME_COLUMNS.min(longest) { &target } else { "" };
        let colour = theme.player(who.seat);
        let is_me = Some(who.seat) == snapshot.me;
        let [name, score] = if is_me { [colour.standout(); 2] } else { [colour, Style::PLAIN] };
        let is_carrier = Some(who.seat) == snapshot.carrier;
        frame::row([
            if is_carrier { ("$", theme.gold()) } else { (" ", name) },
            (&*format!("{} {} ", who.seat, term::clip(who.name.as_str(), name_columns)), name),
            (&*format!("{star}{wins}{target} "), score),
        ])
    };
    let lay_out = |(name_columns, gap)| {
        let entries: Vec<_> = standings.iter().map(|it| entry(it, name_columns)).collect();
        entries.join(&vec![frame::Cell::BLANK; gap][..])
    };
    let mut choices = (0..=longest).rev().flat_map(|names| GAPS.map(|gap| (names, gap)));
    let fitting = choices.find(|&choice| frame::width(&lay_out(choice)) <= columns);
    frame::centred(lay_out(fitting.unwrap_or((0, 0))), columns)
}

/// By the wins in this match.
pub fn standings(snapshot: &Snapshot, theme: &Theme) -> Leaderboard {
    ranked_by(snapshot, theme, "wins", |it| {
        (it.wins, counted(it.matches, "match", "matches", "won"))
    })
}

/// By the matches won, once there are any.
pub fn overall(snapshot: &Snapshot, theme: &Theme) -> Leaderboard {
    if snapshot.players.iter().all(|it| it.matches == 0) {
        return standings(snapshot, theme);
    }
    ranked_by(snapshot, theme, "matches", |it| {
        (it.matches, counted(it.wins, "win", "wins", "in the latest"))
    })
}

/// `figures` gives a player's score, and a remark.
fn ranked_by(
    snapshot: &Snapshot,
    theme: &Theme,
    unit: &'static str,
    figures: impl Fn(&Piece) -> (u32, String),
) -> Leaderboard {
    let entry = |player: &Piece| {
        let ((score, remark), who) = (figures(player), &player.who);
        Contestant {
            name: label(who, snapshot),
            style: theme.player(who.seat),
            score: score.into(),
            remark,
            is_me: Some(who.seat) == snapshot.me,
        }
    };
    Leaderboard::new(unit, snapshot.players.iter().map(entry))
}

/// Such as "2 matches won". It is empty for none.
fn counted(count: u32, one: &str, many: &str, rest: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!("1 {one} {rest}"),
        _ => format!("{count} {many} {rest}"),
    }
}
