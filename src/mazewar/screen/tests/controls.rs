use std::time::{Duration, Instant};

use crate::{
    mazewar::{
        rules::{Command, Missile, Side},
        screen::controls::{Controls, Overlay, Request},
        world::ChatText,
    },
    term::{Button, Click, Key},
};

/// A player at the keys, with open floor ahead, and all that the keys have asked for.
struct Typist {
    controls: Controls,
    now: Instant,
    commands: Vec<(Command, Instant)>,
    requests: Vec<Request>,
}

impl Typist {
    fn new() -> Self {
        let (controls, commands, requests) = Default::default();
        Self { controls, now: Instant::now(), commands, requests }
    }

    fn press(mut self, key: Key) -> Self {
        self.requests.extend(self.controls.press(self.now, key));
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

    fn button_down(self, button: Button) -> Self {
        self.press(Key::Mouse(Click::Pressed(button)))
    }

    fn button_up(self, button: Button) -> Self {
        self.press(Key::Mouse(Click::Released(button)))
    }

    fn wait(mut self, milliseconds: u64) -> Self {
        let end = self.now + Duration::from_millis(milliseconds);
        loop {
            while let Some(command) = self.controls.poll(self.now, |_| true) {
                self.commands.push((command, self.now));
            }
            if self.now == end {
                return self;
            }
            self.now = self.controls.deadline().map_or(end, |deadline| deadline.min(end));
        }
    }

    fn commands(&self) -> Vec<Command> {
        self.commands.iter().map(|&(command, _)| command).collect()
    }

    fn peek(&self) -> Option<Side> {
        self.controls.peek().map(|peek| peek.side)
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
    let requests = [("qQ", Request::Quit), ("mM", Request::CallMatch)];
    fn meant<T: Clone>(table: &[(&str, T)], key: char) -> Vec<T> {
        table.iter().filter(|(keys, _)| keys.contains(key)).map(|(_, it)| it.clone()).collect()
    }
    for key in '\0'..='\u{ff}' {
        let typist = Typist::new().keys(&key.to_string());
        assert_eq!(typist.commands(), meant(&commands, key), "{key:?}");
        assert_eq!(typist.requests, meant(&requests, key), "{key:?}");
    }
}

#[test]
fn a_held_peek_ignores_steps_and_shots_but_not_quitting() {
    let typist = Typist::new().button_down(Button::Left).keys("ds").button_down(Button::Middle);
    assert_eq!((typist.commands(), typist.peek()), (vec![], Some(Side::Left)));
    assert_eq!(typist.keys("q").requests, [Request::Quit]);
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
    let (mut controls, now) = (Controls::default(), Instant::now());
    controls.press(now, Key::Mouse(Click::Pressed(Button::Left)));
    controls.press(now, Key::Char('a'));
    assert_eq!(controls.poll(now, |_| false), Some(Command::About));
}

#[test]
fn a_held_key_never_overtakes_a_missile_and_stops_when_it_is_let_go() {
    for gap in [16, 25, 33, 40] {
        let typist = Typist::new().repeat("d", (2000 / gap) as usize, gap);
        let (released, typist) = (typist.now, typist.wait(5000));
        let times: Vec<_> = typist.commands.iter().map(|&(_, time)| time).collect();
        assert!((8..=11).contains(&times.len()), "{} steps at {gap} ms", times.len());
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= Missile::STEP), "{gap} ms");
        assert!(times[times.len() - 1] <= released + Duration::from_millis(gap), "{gap} ms");
    }
}

#[test]
fn two_seconds_of_a_held_key_make_five_turns_or_two_shots() {
    let count = |key| Typist::new().repeat(key, 60, 33).wait(5000).commands.len();
    assert_eq!(["s", "a", "k"].map(count), [5, 5, 2]);
}

#[test]
fn no_separate_tap_is_lost() {
    assert_eq!(Typist::new().repeat("d", 10, 110).wait(500).commands.len(), 10);
    assert_eq!(Typist::new().repeat("ds", 10, 20).wait(500).commands.len(), 20);
    assert_eq!(Typist::new().keys("dddddd").commands.len(), 6);
}

#[test]
fn keys_typed_as_chat_are_only_text() {
    let typist = Typist::new().keys("t quid?x\x7f, ok \r");
    assert_eq!(typist.requests, [Request::Say("quid?, ok".parse().unwrap())]);
    assert_eq!((typist.commands(), typist.controls.overlay()), (vec![], None));
    assert_eq!(typist.keys("d").commands(), [Command::Forward]);
}

#[test]
fn an_empty_or_cancelled_line_is_not_said_and_does_not_move_the_rat() {
    let typist = Typist::new().keys("t  \rtoops\x1b");
    assert_eq!((typist.commands(), typist.controls.draft()), (vec![], None));
    assert_eq!(typist.requests, []);
}

#[test]
fn a_line_of_chat_takes_pasted_text_up_to_its_limit() {
    let pasted = |typist: Typist| (0..300).fold(typist, |it, _| it.press(Key::Pasted('é')));
    assert_eq!(
        pasted(Typist::new().keys("t")).controls.draft().unwrap().len(),
        ChatText::MAX_BYTES
    );
    assert_eq!(pasted(Typist::new()).controls.draft(), None);
}

#[test]
fn a_page_is_closed_by_its_own_key_by_esc_or_by_playing_on() {
    let after = |keys| {
        let typist = Typist::new().keys(keys);
        (typist.controls.overlay(), typist.commands())
    };
    assert_eq!(after("?"), (Some(Overlay::Help), vec![]));
    assert_eq!(after("?\t"), (Some(Overlay::Scoreboard), vec![]));
    for keys in ["??", "\t\t", "?\x1b", "\t\r"] {
        assert_eq!(after(keys), (None, vec![]), "{keys:?}");
    }
    assert_eq!(after("\td"), (None, vec![Command::Forward]));
}
