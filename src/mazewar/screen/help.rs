//! The rules and the keys, as the key bar and `?` give them.

use crate::ui::{Help, Hint};

pub const PLAYER_HELP: Help = Help {
    title: "Mazewar",
    about: &[
        "Find the other rats and tag them with your missile: +11 for a tag, -5 for being tagged, \
         and -1 for each shot. You can fire again when your missile has hit a rat or a wall.",
        "A red rim means that a missile in view is flying at you. One from behind gives no \
         warning. A peek looks round the corner one cell ahead, and nobody sees you do it.",
    ],
    keys: &[
        ("Up, d", "step forward"),
        ("Down, Space", "step back"),
        ("Left, s", "turn left"),
        ("Right, f", "turn right"),
        ("a", "about-face"),
        ("j", "peek left"),
        ("l", "peek right"),
        ("k, Enter", "fire"),
        ("Mouse", "left and right peek, middle fires"),
        ("t", "chat"),
        ("Tab", "the whole scoreboard"),
        ("m m", "call a match"),
        ("?", "rules and keys"),
        ("q", "quit"),
    ],
};

pub const SPECTATOR_HELP: Help = Help {
    title: "Watching Mazewar",
    about: &[
        "Each arrow is a rat and each dot a missile, in its owner's colour. A rat scores +11 \
         for a tag, -5 for being tagged, and -1 for each shot. The players cannot see you.",
    ],
    keys: &[("Tab", "the whole scoreboard"), ("Ctrl-L", "repaint"), ("q", "quit")],
};

const SCORES: Hint = Hint::new("Tab", "scores", 5);
const HELP: Hint = Hint::new("?", "help", 9);
const QUIT: Hint = Hint::new("q", "quit", 10);

pub const PLAYER_HINTS: &[Hint] = &[
    Hint::new("arrows", "move", 8),
    Hint::new("d", "forward", 0),
    Hint::new("space", "back", 0),
    Hint::new("s f", "turn", 0),
    Hint::new("a", "about-face", 1),
    Hint::new("j l", "peek", 6),
    Hint::new("k", "fire", 7),
    Hint::new("t", "chat", 4),
    SCORES,
    Hint::new("m", "match", 3),
    HELP,
    QUIT,
];
pub const SPECTATOR_HINTS: &[Hint] = &[SCORES, HELP, QUIT];
pub const OVERLAY_HINTS: &[Hint] = &[Hint::new("Esc", "close", 11), QUIT];
