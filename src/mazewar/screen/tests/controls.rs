use crate::{
    mazewar::{
        rules::{Command, Side},
        screen::controls::{Action, Controls},
    },
    term::{Button, Click, Key},
};

fn key(byte: u8) -> Key {
    match byte {
        b'\x1b' => Key::Escape,
        b'\r' | b'\n' => Key::Enter,
        _ => Key::Char(byte.into()),
    }
}

fn press(button: Button) -> Key {
    Key::Mouse(Click::Pressed(button))
}

fn release(button: Button) -> Key {
    Key::Mouse(Click::Released(button))
}

/// What the inputs do, and the peek that they leave, with open floor ahead.
fn after(inputs: impl IntoIterator<Item = Key>) -> (Vec<Action>, Option<Side>) {
    let mut controls = Controls::default();
    let actions = inputs.into_iter().filter_map(|input| controls.handle(input, |_| true)).collect();
    (actions, controls.peek().map(|peek| peek.side))
}

#[test]
fn every_key_and_alias_does_its_one_thing() {
    let bound: [(&[u8], _); 7] = [
        (b"a4", Action::Command(Command::About)),
        (b"s5", Action::Command(Command::Left)),
        (b"d6", Action::Command(Command::Forward)),
        (b"f,", Action::Command(Command::Right)),
        (b" \x1b", Action::Command(Command::Back)),
        (b"k\r\n", Action::Command(Command::Fire)),
        (b"q", Action::Quit),
    ];
    for byte in 0..=u8::MAX {
        let expected = bound
            .iter()
            .filter(|(keys, _)| keys.contains(&byte.to_ascii_lowercase()))
            .map(|&(_, it)| it);
        assert_eq!(after([key(byte)]).0, Vec::from_iter(expected), "{:?}", char::from(byte));
    }
}

#[test]
fn a_held_peek_ignores_everything_but_quitting() {
    let inputs = [press(Button::Left), key(b'd'), key(b's'), press(Button::Middle), key(b'q')];
    assert_eq!(after(inputs), (vec![Action::Quit], Some(Side::Left)));
}

#[test]
fn releasing_either_peek_button_ends_the_peek() {
    let held = press(Button::Right);
    assert_eq!(after([held, release(Button::Middle)]).1, Some(Side::Right));
    assert_eq!(after([held, release(Button::Right)]).1, None);
    assert_eq!(after([held, release(Button::Left)]).1, None);
}

#[test]
fn the_key_that_ends_a_peek_still_counts() {
    assert_eq!(after(b"jd".map(key)), (vec![Action::Command(Command::Forward)], None));
    assert_eq!(after(b"jx".map(key)), (vec![], None));
    assert_eq!(after(b"jl".map(key)), (vec![], Some(Side::Right)));
    assert_eq!(after(b"jjj".map(key)), (vec![], Some(Side::Left)), "a held key repeats");
}

#[test]
fn a_peek_into_a_wall_does_not_hold_the_rat() {
    let mut controls = Controls::default();
    controls.handle(press(Button::Left), |_| false);
    assert_eq!(controls.handle(key(b'a'), |_| false), Some(Action::Command(Command::About)));
}
