//! The keys of each kind of viewer.

use super::steering::Steer::{self, Run, Step, Stop};
use crate::{
    game::rules::{Seat, Snapshot},
    grid::Dir::{Down, Left, Right, Up},
    ui::{Binding, Key, Key::*},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Steer(Steer),
    TalkToAll,
    TalkToOne,
    Ready,
    /// The digit that was pressed says whom.
    Follow,
    Help,
    /// Only a capital quits, since the small letter is too easily pressed.
    SayHowToQuit,
    Quit,
}

/// In a plain game and in the inspector, which have no runs.
pub const STEPS: &[(Key, Action)] = &[
    (Char('h'), Action::Steer(Step(Left))),
    (Char('j'), Action::Steer(Step(Down))),
    (Char('k'), Action::Steer(Step(Up))),
    (Char('l'), Action::Steer(Step(Right))),
    (Arrow(Left), Action::Steer(Step(Left))),
    (Arrow(Down), Action::Steer(Step(Down))),
    (Arrow(Up), Action::Steer(Step(Up))),
    (Arrow(Right), Action::Steer(Step(Right))),
];
const RUNS: &[(Key, Action)] = &[
    (Char('H'), Action::Steer(Run(Left))),
    (Char('J'), Action::Steer(Run(Down))),
    (Char('K'), Action::Steer(Run(Up))),
    (Char('L'), Action::Steer(Run(Right))),
    (Arrow(Left), Action::Steer(Run(Left))),
    (Arrow(Down), Action::Steer(Run(Down))),
    (Arrow(Up), Action::Steer(Run(Up))),
    (Arrow(Right), Action::Steer(Run(Right))),
];
pub const DIGITS: &[(Key, Action)] = &[
    (Char('1'), Action::Follow),
    (Char('2'), Action::Follow),
    (Char('3'), Action::Follow),
    (Char('4'), Action::Follow),
    (Char('5'), Action::Follow),
];

const FOLLOW: Binding<Action> = Binding::new(DIGITS).help("1-5", "follow a player on a large map");
const TALK: Binding<Action> = Binding::new(&[
    (Char('t'), Action::TalkToAll),
    (Char('b'), Action::TalkToAll),
    (Char('m'), Action::TalkToOne),
])
.help("t, m", "talk to all, or to one")
.hint("t", "chat", 2);
const HELP: Binding<Action> = Binding::new(&[(Char('?'), Action::Help)]).hint("?", "help", 6);
const QUIT: Binding<Action> =
    Binding::new(&[(Char('Q'), Action::Quit), (Char('q'), Action::SayHowToQuit)])
        .hint("Q", "quit", 4);

pub const PLAIN: &[Binding<Action>] = &[
    Binding::new(STEPS).help("h j k l or arrows", "move left, down, up, right").hint(
        "hjkl/arrows",
        "move",
        2,
    ),
    Binding::new(&[(Char('m'), Action::TalkToOne)])
        .help("m", "message one player")
        .hint("m", "message", 1),
    Binding::new(&[(Char('b'), Action::TalkToAll)])
        .help("b", "message everybody")
        .hint("b", "to all", 1),
    HELP.help("?", "show or close this help").hint("?", "help", 3),
    QUIT.help("Q", "quit"),
];
const ROUNDS: &[Binding<Action>] = &[
    Binding::new(RUNS)
        .help("arrows, H J K L", "run; press a turn a little early")
        .hint("arrows", "run", 5),
    Binding::new(&[(Char(' '), Action::Steer(Stop))])
        .help("Space", "stop; a wall or a step stops you too")
        .hint("Space", "stop", 3),
    Binding::new(STEPS).help("h j k l", "one step left, down, up, right").hint("hjkl", "step", 1),
    Binding::new(&[(Enter, Action::Ready)]),
    TALK,
    HELP.help("?, Q", "this help, quit"),
    QUIT,
];
const WATCHER: &[Binding<Action>] =
    &[TALK, FOLLOW, HELP.help("?, Q", "this help, quit"), QUIT.hint("Q", "quit", 1)];
pub const SPECTATOR: &[Binding<Action>] = &[
    FOLLOW.hint("1-5", "follow", 1),
    HELP.help("?", "show or close this help"),
    QUIT.help("Q", "quit"),
];

pub fn of_viewer(snapshot: &Snapshot) -> &'static [Binding<Action>] {
    match snapshot.me {
        Some(_) if snapshot.format().has_rounds() => ROUNDS,
        Some(_) => PLAIN,
        None if snapshot.am_i_listed() => WATCHER,
        None => SPECTATOR,
    }
}

/// The seat that a digit names.
pub fn seat(key: Key) -> Option<Seat> {
    Seat::all().find(|seat| key == Char(digit(*seat)))
}

pub fn digit(seat: Seat) -> char {
    (b'0' + seat.number()).into()
}
