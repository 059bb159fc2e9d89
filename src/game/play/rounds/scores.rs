//! Who is playing and who is winning: the scoreboard, and the standings.

use crate::{
    game::rules::{Standing, View, Who},
    map::Palette,
    term::{self, Charset, Style},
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
pub fn label(who: &Who, view: View) -> String {
    let mut others = view.players().filter(|other| other.seat() != who.seat);
    if others.any(|other| view.name(other.seat()) == who.name) {
        format!("{} ({})", who.name, who.seat)
    } else {
        who.name.to_string()
    }
}

/// Every player's digit, name and wins, in the order of their seats so that nobody jumps about.
/// In a narrow terminal the longest names are cut.
pub fn scoreboard(view: View, palette: &Palette, charset: Charset, columns: usize) -> Row {
    let mut standings = view.standings();
    standings.sort_by_key(|it| it.who.seat);
    let star = if charset == Charset::Unicode { '★' } else { '*' };
    let target = view.first_to().map_or(String::new(), |wins| format!("/{wins}"));
    let longest = standings.iter().map(|it| term::width(it.who.name.as_str())).max().unwrap_or(0);

    let entry = |Standing { who, wins, .. }: &Standing, name_columns| {
        let target = if name_columns >= LEAST_NAME_COLUMNS.min(longest) { &target } else { "" };
        let colour = palette.player(who.seat.bit());
        let is_me = Some(who.seat) == view.me();
        let [name, score] = if is_me { [colour.standout(); 2] } else { [colour, Style::PLAIN] };
        let is_carrier = Some(who.seat) == view.carrier();
        frame::row([
            if is_carrier { ("$", palette.gold()) } else { (" ", name) },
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
pub fn standings(view: View, palette: &Palette) -> Leaderboard {
    ranked_by(view, palette, "wins", |it| (it.wins, counted(it.matches, "match", "matches", "won")))
}

/// By the matches won, once there are any.
pub fn overall(view: View, palette: &Palette) -> Leaderboard {
    if view.standings().iter().all(|it| it.matches == 0) {
        return standings(view, palette);
    }
    ranked_by(view, palette, "matches", |it| {
        (it.matches, counted(it.wins, "win", "wins", "in the latest"))
    })
}

/// `figures` gives a player's score, and a remark.
fn ranked_by(
    view: View,
    palette: &Palette,
    unit: &'static str,
    figures: impl Fn(&Standing) -> (u32, String),
) -> Leaderboard {
    let entry = |standing: Standing| {
        let ((score, remark), who) = (figures(&standing), standing.who);
        Contestant {
            name: label(&who, view),
            style: palette.player(who.seat.bit()),
            score: score.into(),
            remark,
            is_me: Some(who.seat) == view.me(),
        }
    };
    Leaderboard::new(unit, view.standings().into_iter().map(entry))
}

/// Such as "2 matches won". It is empty for none.
fn counted(count: u32, one: &str, many: &str, rest: &str) -> String {
    match count {
        0 => String::new(),
        1 => format!("1 {one} {rest}"),
        _ => format!("{count} {many} {rest}"),
    }
}
