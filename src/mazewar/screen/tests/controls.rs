use std::time::{Duration, Instant};

use proptest::prelude::*;

use super::{Viewer, world};
use crate::{
    grid::Dir,
    mazewar::{
        rules::{Command, Missile, Side},
        screen::{GameScreen, Reaction, layers::Layer},
        view::{ChatText, Request},
    },
    ui::{Button, Click, Key},
};

/// A player at the keys, with open floor ahead, and all that the keys have asked for.
struct Typist {
    screen: GameScreen,
    now: Instant,
    commands: Vec<(Command, Instant)>,
    reactions: Vec<Reaction>,
}

fn says(text: &str) -> Reaction {
    Reaction::Request(Request::Say(text.parse().unwrap()))
}

impl Typist {
    fn new() -> Self {
        let Viewer { screen, now, .. } = Viewer::new(world([]));
        Self { screen, now, commands: Vec::new(), reactions: Vec::new() }
    }

    fn press(mut self, key: Key) -> Self {
        self.reactions.extend(self.screen.handle_key(self.now, key));
        self.wait(0)
    }

    /// Types the text all at once.
    fn keys(self, text: &str) -> Self {
        let key = |character| match character {
            '\x1b' => Key::Escape,
            '\r' => Key::Enter,
            '\t' => Key::Tab,
            '\x7f' => Key::Backspace,
            _ => Key::Char(character),
        };
        text.chars().map(key).fold(self, Self::press)
    }

    /// The key, so many times, with so many milliseconds after each.
    fn repeat(self, key: &str, times: usize, gap: u64) -> Self {
        (0..times).fold(self, |typist, _| typist.keys(key).wait(gap))
    }

    /// The key, at each of these milliseconds from now.
    fn at(self, key: &str, times: &[u64]) -> Self {
        let gaps = times.iter().zip([0].iter().chain(times)).map(|(time, last)| time - last);
        gaps.fold(self, |typist, gap| typist.wait(gap).keys(key))
    }

    fn button_down(self, button: Button) -> Self {
        self.press(Key::Mouse(Click::Pressed(button)))
    }

    fn button_up(self, button: Button) -> Self {
        self.press(Key::Mouse(Click::Released(button)))
    }

    fn wait(mut self, milliseconds: u64) -> Self {
        let end = self.now + Duration::from_millis(milliseconds);
        loop {
            while let Some(command) = self.screen.poll_command(self.now) {
                self.commands.push((command, self.now));
            }
            if self.now == end {
                return self;
            }
            self.now = self.screen.deadline().map_or(end, |deadline| deadline.min(end));
        }
    }

    fn commands(&self) -> Vec<Command> {
        self.commands.iter().map(|&(command, _)| command).collect()
    }

    fn peek(&self) -> Option<Side> {
        self.screen.steering.peek().map(|peek| peek.side)
    }

    /// The names of the layers that are open.
    fn layers(&self) -> String {
        let name = |layer: &Layer| match layer {
            Layer::Help => "help",
            Layer::Scoreboard => "scoreboard",
            Layer::Chat(_) => "chat",
            Layer::ConfirmMatch(_) => "match",
            _ => "other",
        };
        self.screen.layers.iter().map(name).collect()
    }
}

#[test]
fn every_key_and_alias_does_its_one_thing_with_or_without_caps_lock() {
    let commands = [
        ("aA4", Command::About),
        ("sS5", Command::Left),
        ("dD6", Command::Forward),
        ("fF,", Command::Right),
        (" \x1b", Command::Back),
        ("kK\r", Command::Fire),
    ];
    let layers = [("mM", "match"), ("tT", "chat"), ("?", "help"), ("\t", "scoreboard")];
    fn meant<T: Clone>(table: &[(&str, T)], key: char) -> Vec<T> {
        table.iter().filter(|(keys, _)| keys.contains(key)).map(|(_, it)| it.clone()).collect()
    }
    for key in '\0'..='\u{ff}' {
        let typist = Typist::new().keys(&key.to_string());
        assert_eq!(typist.commands(), meant(&commands, key), "{key:?}");
        assert_eq!(typist.reactions, meant(&[("qQ", Reaction::Quit)], key), "{key:?}");
        assert_eq!(typist.layers(), meant(&layers, key).concat(), "{key:?}");
    }
}

#[test]
fn a_held_peek_ignores_steps_and_shots_but_not_quitting() {
    let typist = Typist::new().button_down(Button::Left).keys("ds").button_down(Button::Middle);
    assert_eq!((typist.commands(), typist.peek()), (vec![], Some(Side::Left)));
    assert_eq!(typist.keys("q").reactions, [Reaction::Quit]);
}

#[test]
fn releasing_either_peek_button_ends_the_peek() {
    let after = |button| Typist::new().button_down(Button::Right).button_up(button).peek();
    assert_eq!(
        [Button::Left, Button::Middle, Button::Right].map(after),
        [None, Some(Side::Right), None]
    );
}

#[test]
fn a_peek_whose_release_is_lost_soon_gives_way_to_a_key() {
    let typist = Typist::new().button_down(Button::Left).wait(60_000);
    assert_eq!(typist.peek(), Some(Side::Left), "the button may really be held");
    let typist = typist.keys("d");
    assert_eq!((typist.commands(), typist.peek()), (vec![Command::Forward], None));
}

#[test]
fn the_key_that_ends_a_peek_still_counts() {
    let after = |keys| {
        let typist = Typist::new().keys(keys);
        (typist.commands(), typist.peek())
    };
    assert_eq!(after("jd"), (vec![Command::Forward], None));
    assert_eq!(after("jx"), (vec![], None));
    assert_eq!(after("jl"), (vec![], Some(Side::Right)));
}

