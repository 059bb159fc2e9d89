//! The row below the board: what to do now, and the keys.

use std::time::Duration;

use super::{Theme, Viewer, keys, scores::label};
use crate::{
    game::rules::{COUNTDOWN, Format, Phase, Snapshot},
    ui::{
        self, Keymap, Style,
        frame::{self, Row},
        ordinal, whole_seconds, with_hints,
    },
};

/// A carrier who has less time than this to make progress is told so.
pub const CARRY_WARNING: Duration = Duration::from_secs(7);

pub fn status_row(snapshot: &Snapshot, viewer: &Viewer, columns: usize) -> Row {
    let (round, gold) = (snapshot.round, viewer.theme.gold());
    let place = snapshot.my_place().map(|place| format!("You are {} in line", ordinal(place)));
    let banner = |preface: Option<String>, text: String| {
        let longer = place.clone().map(|it| it + ".").or(preface).map(|it| format!("{it} {text}"));
        let text = longer.filter(|it| ui::width(it) <= columns).unwrap_or(text);
        let row = frame::centred(frame::styled(&text, Style::PLAIN), columns);
        frame::styled(&frame::fit(&frame::text(&row), columns), gold.standout())
    };
    let goal = || snapshot.settings.first_to.map(|wins| format!("First to {wins}."));
    let text = match snapshot.phase {
        Phase::Gathering => return banner(goal(), gathering(snapshot)),
        Phase::Countdown => {
            let last_win = viewer.news.win_before(round).map(String::from);
            let start = format!("Round {round} starts in {}", countdown(snapshot));
            let is_first = snapshot.me.is_some() && last_win.is_none();
            let advice = if is_first { ". Press an arrow now, to start running" } else { "" };
            return banner(last_win.or_else(goal), start + advice);
        }
        Phase::Podium(_) => frame::styled("The match is over", gold),
        Phase::Playing => objective(snapshot, &viewer.theme),
    };
    let heading = match (&place, snapshot.phase, snapshot.me) {
        (Some(place), ..) => format!("{place}: "),
        (None, Phase::Podium(_), _) => String::new(),
        _ if !snapshot.format().has_rounds() => "Watching: ".into(),
        (None, _, Some(_)) => format!("Round {round}: "),
        (None, _, None) => format!("Watching round {round}: "),
    };
    let hints = if viewer.shows_hints { keys::of_viewer(snapshot).hints() } else { Vec::new() };
    with_hints([frame::styled(&heading, Style::PLAIN), text].concat(), &hints, columns)
}

pub fn countdown(snapshot: &Snapshot) -> u64 {
    whole_seconds(snapshot.starts_in.unwrap_or_default().min(COUNTDOWN))
}

fn gathering(snapshot: &Snapshot) -> String {
    let mut unready = snapshot.players.iter().filter(|it| !it.is_ready && !it.is_away);
    let text = match (unready.next(), unready.count()) {
        _ if snapshot.my_piece().is_some_and(|me| !me.is_ready) => {
            "Press Enter when you are ready".into()
        }
        (Some(one), 0) => format!("Waiting for {}", label(&one.who, snapshot)),
        (Some(one), more) => format!("Waiting for {} and {more} more", label(&one.who, snapshot)),
        (None, _) => "Waiting for the players".into(),
    };
    match snapshot.starts_in {
        Some(left) => format!("{text} ({} s at most)", whole_seconds(left)),
        None => text,
    }
}

pub fn objective(snapshot: &Snapshot, theme: &Theme) -> Row {
    let (is_player, gold) = (snapshot.me.is_some(), theme.gold());
    let Some(carrier) = snapshot.carrier.and_then(|seat| snapshot.player(seat)) else {
        let to_exit = || snapshot.field.to_exit().get(snapshot.here()?);
        let is_inside =
            snapshot.offside_line.is_some_and(|line| to_exit().is_some_and(|it| it <= line));
        let text = match snapshot.format() {
            _ if is_inside => "get past the dots, or be offside",
            _ if is_player => "find the real gold",
            Format::Plain => "which gold is real is a secret",
            Format::Rounds | Format::Chase => "the real gold is hidden",
        };
        return frame::styled(text, Style::PLAIN.bold());
    };
    if snapshot.am_i_carrying() {
        let text = match snapshot.carry_limit.filter(|&left| left <= CARRY_WARNING) {
            Some(left) => {
                format!(" Get nearer an exit, or lose the gold in {} ", whole_seconds(left))
            }
            None => " You have the gold: run for an exit! ".into(),
        };
        return frame::styled(&text, gold.standout());
    }
    let advice = match snapshot.format() {
        Format::Chase if snapshot.am_i_offside() => ", and you are offside",
        Format::Chase if snapshot.protection.is_some() => ", and is safe",
        Format::Chase if is_player => ": steal it!",
        _ => "",
    };
    let name = label(&carrier.who, snapshot);
    frame::row([(&*name, theme.player(carrier.who.seat)), (" has the gold", gold), (advice, gold)])
}
