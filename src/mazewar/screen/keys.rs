//! The keys, and the help that goes with them.

use super::pacer::{Action, Peek, Until};
use crate::{
    grid::Dir,
    mazewar::rules::{Command, Side},
    ui::{
        Binding, Button, Click,
        Key::{self, Arrow, Char, Mouse},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Steer(Action),
    Chat,
    Scoreboard,
    CallMatch,
    Help,
    Quit,
}

pub const PLAYER_RULES: &[&str] = &[
    "Find the other rats and tag them with your missile: +11 for a tag, -5 for being tagged, and \
     -1 for each shot. You can fire again when your missile has hit a rat or a wall.",
    "A red rim means that a missile in view is flying at you. One from behind gives no warning. A \
     peek looks round the corner one cell ahead, and nobody sees you do it.",
];
pub const SPECTATOR_RULES: &[&str] =
    &["Each arrow is a rat and each dot a missile, in its owner's colour. A rat scores +11 for a \
     tag, -5 for being tagged, and -1 for each shot. The players cannot see you."];

const FORWARD: Intent = Intent::Steer(Action::Command(Command::Forward));
const BACK: Intent = Intent::Steer(Action::Command(Command::Back));
const LEFT: Intent = Intent::Steer(Action::Command(Command::Left));
const RIGHT: Intent = Intent::Steer(Action::Command(Command::Right));
const ABOUT: Intent = Intent::Steer(Action::Command(Command::About));
const FIRE: Intent = Intent::Steer(Action::Command(Command::Fire));

const fn peek(side: Side, until: Until) -> Intent {
    Intent::Steer(Action::Peek(Peek { side, until }))
}

pub const SCOREBOARD_HELP: (&str, &str) = ("Tab", "the whole scoreboard");
const SCOREBOARD: Binding<Intent> = Binding::new(&[(Key::Tab, Intent::Scoreboard)])
    .help(SCOREBOARD_HELP.0, SCOREBOARD_HELP.1)
    .hint("Tab", "scores", 5);
const HELP: Binding<Intent> =
    Binding::new(&[(Char('?'), Intent::Help)]).help("?", "rules and keys").hint("?", "help", 9);
pub const QUIT: Binding<Intent> =
    Binding::new(&[(Char('q'), Intent::Quit), (Key::Delete, Intent::Quit)])
        .help("q", "quit")
        .hint("q", "quit", 10);

/// The digits, the comma and Esc are the course framework's, and go unmentioned on the screen.
const PLAYER_KEYS: &[Binding<Intent>] = &[
    Binding::new(&[]).hint("arrows", "move", 8),
    Binding::new(&[(Arrow(Dir::Up), FORWARD), (Char('d'), FORWARD), (Char('6'), FORWARD)])
        .help("Up, d", "step forward")
        .hint("d", "forward", 0),
    Binding::new(&[(Arrow(Dir::Down), BACK), (Char(' '), BACK), (Key::Escape, BACK)])
        .help("Down, Space", "step back")
        .hint("space", "back", 0),
    Binding::new(&[(Arrow(Dir::Left), LEFT), (Char('s'), LEFT), (Char('5'), LEFT)])
        .help("Left, s", "turn left")
        .hint("s f", "turn", 0),
    Binding::new(&[(Arrow(Dir::Right), RIGHT), (Char('f'), RIGHT), (Char(','), RIGHT)])
        .help("Right, f", "turn right"),
    Binding::new(&[(Char('a'), ABOUT), (Char('4'), ABOUT)]).help("a", "about-face").hint(
        "a",
        "about-face",
        1,
    ),
    Binding::new(&[(Char('j'), peek(Side::Left, Until::NextKey))])
        .help("j", "peek left")
        .hint("j l", "peek", 6),
    Binding::new(&[(Char('l'), peek(Side::Right, Until::NextKey))]).help("l", "peek right"),
    Binding::new(&[(Char('k'), FIRE), (Key::Enter, FIRE)])
        .help("k, Enter", "fire")
        .hint("k", "fire", 7),
    Binding::new(&[
        (Mouse(Click::Pressed(Button::Left)), peek(Side::Left, Until::Release)),
        (Mouse(Click::Pressed(Button::Right)), peek(Side::Right, Until::Release)),
        (Mouse(Click::Released(Button::Left)), Intent::Steer(Action::StopPeeking)),
        (Mouse(Click::Released(Button::Right)), Intent::Steer(Action::StopPeeking)),
        (Mouse(Click::Pressed(Button::Middle)), FIRE),
    ])
    .help("Mouse", "left and right peek, middle fires"),
    Binding::new(&[(Char('t'), Intent::Chat)]).help("t", "chat").hint("t", "chat", 4),
    SCOREBOARD,
    Binding::new(&[(Char('m'), Intent::CallMatch)])
        .help("m m", "call a match")
        .hint("m", "match", 3),
    HELP,
    QUIT,
];
const SPECTATOR_KEYS: &[Binding<Intent>] =
    &[SCOREBOARD, Binding::new(&[]).help("Ctrl-L", "repaint"), HELP, QUIT];

pub fn bindings(is_playing: bool) -> &'static [Binding<Intent>] {
    if is_playing { PLAYER_KEYS } else { SPECTATOR_KEYS }
}

/// Whether the user pressed a key or a button, as against pasting or letting go.
pub fn is_press(key: Key) -> bool {
    !matches!(key, Key::Pasted(_) | Mouse(Click::Released(_)))
}
