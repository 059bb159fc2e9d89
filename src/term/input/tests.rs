use std::iter;

use proptest::{prelude::*, test_runner::RngSeed};

use super::Decoder;
use crate::{
    grid::Dir,
    ui::{
        Button, Click,
        Key::{self, *},
        LineEditor,
    },
};

/// The keys in bursts of bytes, with a long pause after each burst.
fn decode(bursts: &[&[u8]]) -> Vec<Key> {
    let extra_keys = vec![(b"\x1bA".into(), Arrow(Dir::Up)), (b"\x15".into(), ClearLine)];
    let mut decoder = Decoder::with_extra_keys(extra_keys);
    for burst in bursts {
        for &byte in *burst {
            decoder.push(byte);
        }
        decoder.time_out();
    }
    iter::from_fn(|| decoder.next_key()).collect()
}

fn keys(text: &str) -> Vec<Key> {
    decode(&[text.as_bytes()])
}

#[test]
fn characters_and_editing_keys_are_themselves() {
    assert_eq!(keys("aé金🐀"), ['a', 'é', '金', '🐀'].map(Char));
    assert_eq!(keys("\r\n\x1bOM\t"), [Enter, Enter, Enter, Tab]);
    assert_eq!(keys("\x08\x7f\x15\x1b[3~\x0c"), [Backspace, Backspace, ClearLine, Delete, Repaint]);
    assert_eq!(keys("\x01\x1b[H\x1bOH\x1b[1~\x1b[7~"), [Home; 5]);
    assert_eq!(keys("\x05\x1b[F\x1bOF\x1b[4~\x1b[8~"), [End; 5]);
}

#[test]
fn arrows_work_in_both_cursor_modes_and_as_terminfo_spells_them() {
    let arrows = [Dir::Up, Dir::Down, Dir::Right, Dir::Left].map(Arrow);
    assert_eq!(keys("\x1b[A\x1b[B\x1b[C\x1b[D"), arrows);
    assert_eq!(keys("\x1bOA\x1bOB\x1bOC\x1bOD"), arrows);
    assert_eq!(keys("\x1bA"), [Arrow(Dir::Up)]);
}

#[test]
fn any_other_sequence_is_swallowed_whole() {
    let long = format!("\x1b[{}q", "1;".repeat(500));
    for (what, sequence) in [
        ("keypad 1", "\x1bOq"),
        ("keypad space", "\x1bO "),
        ("Page Up", "\x1b[5~"),
        ("Ctrl-Up", "\x1b[1;5A"),
        ("Ctrl-Delete", "\x1b[3;5~"),
        ("Shift-F2", "\x1bO2Q"),
        ("the console's F4", "\x1b[[D"),
        ("rxvt's Shift-Delete", "\x1b[3$"),
        ("rxvt's Shift-Up", "\x1b[a"),
        ("rxvt's Alt-Up", "\x1b\x1b[A"),
        ("Alt-q", "\x1bq"),
        ("Alt-]", "\x1b]"),
        ("Alt-Shift-P", "\x1bP"),
        ("Alt-_", "\x1b_"),
        ("Alt-é", "\x1bé"),
        ("Alt-Enter", "\x1b\r"),
        ("a focus report", "\x1b[I"),
        ("a mode report", "\x1b[?2004;1$y"),
        ("a colour report", "\x1b]11;rgb:0000/ffff/dddd\x07"),
        ("a version report", "\x1bP>|XTerm(379)\x1b\\"),
        ("the wheel", "\x1b[<64;10;10M"),
        ("the sideways wheel", "\x1b[<66;10;10M"),
        ("the back button", "\x1b[<128;10;10M"),
        ("a drag", "\x1b[<32;10;10M"),
        ("the wheel in the older form", "\x1b[M`qq"),
        ("an endless one", &long),
    ] {
        assert_eq!(keys(&format!("a{sequence}b")), [Char('a'), Char('b')], "{what}");
    }
}

#[test]
fn escape_is_a_key_only_when_nothing_follows_it() {
    assert_eq!(decode(&[b"\x1b", b"[A"]), [Escape, Char('['), Char('A')]);
    assert_eq!(keys("\x1b\x1b\x1b"), [Escape; 3]);
    assert_eq!(decode(&[b"\x1b[1;", b"q"]), [Char('q')]);
}