#[test]
fn a_held_peek_key_peeks_without_a_break() {
    let mut typist = Typist::new();
    for _ in 0..20 {
        typist = typist.wait(30).keys("j");
        assert_eq!(typist.peek(), Some(Side::Left));
    }
}

#[test]
fn a_peek_into_a_wall_does_not_hold_the_rat() {
    let mut typist = Typist::new();
    typist.screen.view.me.as_mut().unwrap().pose.dir = Dir::Up;
    assert_eq!(typist.button_down(Button::Left).keys("a").commands(), [Command::About]);
}

/// Three seconds of a held key, as the milliseconds at which its presses arrive: from keyboards, from
/// a Mac through OpenSSH's grid of 20 ms, and over links that deliver in bursts.
fn holds() -> Vec<Vec<u64>> {
    let hold = |(period, grid): (usize, u64)| {
        let presses = [0].into_iter().chain((500..3000).step_by(period));
        presses.map(|at: u64| at.next_multiple_of(grid)).collect()
    };
    [(2, 1), (16, 1), (33, 1), (40, 1), (83, 20), (120, 1), (33, 100), (33, 250)].map(hold).into()
}

#[test]
fn a_held_key_runs_at_the_top_speed_and_takes_one_step_at_most_after_it_is_let_go() {
    for hold in holds() {
        let typist = Typist::new().at("d", &hold);
        let (steps, all) = (typist.commands.len(), typist.wait(5000).commands.len());
        assert!((13..=16).contains(&all) && all <= steps + 1, "{steps}, {all}: {hold:?}");
    }
}

#[test]
fn a_held_key_turns_about_twice_a_second_and_fires_about_once() {
    for hold in holds() {
        for (key, expected) in [("s", 6..=9), ("a", 6..=9), ("k", 3..=6)] {
            let typist = Typist::new().at(key, &hold);
            let (count, all) = (typist.commands.len(), typist.wait(5000).commands.len());
            assert!(expected.contains(&count) && all == count, "{key} {count}, {all}: {hold:?}");
        }
    }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn no_keys_at_any_times_step_faster_than_a_missile_or_run_on(
        presses in prop::collection::vec(("[d6 sfakj]", 0..150_u64), 0..60),
    ) {
        let typist = presses.iter().fold(Typist::new(), |it, (key, gap)| it.wait(*gap).keys(key));
        let (released, typist) = (typist.now, typist.wait(5000));
        let steps = typist.commands.iter().filter(|(command, _)| command.is_step());
        let times: Vec<_> = steps.map(|&(_, time)| time).collect();
        prop_assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= Missile::STEP));
        prop_assert!(times.iter().filter(|&&time| time > released).count() <= 1);
    }
}

#[test]
fn one_tap_acts_at_once_and_two_quick_ones_both_count() {
    for [first, second] in [["d", "d"], ["d", " "], ["f", "f"], ["d", "f"], ["k", "k"]] {
        for gap in [0, 60, 150] {
            let typist = Typist::new().keys(first);
            assert_eq!(typist.commands.len(), 1);
            assert_eq!(
                typist.wait(gap).keys(second).wait(200).commands.len(),
                2,
                "{first}{second}"
            );
        }
    }
}

#[test]
fn counted_steps_all_come_before_the_turn_that_follows_them() {
    let typist = Typist::new().repeat("d", 3, 120).keys("ff").wait(1000);
    assert_eq!(
        typist.commands(),
        [[Command::Forward; 3].as_slice(), &[Command::Right; 2]].concat()
    );
}

#[test]
fn a_turn_stops_a_running_rat_where_it_is() {
    let typist = Typist::new().repeat("d", 20, 33);
    let steps = typist.commands.len();
    let typist = typist.keys("f");
    assert_eq!(typist.commands()[steps..], [Command::Right]);
    assert_eq!(typist.wait(1000).commands.len(), steps + 1);
}

#[test]
fn keys_typed_as_chat_are_only_text() {
    let typist = Typist::new().keys("t quid?x\x7f, ok \r");
    assert_eq!(typist.reactions, [says("quid?, ok")]);
    assert_eq!((typist.commands(), typist.layers()), (vec![], "".into()));
    assert_eq!(typist.keys("d").commands(), [Command::Forward]);
}

#[test]
fn an_empty_or_cancelled_line_is_not_said_and_does_not_move_the_rat() {
    let typist = Typist::new().keys("t  \rtoops\x1b");
    assert_eq!((typist.commands(), typist.layers()), (vec![], "".into()));
    assert_eq!(typist.reactions, []);
}

#[test]
fn a_line_of_chat_takes_pasted_text_up_to_its_limit() {
    let pasted = |typist: Typist| (0..300).fold(typist, |it, _| it.press(Key::Pasted('é')));
    let longest = "é".repeat(ChatText::MAX_BYTES / 2);
    assert_eq!(pasted(Typist::new().keys("t")).keys("\r").reactions, [says(&longest)]);
    assert_eq!(pasted(Typist::new()).layers(), "");
}

#[test]
fn a_page_is_closed_by_its_own_key_by_esc_or_by_playing_on() {
    let after = |keys| {
        let typist = Typist::new().keys(keys);
        (typist.layers(), typist.commands())
    };
    assert_eq!(after("?"), ("help".into(), vec![]));
    assert_eq!(after("?\t"), ("scoreboard".into(), vec![]));
    for keys in ["??", "\t\t", "?\x1b", "\t\r"] {
        assert_eq!(after(keys), ("".into(), vec![]), "{keys:?}");
    }
    assert_eq!(after("\td"), ("".into(), vec![Command::Forward]));
}
