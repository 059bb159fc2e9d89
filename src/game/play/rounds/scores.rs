//! Who is playing and who is winning: the scoreboard, and the standings.

use crate::{
    game::rules::{self, Seat, View, Who},
    map::Palette,
    term::{self, Charset, Style},
    ui::{
        Standing, Standings,
        frame::{self, Row},
    },
};

/// The columns between two players on the scoreboard, when there is room and when there is not.
const GAPS: [usize; 2] = [2, 0];

pub fn who(seat: Seat, view: View) -> Who {
    Who { seat, name: view.name(seat) }
}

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

    let entry = |rules::Standing { who, wins, .. }: &rules::Standing, name_columns| {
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
    let longest = standings.iter().map(|it| term::width(it.who.name.as_str())).max().unwrap_or(0);
    let mut choices = (0..=longest).rev().flat_map(|names| GAPS.map(|gap| (names, gap)));
    let fitting = choices.find(|&choice| frame::width(&lay_out(choice)) <= columns);
    frame::centred(lay_out(fitting.unwrap_or((0, 0))), columns)
}

pub fn standings(view: View, palette: &Palette) -> Standings {
    let standing = |rules::Standing { who, wins, matches, .. }| Standing {
        name: label(&who, view),
        style: palette.player(who.seat.bit()),
        score: wins.into(),
        remark: match matches {
            0 => String::new(),
            1 => "1 match won".into(),
            _ => format!("{matches} matches won"),
        },
        is_me: Some(who.seat) == view.me(),
    };
    Standings::new("wins", view.standings().into_iter().map(standing))
}
