//! The status view: the scores, and below them the keys and anything amiss.

use std::iter;

use super::{
    controls::{Peek, Until},
    frame::{self, Frame, Row},
    picture::{Coat, Material, Palette},
    scene::Scene,
};
use crate::{
    grid::Size,
    mazewar::{player::Name, rules::Side},
    term::{Colour, Style},
};

const KEY: Style = Style::new(Colour::CYAN, Colour::BLACK).bold();
const NOTICE: Style = Style::new(Colour::YELLOW, Colour::BLACK);

/// The player first, then as many of the others as fit, from the leader down.
pub fn scores(scene: &Scene, size: Size, palette: Palette) -> Frame {
    let Scene { me, opponents, .. } = scene;
    // When some must be left out, the last row counts them.
    let all_fit = opponents.len() < size.height;
    let listed = if all_fit { opponents.len() } else { size.height.saturating_sub(2) };
    let (leaders, rest) = opponents.split_at(listed);

    let me = score_line(&me.name, "(you)", me.score, Style::PLAIN.bold(), size.width);
    let leaders = leaders.iter().map(|rat| {
        let fur = Material::Fur(Coat::of(rat.name.as_str())).shaded(0);
        let style = Style::new(palette.colour(fur), Colour::BLACK);
        let style = if rat.is_in_view { style.standout() } else { style };
        let remark = if rat.is_lagging { "(lagging)" } else { "" };
        score_line(&rat.name, remark, rat.score, style, size.width)
    });
    let rest = (!rest.is_empty())
        .then(|| frame::row([(&*format!(" and {} more", rest.len()), Style::PLAIN)]));
    iter::once(me).chain(leaders).chain(rest).collect()
}

/// A long name gives way to the remark and the score, which are ASCII.
fn score_line(name: &Name, remark: &str, score: i32, style: Style, width: usize) -> Row {
    let right = format!(" {remark} {score:>4} ");
    let left = frame::fit(&format!(" {name}"), width.saturating_sub(right.len()));
    frame::row([(&*left, style), (&*right, style)])
}

/// The keys, or how to end a peek. A second row, only when needed, says what is amiss.
pub fn footer(scene: &Scene, width: usize) -> Frame {
    let help = scene.peek.map_or_else(|| keys(width), peek_help);
    let notices = scene.notices.join("; ");
    let notices = (!notices.is_empty()).then(|| frame::row([(&*notices, NOTICE)]));
    iter::once(help).chain(notices).map(|row| frame::centred(row, width)).collect()
}

/// As many as fit. A narrow terminal loses the least needed, and still tells how to quit.
fn keys(width: usize) -> Row {
    const KEYS: [(&str, &str, u8); 7] = [
        ("d", " forward  ", 6),
        ("space", " back  ", 2),
        ("s f", " turn  ", 5),
        ("a", " about-face  ", 1),
        ("j l", " peek  ", 3),
        ("k", " fire  ", 4),
        ("q", " quit", 7),
    ];
    let needed_above = |least| {
        let kept = KEYS.into_iter().filter(|&(.., need)| need > least);
        frame::row(kept.flat_map(|(key, does, _)| [(key, KEY), (does, Style::PLAIN)]))
    };
    (0..).map(needed_above).find(|row| frame::width(row) <= width).unwrap_or_default()
}

fn peek_help(Peek { side, until }: Peek) -> Row {
    let peeking = match side {
        Side::Left => "Peeking left",
        Side::Right => "Peeking right",
    };
    let until = match until {
        Until::Release => " until you let go of the mouse button",
        Until::NextKey => " until the next key",
    };
    frame::row([(peeking, KEY), (until, Style::PLAIN)])
}