#[test]
fn a_broken_sequence_or_character_costs_no_other_key() {
    assert_eq!(keys("\x1b[1;\x1b[A\x1b[\r"), [Arrow(Dir::Up), Enter]);
    assert_eq!(decode(&[b"\xe9a\xff\x80b\xed\xa0\x80c"]), ['a', 'b', 'c'].map(Char));
}

#[test]
fn clicks_keep_their_order_in_both_forms() {
    let click = |button| [Click::Pressed(button), Click::Released(button)].map(Mouse);
    assert_eq!(keys("\x1b[<0;1;1M\x1b[<0;1;1m"), click(Button::Left));
    assert_eq!(keys("\x1b[<17;300;1M\x1b[<17;300;1m"), click(Button::Middle));
    assert_eq!(decode(&[b"\x1b[M\"q\xff\x1b[M#q\xff"]), click(Button::Right));
}

#[test]
fn a_paste_is_one_line_of_text_and_no_commands() {
    let mut expected = Vec::from_iter("Q é d".chars().map(Pasted));
    expected.push(Char('k'));
    assert_eq!(keys("\x1b[200~Q\r\né\t\x1b[A\x7fd\x1b\x1b[201~k"), expected);
}

#[test]
fn a_paste_that_never_ends_gives_the_keyboard_back() {
    assert_eq!(decode(&[b"\x1b[200~a", b"q"]), [Pasted('a'), Char('q')]);
}

/// The line after this typing, in which `<` and `>` stand for the arrows.
fn edit(typing: &str, max_bytes: usize) -> LineEditor {
    let mut editor = LineEditor::default();
    for key in keys(&typing.replace('<', "\x1b[D").replace('>', "\x1b[C")) {
        editor.press(key, |text| text.len() <= max_bytes);
    }
    editor
}

#[test]
fn a_line_is_edited_at_its_cursor_by_whole_graphemes() {
    for (typing, before, after) in [
        ("yu<o", "yo", "u"),
        ("<\x7fa>>\x1b[3~", "a", ""),
        ("bc\x01a\x05d", "abcd", ""),
        ("old<\x15new", "new", ""),
        ("go  far north \x17\x17", "go  ", ""),
        ("go north<<\x17", "go ", "th"),
        ("gg🇳🇿🇫🇷\x7f", "gg🇳🇿", ""),
        ("🇫🇷<🇳🇿", "🇳🇿", "🇫🇷"),
        ("ae\u{301}👩\u{200d}🚀<<", "a", "e\u{301}👩\u{200d}🚀"),
        ("e\u{301}👍🏽!\x01>\x1b[3~", "e\u{301}", "!"),
    ] {
        let editor = edit(typing, 99);
        assert_eq!((editor.before_cursor(), editor.after_cursor()), (before, after), "{typing:?}");
    }
}

#[test]
fn a_line_stays_within_its_limit() {
    assert_eq!(edit("a金\x1b[200~x\ry\x1b[201~z<!", 7).text(), "a金x y");
}

#[test]
fn a_long_line_shows_what_is_around_its_cursor() {
    assert_eq!(edit("0123456789", 99).visible(6), ("456789", ""));
    assert_eq!(edit("0123456789<<<", 99).visible(6), ("3456", "78"));
    assert_eq!(edit("0金23456789\x01>", 99).visible(6), ("0", "金234"));
    assert_eq!(edit("ab<", 99).visible(0), ("", ""));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn after_any_bytes_and_a_pause_the_next_key_is_heard(
        noise in prop::collection::vec(
            prop_oneof![any::<u8>(), prop::sample::select(&b"\x1b\x1b[[OM<200~;"[..])],
            0..200,
        ),
    ) {
        let keys = decode(&[&noise, b"q"]);
        prop_assert_eq!(keys.last(), Some(&Char('q')));
        let is_control = |key: &Key| matches!(key, Char(it) | Pasted(it) if it.is_control());
        prop_assert!(!keys.iter().any(is_control));
    }
}
